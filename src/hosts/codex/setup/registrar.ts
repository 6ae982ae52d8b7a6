import { statSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_FILE, LOCAL_CONFIG_FILE, type Workspace } from "../../../config/workspace.ts";
import { lastFired } from "../../../ledger/files.ts";
import { register, unregister } from "../../../setup/edit-hook-file.ts";
import { describeOwnHooks, ownHooks, registeredHooks, serves } from "../../../setup/hook-file.ts";
import { SKILL_MARK } from "../../../setup/managed-files.ts";
import { refusal } from "../../../setup/plan.ts";
import { probeHooks } from "../../../setup/probe-hooks.ts";
import {
  commandFor,
  fault,
  type HostView,
  type Machine,
  type ManagedFile,
  type Problem,
  type Registrar,
  SCOPE_NAMES,
  type Scope,
  type ScopeView,
  warning,
} from "../../../setup/registrar.ts";
import { isSameFile } from "../../../system/files.ts";
import { type JsonFile, readJsonFile } from "../../../system/json-file.ts";
import { HOOK_EVENTS, HOOKS_FILE } from "../workspace.ts";
import {
  type ClientConfig,
  enabledPlugin,
  hasHooksOff,
  readClientConfig,
  trustsHook,
  trustsProject,
} from "./client-config.ts";
import { HOOK_TABLE } from "./hook-table.ts";
import { PROBE } from "./probe.ts";

import delegateSkill from "./skills/delegate.md" with { type: "text" };
import setupSkill from "./skills/setup.md" with { type: "text" };

export const SKILLS: readonly ManagedFile[] = [
  { path: "skills/subrief-delegate/SKILL.md", content: `${delegateSkill}\n${SKILL_MARK}\n` },
  { path: "skills/subrief-setup/SKILL.md", content: `${setupSkill}\n${SKILL_MARK}\n` },
];

const HOW_TO_TRUST = 'Start codex and trust them at "Hooks need review", or in /hooks.';

export const REGISTRAR: Registrar = {
  title: "Codex CLI",
  events: HOOK_EVENTS,
  routes: {
    hooks: "the command hooks, which send long reports back",
    adopted: "hooks that were written for Claude Code, which send long reports back",
  },
  canReplaceReports: false,
  managedFiles: ({ name }) => (name === "local" ? [] : [...SKILLS]),
  scopes: findScopes,
  inspect,
  assertLoadable: (scope) => void readLoadableHooks(scope),

  register(scope, { launcher }, workspace) {
    if (scope.name === "local") {
      // The local config can still set a budget for hooks that are registered elsewhere.
      if (hasHooks(workspace)) return [];
      throw new Error("Codex CLI has no hooks file for one person in a project. Use --project or --global.");
    }
    if (process.platform === "win32") {
      throw new Error("subrief's hooks for Codex CLI need a POSIX shell. Run both inside WSL.");
    }
    return register(readLoadableHooks(scope), { table: HOOK_TABLE, launcher, replaced: [] }, workspace);
  },

  unregister(scope, workspace) {
    if (scope.name === "local") return [];
    const file = readHooks(scope);
    // A faulty file is in the way only if subrief could be in it.
    if (file.fault && (file.bytes === undefined || file.text.includes("subrief")))
      throw ignored(file, file.fault);
    return unregister(file, workspace);
  },

  installNotes(scope, machine) {
    if (scope.name === "local") return [];
    const { content } = readHooks(scope);
    const notes = [`Codex skips new or changed hooks until you trust them. ${HOW_TO_TRUST}`];
    if (scope.name === "project" && !trustsProject(readClientConfig(machine.workspace), machine.workspace))
      notes.push("Codex loads a project's hooks only once you have trusted the project too.");
    const hasOthers = ownHooks(content).length < registeredHooks(content).length;
    const staying = HOOK_TABLE.filter((entry) => ownHooks(content).some((hook) => serves(hook, entry)));
    if (staying.length < ownHooks(content).length && hasOthers)
      notes.push("Your other hooks may move up in the file, and then need your trust again.");
    return notes;
  },

  async examine(machine) {
    const scopes = findScopes(machine.workspace).filter(({ name }) => name !== "local");
    const findings = scopes.map((scope) => {
      const file = readHooks(scope);
      const reason = findFault(file);
      return reason
        ? [fault("settings", `Codex CLI ignores ${file.path}: ${reason}.`, "Correct the file by hand.")]
        : probeHooks({ scope: scope.name, content: file.content }, PROBE, machine);
    });
    return (await Promise.all(findings)).flat();
  },
};

/** Lists the scopes that exist here. The local one holds only a config, for the hooks of the other two. */
function findScopes({ globalDir, projectDir }: Workspace): Scope[] {
  const names = isSameFile(projectDir, globalDir) ? (["global"] as const) : SCOPE_NAMES;
  return names.map((name) => {
    const folder = name === "global" ? globalDir : projectDir;
    const configPath = join(folder, name === "local" ? LOCAL_CONFIG_FILE : CONFIG_FILE);
    return { name, folder, settingsPath: join(folder, HOOKS_FILE), configPath };
  });
}

function hasHooks(workspace: Workspace): boolean {
  return (
    enabledPlugin(readClientConfig(workspace)) !== undefined ||
    findScopes(workspace).some((scope) => ownHooks(readHooks(scope).content).length > 0)
  );
}

function readHooks({ settingsPath }: Scope): JsonFile {
  return readJsonFile(settingsPath, "json");
}

/** Says why Codex would skip every hook in a file, as a clause. */
function findFault(file: JsonFile): string | undefined {
  if (file.fault) return file.fault;
  if (file.bytes && !file.bytes.equals(Buffer.from(file.text)))
    return "it is not plain UTF-8 without a byte order mark";
  const unknown = Object.keys(file.content).find((key) => key !== "hooks" && key !== "description");
  return unknown === undefined ? undefined : `it has the unknown key ${JSON.stringify(unknown)}`;
}

function readLoadableHooks(scope: Scope): JsonFile {
  const file = readHooks(scope);
  const reason = findFault(file);
  if (reason) throw ignored(file, reason);
  return file;
}

function ignored({ path, bytes }: JsonFile, reason: string): Error {
  // A file that subrief could not open, such as a very large one, may still load in the client.
  if (bytes === undefined) return refusal(path, reason);
  return refusal(path, reason, "Codex CLI ignores such a file, hooks and all. Fix it, then run this again.");
}

function inspect(machine: Machine): HostView {
  const { env, workspace } = machine;
  const client = readClientConfig(workspace);
  const caveats: Problem[] = [];
  const scopes = findScopes(workspace).map((scope): ScopeView => {
    const file = readHooks(scope);
    const content = scope.name === "local" ? {} : file.content;
    const distrust = scope.name === "local" ? undefined : findDistrust({ scope, file }, client, workspace);
    if (distrust)
      caveats.push(
        fault("registration", `The ${scope.name} hooks do not run: ${distrust.reason}.`, distrust.remedy),
      );
    return {
      scope,
      exists: file.bytes !== undefined,
      ignored: scope.name === "local" ? undefined : findFault(file),
      notRun: distrust?.reason,
      ...describeOwnHooks(content, HOOK_TABLE, scope.name),
      predecessors: [],
    };
  });
  const plugin = enabledPlugin(client);
  const switchedOff = hasHooksOff(client) ? `features.hooks is false in ${client.path}` : undefined;
  if (switchedOff) caveats.push(fault("settings", `${switchedOff}.`, "Remove that key, or set it to true."));
  if (client.fault)
    caveats.push(
      warning("settings", `${client.path} cannot be read: ${client.fault}`, "Correct the file by hand."),
    );
  if (plugin && !HOOK_EVENTS.some((event) => lastFired(workspace.dataDir, event))) {
    const remedy = `${HOW_TO_TRUST} If none are listed there, run: ${commandFor(machine, "install --global")}`;
    caveats.push(warning("registration", `The hooks of the plugin ${plugin} have never fired.`, remedy));
  }
  return { scopes, env, switchedOff, plugin, predecessorPlugins: [], caveats };
}

/** Says what trust subrief's hooks in a file lack, and how to give it. */
function findDistrust(
  { scope, file }: { scope: Scope; file: JsonFile },
  client: ClientConfig,
  workspace: Workspace,
): { reason: string; remedy: string } | undefined {
  const isProjectSkipped = scope.name === "project" && !trustsProject(client, workspace);
  const skipped = ownHooks(file.content).filter(
    (hook) => isProjectSkipped || !trustsHook(client, file.path, hook),
  );
  const events = [...new Set(skipped.map(({ event }) => event))];
  if (events.length === 0 || client.fault) return undefined;
  // If one of them has fired since either file changed, trust is given in a way that leaves no record, such as a flag.
  const times = [file.path, client.path].map(
    (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0,
  );
  if (events.some((event) => Number(lastFired(workspace.dataDir, event)) > Math.max(...times)))
    return undefined;
  if (isProjectSkipped) {
    const remedy = "Start codex here, and trust the project and then its hooks.";
    return { reason: "you have not trusted this project in Codex", remedy };
  }
  const reason = `Codex skips ${events.join(", ")}, which you have not trusted or have turned off`;
  return { reason, remedy: HOW_TO_TRUST };
}
