import { listConversations } from "../delegation/journal.ts";
import { sweepConversations } from "../delegation/sweep.ts";
import { carryOut } from "../setup/carry-out.ts";
import { adviseChange, configFaults, scopeOfConfig } from "../setup/check-config.ts";
import { checkPredecessors } from "../setup/doctor.ts";
import { makePlans } from "../setup/make-plans.ts";
import { changesNothing, isRemoval, type Mode, type ScopePlan, type SetupRequest } from "../setup/plan.ts";
import { commandFor, type Machine, type ScopeName } from "../setup/registrar.ts";
import { inspect, isRegistered } from "../setup/registration.ts";
import { readStatus, type Status } from "../setup/status.ts";
import { errorMessage } from "../system/errors.ts";
import { askOffer, describeSending, openOffers, printDiffs, printPlan, spellOffer } from "./plan-screen.ts";
import { findHosts, spellFindings, spellVerdict } from "./status.ts";
import {
  askChoice,
  askYesNo,
  type Choice,
  canAsk,
  cancelled,
  oneLine,
  print,
  printable,
} from "./terminal.ts";

interface ChangeOptions {
  yes: boolean;
  dryRun: boolean;
}

/** Runs any command that changes the set-up: read, ask, plan, confirm, act, and say how it stands. */
export async function change(
  machine: Machine,
  given: SetupRequest,
  { yes, dryRun }: ChangeOptions,
): Promise<number> {
  const view = inspect(machine);
  const status = readStatus(machine, view);
  const { mode } = given;
  const scopes = given.scopes.length > 0 ? given.scopes : await chooseScopes(mode, status);
  if ((mode === "enable" && !isRegistered(view)) || (mode === "upgrade" && scopes.length === 0)) {
    const note = status.plugin
      ? `Only the plugin is here, which ${machine.title} updates.`
      : `subrief is not installed for ${machine.title}.`;
    throw new Error(
      [
        `${note} To register it, run: ${commandFor(machine, "install")}`,
        ...(await adviseOtherHosts(mode, machine)),
      ].join("\n"),
    );
  }
  const request: SetupRequest = { ...given, scopes, choices: { ...given.choices } };
  if (!scopes.includes("global") && (given.choices.ranker ?? given.choices.createSession) !== undefined) {
    throw new Error("Only the global config may choose what leaves this machine. Add --global.");
  }

  let offers = openOffers(request, machine, view);
  if (canAsk() && !yes && !dryRun && scopes.includes("global")) {
    for (const offer of offers) Object.assign(request.choices, await askOffer(offer, machine, view));
    offers = [];
  }
  const plans = makePlans(request, machine);
  plans[0]?.notes.unshift(
    ...describeSending(request.choices, machine, view),
    ...offers.map((offer) => spellOffer(offer, machine)),
  );
  // Once the last registration goes, no hook is left to delete briefs and archives after their week.
  const isLast =
    !status.plugin && status.scopes.every(({ scope, state }) => state === "absent" || scopes.includes(scope));
  const deletesArchives =
    isRemoval(mode) && isLast && listConversations(machine.workspace.dataDir).length > 0;
  for (const plan of plans) printPlan(mode, plan);
  if (deletesArchives) print("All briefs and conversation archives will be deleted.");

  if (changesNothing(plans) && !deletesArchives)
    print(isRemoval(mode) ? "Nothing to remove." : "Nothing to change.");
  else if (dryRun) {
    printDiffs(plans);
    print("Dry run: nothing was changed.");
  } else {
    if (!yes) await confirmPlans(mode, plans, deletesArchives);
    await carryOut(request, plans, machine);
    for (const failure of deletesArchives ? sweepConversations(machine.workspace.dataDir) : []) {
      print(`Could not delete everything: ${printable(errorMessage(failure))}`);
    }
    print(
      mode === "enable" || mode === "disable" ? "Done." : "Done. Sessions that are open may need a restart.",
    );
  }
  if (!dryRun) printOutcome(request, machine);
  if (mode !== "install") for (const line of await adviseOtherHosts(mode, machine)) print(line);
  return 0;
}

/** Names each other host that subrief is set up with, since a command that names no host leaves those as they are. */
async function adviseOtherHosts(mode: Mode, { hostFlag, title }: Machine): Promise<string[]> {
  const { chosen } = hostFlag ? { chosen: [] } : await findHosts(undefined);
  return chosen
    .filter(({ registered, machine }) => registered && machine.title !== title)
    .map(
      ({ machine }) =>
        `subrief is also set up for ${machine.title}. For that host, run: ${commandFor(machine, mode)}`,
    );
}

/** Asks for a yes where a plan needs one, and throws without it. A switch or a setting needs none inside the project. */
export async function confirmPlans(
  mode: Mode | "config",
  plans: readonly ScopePlan[],
  deletes = false,
): Promise<void> {
  const leavesProject = plans.some((plan) => plan.leavesProject);
  if (["enable", "disable", "config"].includes(mode) && !leavesProject) return;
  if (canAsk()) {
    if (!(await askYesNo("Go ahead?", !isRemoval(mode) && !leavesProject))) throw cancelled();
  } else if (leavesProject || deletes || plans.some(({ removes }) => removes)) {
    const what = leavesProject ? "follows a link out of the project" : "removes something";
    throw new Error(`Nothing was changed: this plan ${what}. To confirm it, add --yes.`);
  }
}

function printOutcome({ mode, scopes }: SetupRequest, machine: Machine): void {
  const view = inspect(machine);
  const status = readStatus(machine, view);
  print(spellVerdict(status));
  if (mode === "purge") printConfigsLeft(status, machine);
  if (isRemoval(mode)) return;
  const { value: isOn, source } = status.values.enabled;
  const decider = scopeOfConfig(source, machine);
  if (decider && decider !== "global" && mode === (isOn ? "disable" : "enable"))
    print(`${printable(source)} overrides it. ${adviseChange(mode, decider, machine)}`);
  // The plan has spoken of the predecessors' hooks in its own scopes.
  const left = mode === "install" ? checkPredecessors(view, machine, scopes) : [];
  for (const line of spellFindings([...configFaults(status.configProblems), ...left])) print(line);
}

/** Names each config that has no hooks beside it, since it would apply again after the next install. */
function printConfigsLeft({ scopes }: Status, machine: Machine): void {
  for (const { scope, state, config } of scopes) {
    if (state === "absent" && config.state !== "missing")
      print(`${printable(config.path)} stays. To delete it: ${commandFor(machine, `purge --${scope}`)}`);
  }
}

const MEANINGS: Readonly<Record<ScopeName, string>> = {
  global: "every project of yours",
  project: "this project, for all who clone it",
  local: "this project, for you alone",
};

/** Finds or asks for the scope of a command that was given none. It never guesses, and is empty if there is nothing to act on. */
async function chooseScopes(mode: Mode, status: Status): Promise<ScopeName[]> {
  const found = mode === "install" ? [] : inUse(mode, status);
  if (found.length === 1) return found.map(({ scope }) => scope);
  if (found.length === 0 && (isRemoval(mode) || mode === "upgrade")) return [];

  const candidates = found.length > 0 ? found : status.scopes;
  const names = candidates.map(({ scope }) => scope);
  if (!canAsk()) {
    const why = found.length > 0 ? `subrief is set up in ${names.join(" and ")}. ` : "";
    throw new Error(
      `${why}Name the scope: ${names.map((name) => `--${name} (${MEANINGS[name]})`).join(", ")}.`,
    );
  }
  const choices = candidates.map(({ scope, settings }): Choice<ScopeName[]> => {
    return { value: [scope], label: `${scope}: ${MEANINGS[scope]}`, hint: oneLine(settings.path) };
  });
  const several = found.length > 0 ? names : names.filter((name) => name !== "local");
  if (several.length > 1) choices.push({ value: several, label: several.join(" and ") });
  return askChoice(`Where should subrief ${mode}?`, choices);
}

function inUse(mode: Mode, { scopes }: Status): Status["scopes"] {
  const registered = scopes.filter(({ state }) => state !== "absent");
  if (registered.length > 0) return registered;
  // A config outlives its hooks, and those may be in a file that cannot be read; acting on that scope says so.
  const configured = scopes.filter(({ config }) => config.state !== "missing");
  return configured.length > 0 || !isRemoval(mode)
    ? configured
    : scopes.filter(({ settings }) => settings.ignored);
}
