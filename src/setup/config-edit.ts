// Plans what `subrief config set` and `unset` write.

import { sameAgentType } from "../config/agent-types.ts";
import { loadConfig } from "../config/load-config.ts";
import { asObject, isObject, type JsonObject } from "../system/json.ts";
import type { JsonEditor } from "../system/json-editor.ts";
import { readJsonFile } from "../system/json-file.ts";
import { type ConfigValue, carriedFromConfig, carry, writeConfig } from "./config-step.ts";
import { excludeStep } from "./git-exclude.ts";
import { refusal, type ScopePlan, type SetupRequest } from "./plan.ts";
import type { Machine, Scope, ScopeName } from "./registrar.ts";

/** One key of a config, at the top level or under an agent type. */
export interface ConfigKey {
  key: string;
  agent: string | undefined;
}

export interface ConfigEdit extends ConfigKey {
  /** Undefined takes the key out. */
  value: unknown;
}

/** Wraps an edit as a set-up request, so that it is locked, written and checked like any other. */
export function editRequest(
  edit: ConfigEdit,
  scopes: readonly ScopeName[],
): SetupRequest & { edit: ConfigEdit } {
  return { mode: "upgrade", scopes, choices: {}, keepLegacy: true, edit };
}

export function isEditRequest(request: SetupRequest): request is ReturnType<typeof editRequest> {
  return "edit" in request;
}

export function planConfigEdit(edit: ConfigEdit, scope: Scope, machine: Machine): ScopePlan {
  const file = readJsonFile(scope.configPath, "jsonc");
  const plan = { scope, changes: [], notes: [], removes: false };
  const holders = objectsFor(file.content, edit.agent).filter(({ values }) =>
    Object.hasOwn(values, edit.key),
  );
  if (!file.fault && holders.at(-1)?.values[edit.key] === edit.value) return plan;
  if (edit.value === undefined) {
    return { ...plan, changes: writeConfig(file, [], (editor) => unset(editor, edit, holders)) };
  }
  if (edit.agent !== undefined && file.content.agents !== undefined && !isObject(file.content.agents)) {
    throw refusal(file.path, '"agents" is not an object');
  }
  const inherited = file.text.trim() === "" ? keptFromLegacy(scope, machine) : [];
  const changes = writeConfig(
    file,
    inherited.filter(({ key }) => edit.agent !== undefined || key !== edit.key),
    (editor) => set(editor, edit, file.content),
  );
  return { ...plan, changes: [...excludeStep(scope, machine.workspace, "present"), ...changes] };
}

/** Returns what a first config must say so that hiding an `agent-return.json` changes nothing else. */
function keptFromLegacy(scope: Scope, machine: Machine): ConfigValue[] {
  const { workspace, registrar } = machine;
  const plugin = registrar.inspect(machine).plugin !== undefined;
  const { basis, settings, sources } = loadConfig({}, workspace, { plugin, upTo: scope.name });
  if (basis !== "legacy") return [];
  const switches = carry({ enabled: settings.enabled, briefs: settings.briefs }, sources.enabled);
  return [...switches.filter(({ value }) => value === false), ...carriedFromConfig(scope, workspace)];
}

interface Holder {
  path: string[];
  values: JsonObject;
}

/** Lists the objects of a config that speak for an agent type, in any spelling, or else its top level. */
export function objectsFor(content: JsonObject, agent: string | undefined): Holder[] {
  if (agent === undefined) return [{ path: [], values: content }];
  return Object.entries(asObject(content.agents) ?? {}).flatMap(([type, values]) =>
    sameAgentType(type, agent) && isObject(values) ? [{ path: ["agents", type], values }] : [],
  );
}

function set(editor: JsonEditor, { key, agent, value }: ConfigEdit, content: JsonObject): string[] {
  const holder = objectsFor(content, agent).at(-1);
  if (holder || agent === undefined) editor.set(holder?.path ?? [], key, value);
  else if (editor.node(["agents"])) editor.set(["agents"], agent, { [key]: value });
  else editor.set([], "agents", { [agent]: { [key]: value } });
  return [`set ${spellKey({ key, agent })} to ${JSON.stringify(value)}`];
}

/** Takes out every copy of the key, and then each object that this leaves without a key or a comment. */
function unset(editor: JsonEditor, edit: ConfigKey, holders: readonly Holder[]): string[] {
  for (const { path } of holders) {
    while (editor.node([...path, edit.key])) editor.removeKeepingComments([...path, edit.key]);
    for (let emptied = path; emptied.length > 0 && editor.blankInside(emptied) === ""; ) {
      editor.removeKeepingComments(emptied);
      emptied = emptied.slice(0, -1);
    }
  }
  return [`unset ${spellKey(edit)}`];
}

export function spellKey({ key, agent }: ConfigKey): string {
  return agent === undefined ? key : `${key} for ${agent}`;
}
