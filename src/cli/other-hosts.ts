// Tells a person of the other coding agents on their machine. It only reads: registering one takes its own command.

import { existsSync } from "node:fs";
import type { Host } from "../hosts/host.ts";
import { HOSTS } from "../hosts/list.ts";
import { commandFor } from "../setup/registrar.ts";
import { currentWorkspace, findMachine, hostFlagOf } from "./command.ts";

/** Part of `status --json`. */
interface OtherHost {
  name: string;
  title: string;
  /** Whether subrief is registered with it, globally or in this project. */
  registered: boolean;
}

/** Whether a host's config folder exists, or its program is on PATH. */
function isPresent(host: Host): boolean {
  return (
    existsSync(currentWorkspace(host).globalDir) ||
    Bun.which(host.name, { PATH: process.env.PATH ?? "" }) !== null
  );
}

function findOtherHosts(own: Host): Host[] {
  return HOSTS.filter((host) => host !== own && isPresent(host));
}

export function hasOnlyOtherHosts(own: Host): boolean {
  return !isPresent(own) && findOtherHosts(own).length > 0;
}

export function inspectOtherHosts(own: Host): Promise<OtherHost[]> {
  return Promise.all(
    findOtherHosts(own).map(async (host) => ({
      name: host.name,
      title: host.title,
      registered: await isRegisteredWith(host),
    })),
  );
}

async function isRegisteredWith(host: Host): Promise<boolean> {
  try {
    const machine = await findMachine(host);
    const { scopes, plugin } = machine.registrar.inspect(machine);
    return plugin !== undefined || scopes.some(({ launchers }) => launchers.length > 0);
  } catch {
    // Trouble with another host's files is for that host's own status to show.
    return false;
  }
}

/** Returns a line for each other host, with the command that shows or makes its set-up. */
export async function describeOtherSetups(own: Host): Promise<string[]> {
  const describe = async (host: Host): Promise<string> =>
    (await isRegisteredWith(host))
      ? `Also found: ${host.title}, with subrief. See: ${commandOf(host, "status")}`
      : `Also found: ${host.title}, without subrief. To add it: ${commandOf(host, "install --global")}`;
  return Promise.all(findOtherHosts(own).map(describe));
}

/** Returns a line for each other host, with the command that audits its conversations. */
export function describeOtherAudits(own: Host): string[] {
  return findOtherHosts(own).map(
    (host) => `Also found: ${host.title}. To audit it: ${commandOf(host, "audit")}`,
  );
}

function commandOf(host: Host, words: string): string {
  return commandFor({ hostFlag: hostFlagOf(host) }, words);
}
