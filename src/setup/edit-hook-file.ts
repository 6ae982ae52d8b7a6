import { lstatSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { JSONPath } from "jsonc-parser";
import * as v from "valibot";
import type { Workspace } from "../config/workspace.ts";
import type { PredecessorHook } from "../predecessors/hooks.ts";
import { errorMessage } from "../system/errors.ts";
import { followLinks, isWritableFolder, readBytes } from "../system/files.ts";
import { JsonEditor } from "../system/json-editor.ts";
import { type JsonFile, readJsonFile } from "../system/json-file.ts";
import { positionOf, propertiesNamed } from "../system/jsonc.ts";
import { maybe, read, shape } from "../system/shape.ts";
import { fingerprint } from "../system/text.ts";
import type { Launcher } from "./hook-command.ts";
import { type HookEntry, hookGroup, isCurrent, ownHooks, type RegisteredHook, serves } from "./hook-file.ts";
import { refusal } from "./plan.ts";
import type { FileChange } from "./registrar.ts";

export interface HookFileGoal {
  table: readonly HookEntry[];
  launcher: Launcher;
  /** The predecessors' hooks that go. */
  replaced: readonly (RegisteredHook & PredecessorHook)[];
}

/**
 * Adds the entries that are missing, and rewrites or drops subrief's outdated ones. An entry stays where it is if it
 * can, because a host may tie its trust in the hooks behind it to their position.
 */
export function addOwnHooks(
  file: JsonFile,
  { table, launcher, replaced }: HookFileGoal,
  workspace: Workspace,
): FileChange[] {
  const own = ownHooks(file.content);
  const current = table.map((entry) => own.find((hook) => isCurrent(hook, entry, launcher)));
  const lacking = table.filter((_, index) => current[index] === undefined);
  const rewritten = lacking.flatMap((entry) => {
    const hook = own.find((candidate) => canRewrite(candidate, entry));
    return hook ? { hook, entry } : [];
  });
  const missing = lacking.filter((wanted) => !rewritten.some(({ entry }) => entry === wanted));
  const staying = [...current, ...rewritten.map(({ hook }) => hook)];
  const outdated = own.filter((hook) => !staying.includes(hook));
  const going = [...outdated, ...replaced].sort((a, b) => a.path[2] - b.path[2] || a.path[4] - b.path[4]);
  if (lacking.length + going.length === 0) return [];

  const editor = new JsonEditor(file);
  const origin = own.length > 0 ? readOrigin(keptFiles(file.path, workspace).origin) : { blanks: {} };
  if (file.text.trim() !== "") Object.assign(origin.blanks, findBlanks(editor, missing));
  else if (file.bytes) origin.blankFile = file.text;
  for (const { hook, entry } of rewritten) {
    editor.set(hook.path, "command", entry.command(launcher));
    editor.set(hook.path, "timeout", entry.timeout);
  }
  try {
    // Adding comes first, so that no key is pruned only to return in another place.
    addHooks(editor, missing, launcher);
  } catch (error) {
    throw refusal(file.path, errorMessage(error));
  }
  removeHooks(editor, going, origin.blanks);
  const details = [
    ...missing.map((entry) => `add ${describeEntry(entry)}`),
    ...rewritten.map(({ entry }) => `rewrite outdated ${describeEntry(entry)}`),
    ...outdated.map((hook) => `remove outdated ${describeHook(hook)}`),
    ...replaced.map((hook) => `remove ${hook.tool}'s ${hook.event}: ${hook.command}`),
  ];
  return withKeptFiles(
    file,
    { text: editor.text, details, origin, isLasting: replaced.length > 0 },
    workspace,
  );
}

/** Whether a new command and timeout are all that `hook` needs to become `entry`. */
function canRewrite(hook: RegisteredHook, entry: HookEntry): boolean {
  return serves(hook, entry) && hook.fields.args === undefined;
}

/** Removes subrief's entries, and the file too if subrief created it and it holds nothing else. */
export function removeOwnHooks(file: JsonFile, workspace: Workspace): FileChange[] {
  const own = ownHooks(file.content);
  if (own.length === 0) return [];
  const { blanks, blankFile } = readOrigin(keptFiles(file.path, workspace).origin);
  const editor = new JsonEditor(file);
  removeHooks(editor, own, blanks);
  const isOnlyOurs = editor.blankInside([]) !== undefined && blanks[""] === undefined;
  const emptied = blankFile ?? (lstatSync(file.path).isSymbolicLink() ? editor.text : undefined);
  const details = own.map((hook) => `remove ${describeHook(hook)}`);
  return withKeptFiles(
    file,
    { text: isOnlyOurs ? emptied : editor.text, details, origin: { blanks: {} } },
    workspace,
  );
}

interface Edit {
  text: string | undefined;
  details: string[];
  origin: OriginalBlanks;
  /** It removes another tool's hooks, so the next edit must not overwrite its backup. */
  isLasting?: boolean;
}

/** Adds the backup and the record to an edit, in an order that a kill can cut anywhere: the backup and the record exist whenever the edit needs them. */
function withKeptFiles(
  file: JsonFile,
  { text, details, origin, isLasting }: Edit,
  workspace: Workspace,
): FileChange[] {
  // Throws rather than write settings that the host could not read.
  if (text?.trim()) JSON.parse(text);
  const kept = (path: string, after: Buffer | undefined, purpose: string): FileChange => {
    return { path, kind: "kept", before: readBytes(path), after, details: [purpose] };
  };
  const paths = keptFiles(file.path, workspace);
  const backup = file.bytes
    ? [
        kept(
          isLasting ? `${paths.backup}-${fingerprint(file.text)}` : paths.backup,
          file.bytes,
          "a backup of the settings as they are now",
        ),
      ]
    : [];
  const record = kept(
    paths.origin,
    spellOrigin(origin),
    "a record of the settings' empty parts, for uninstall",
  );
  const after = text === undefined ? undefined : file.encode(text);
  const edit: FileChange = { path: file.path, kind: "settings", before: file.bytes, after, details };
  return record.after ? [...backup, record, edit] : [...backup, edit, record];
}

function describeEntry({ event, matcher, if: rule }: Partial<Record<keyof HookEntry, unknown>>): string {
  return [event, matcher, rule && `if ${rule}`].filter(Boolean).join(" ");
}

function describeHook({ event, matcher, fields }: RegisteredHook): string {
  return describeEntry({ event, matcher, if: fields.if });
}

/**
 * The containers that were there, empty, before subrief filled them, with the space inside each. Keyed by dotted
 * path: `""`, `hooks`, `hooks.<event>`. Any other container that a removal empties goes too.
 */
type Blanks = Record<string, string>;

/** Appends a group per entry, which shifts no hook that is there. */
function addHooks(editor: JsonEditor, entries: readonly HookEntry[], launcher: Launcher): void {
  for (const entry of entries) {
    const group = hookGroup(entry, launcher);
    if (!has(editor, ["hooks"], "object")) editor.append([], { [entry.event]: [group] }, "hooks");
    else if (!has(editor, ["hooks", entry.event], "array")) editor.append(["hooks"], [group], entry.event);
    else editor.append(["hooks", entry.event], group);
  }
}

/** Removes these hooks alone, also from a group that they share. `hooks` must be in the file's order. */
function removeHooks(editor: JsonEditor, hooks: readonly RegisteredHook[], blanks: Blanks): void {
  // Backwards, so that the indexes of the rest stay true.
  for (const { path } of hooks.toReversed()) {
    editor.remove(path);
    if (editor.blankInside(path.slice(0, 4)) === undefined) continue;
    editor.remove(path.slice(0, 3));
    for (const depth of [2, 1, 0]) pruneIfEmpty(editor, path.slice(0, depth), blanks);
  }
}

/** The blanks that adding `entries` would fill. */
function findBlanks(editor: JsonEditor, entries: readonly HookEntry[]): Blanks {
  const blanks: Blanks = {};
  for (const path of [[], ["hooks"], ...entries.map(({ event }) => ["hooks", event])]) {
    const inside = editor.blankInside(path);
    if (inside !== undefined) blanks[path.join(".")] = inside;
  }
  return blanks;
}

function pruneIfEmpty(editor: JsonEditor, path: JSONPath, blanks: Blanks): void {
  if (editor.blankInside(path) === undefined) return;
  const key = path.join(".");
  // Removing the last of two equal keys would bring the first to life.
  const hidesTwin = propertiesNamed(editor.node(path.slice(0, -1)), String(path.at(-1))).length > 1;
  if (Object.hasOwn(blanks, key)) editor.fill(path, blanks[key] ?? "");
  else if (path.length > 0 && !hidesTwin) editor.remove(path);
}

function has(editor: JsonEditor, path: JSONPath, type: "object" | "array"): boolean {
  const node = editor.node(path);
  if (node === undefined || node.type === type) return node !== undefined;
  throw new Error(`"${path.join(".")}" at ${positionOf(editor.text, node.offset)} must be an ${type}`);
}

const ORIGIN_VERSION = 1;

/** What an install erased of a settings file, so that uninstalling can give back its bytes. */
interface OriginalBlanks {
  blanks: Blanks;
  /** The whole text of a file that held only space. */
  blankFile?: string;
}

/** Where the backup and the origin of a settings file are kept: outside the project, as settings can hold keys. */
function keptFiles(settingsPath: string, { dataDir }: Workspace): { backup: string; origin: string } {
  const folder = join(dataDir, "backups");
  const id = Bun.SHA256.hash(followLinks(settingsPath), "hex").slice(0, 12);
  const stem = isWritableFolder(folder)
    ? join(folder, `${id}-${basename(settingsPath)}`)
    : join(dirname(settingsPath), `${basename(settingsPath)}.subrief`);
  return { backup: `${stem}.bak`, origin: `${stem}.origin` };
}

/** Only space is ever put back, so a damaged record cannot damage the settings. */
const SPACE = v.pipe(v.string(), v.regex(/^[ \t\r\n]*$/));
const ORIGIN = shape({ blanks: maybe(v.record(v.string(), SPACE)), blankFile: maybe(SPACE) });

function readOrigin(path: string): OriginalBlanks {
  const { blanks = {}, blankFile } = read(ORIGIN, readJsonFile(path, "json").content);
  return { blanks, blankFile };
}

/** The record to store, or undefined if there is nothing to remember. */
function spellOrigin(origin: OriginalBlanks): Buffer | undefined {
  if (origin.blankFile === undefined && Object.keys(origin.blanks).length === 0) return undefined;
  return Buffer.from(`${JSON.stringify({ v: ORIGIN_VERSION, ...origin })}\n`);
}
