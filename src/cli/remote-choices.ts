// The two settings that send text off the machine. Only a flag or an answer turns one on, never `--yes`.

import { sentTextAway } from "../predecessors/hooks.ts";
import { describeJev, JEV_SENDS } from "../rank/jev/check.ts";
import type { Choices, SetupRequest } from "../setup/plan.ts";
import { commandFor, type HostView, type Machine } from "../setup/registrar.ts";
import { configInForce } from "../setup/status.ts";
import { askYesNo, print, printable, wrap } from "./terminal.ts";

const SESSION_SENDS =
  "Each create_session call will carry excerpts of the conversation, with recognised secrets removed, to the MCP server that starts the session.";

/** Says for the plan what these choices send, and where. */
export function describeSending(
  { ranker, createSession }: Choices,
  machine: Machine,
  view: HostView,
): string[] {
  return [
    ranker === "jev" && jevSends(machine, view),
    ranker === "local" && "Passages will be ranked on this machine, and nothing is sent for that.",
    createSession === true && SESSION_SENDS,
  ].filter((line) => line !== false);
}

/** What delegating-with-context did and subrief does not assume, if this install finds it and nothing is decided. */
export function openOffers(
  { mode, scopes, choices }: SetupRequest,
  machine: Machine,
  view: HostView,
): Offer[] {
  const hooks = view.scopes.flatMap(({ scope, predecessors }) =>
    scopes.includes(scope.name) ? predecessors : [],
  );
  if (mode !== "install" || !sentTextAway(hooks)) return [];
  const { sources } = configInForce(machine, view);
  const offers: Offer[] = [
    { key: "ranker", yes: { ranker: "jev" }, flag: "--ranker jev", subject: "ranking with Jev" },
    {
      key: "createSession",
      yes: { createSession: true },
      flag: "--create-session",
      subject: "briefs for create_session",
    },
  ];
  return offers.filter(({ key }) => choices[key] === undefined && sources[key] === undefined);
}

interface Offer {
  key: keyof Choices;
  yes: Choices;
  flag: string;
  subject: string;
}

export function spellOffer({ subject, flag }: Offer, machine: Machine): string {
  return `Off unless you ask, as it sends text off this machine: ${subject}. To keep it: ${commandFor(machine, `install --global ${flag}`)}`;
}

export async function askOffer({ subject, yes }: Offer, machine: Machine, view: HostView): Promise<Choices> {
  print(...describeSending(yes, machine, view).map((line) => wrap(printable(line))));
  return (await askYesNo(`Keep ${subject}, as delegating-with-context had it?`, false)) ? yes : {};
}

function jevSends(machine: Machine, view: HostView): string {
  const { ok, message } = describeJev({
    env: view.env,
    settings: configInForce(machine, view).settings,
    workspace: machine.workspace,
  });
  if (ok) return `The Jev ranker will send ${JEV_SENDS}, to ${message}.`;
  return `The Jev ranker will send ${JEV_SENDS}, to TypeSafe's API, directly or through Cloudflare. Until it is set up, ranking stays local: ${message}.`;
}
