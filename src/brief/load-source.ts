// Turns a conversation into what briefs are made from: without subrief's own text, with stale readings marked, and redacted.

import { win32 } from "node:path";
import type { Chunk, Conversation, ConversationSource } from "../conversation/chunk.ts";
import { isUserOutput } from "../conversation/chunk.ts";
import { type Passage, splitPassages } from "../conversation/passages.ts";
import { createRedactor } from "../redact/redactor.ts";
import type { Env } from "../system/process.ts";
import { CUT, defuse, findFrame } from "./render.ts";
import { briefStart, ordersChange } from "./task.ts";
import { LONG_RECORDS_SKIPPED, ONLY_NEWEST_PART } from "./wording.ts";

const SUBJECT_CHARS = 60;
const TOOL_CHARS = 80;
/** The spaces that line up a file's line numbers, which are a tenth of a reading. */
const NUMBER_PADDING = /^ {1,8}(?=\d{1,7}[→\t])/gm;

interface SourceChunk extends Chunk {
  /** How many lines of the text are a shell command. The subject is cut too short to tell. */
  commandLines?: number;
}

/** A conversation that is ready for any number of tasks: redacted, defused and split. */
export interface Source extends Pick<Conversation, "workingFolder" | "isForeign" | "longLines"> {
  chunks: readonly SourceChunk[];
  passages: readonly Passage[];
  /** Makes other text, such as a task, as safe as the chunks. */
  clean(text: string): string;
  /** What a size limit kept from being read. */
  warning?: string;
}

/** Reads a conversation and makes it safe to pass on. Throws if it cannot be read. */
export function loadSource(conversation: ConversationSource, env: Env): Source {
  const clean = createCleaner(env);
  const { chunks: read, workingFolder, onlyNewest, longLines, isForeign } = conversation.read();
  const chunks: SourceChunk[] = withoutOwnText(read, conversation.sessionName);
  for (const chunk of chunks)
    if (chunk.text.startsWith("$ ")) chunk.commandLines = chunk.subject?.split("\n").length;
  markChangedFiles(chunks);
  let printed: string | undefined;
  for (const chunk of chunks) {
    chunk.text = clean(chunk.text, isUserOutput(chunk) ? printed : chunk.path);
    printed = PRINTS.exec(chunk.subject ?? "")?.[1];
    if (chunk.path) chunk.text = chunk.text.replace(NUMBER_PADDING, "");
    chunk.path &&= clean(shortPath(chunk.path, workingFolder));
    chunk.subject &&= chunk.text.slice(0, SUBJECT_CHARS).split("\n", 1)[0];
    chunk.tool &&= defuse(chunk.tool.slice(0, TOOL_CHARS));
  }
  const warnings = [onlyNewest && ONLY_NEWEST_PART, longLines > 0 && LONG_RECORDS_SKIPPED];
  const warning = warnings.filter(Boolean).join(" ") || undefined;
  return { chunks, passages: splitPassages(chunks), clean, warning, workingFolder, isForeign, longLines };
}

/** Returns a function that takes terminal escapes, secrets and forged labels out of a text. */
export function createCleaner(env: Env): (text: string, path?: string) => string {
  const redact = createRedactor(env);
  return (text, path) => defuse(redact(text, path));
}

/** Takes the folder that the subagent starts in off a path, so that every label does not repeat it. */
function shortPath(path: string, folder: string | undefined): string {
  const isInside = folder && path.startsWith(folder) && /^[\\/]./.test(path.slice(folder.length));
  return isInside ? path.slice(folder.length + 1) : path;
}

const BRIEF_FILE = /([^\\/\s]{1,100})[\\/]subrief[\\/][^\\/\s]{1,200}\.md/;
/** subrief's own preview, or its predecessor's script. */
const PREVIEW =
  /\bsubrief(?:\.exe)?["']?\s+preview\s|(?:delegating-with-context|SKILL_DIR)\S{0,40}preview\.py["']?\s/;
const COMMAND_END = /[|;&]|(?<!\\)\n/;
/** How a brief's files begin, once a tool has numbered their lines. */
const BRIEF_PART = /^\s{0,8}1[\t→](?:<subrief-context>|\[subrief\] (?:Part \d|There is no brief))/;
const NOTE_LINE = /^(?:\[subrief\] |context-filter(?:: appended |: sent no brief| FAILED \()).*\n?/gm;

/** Leaves out what subrief itself put in a transcript, which would otherwise be passed on for ever. */
function withoutOwnText(chunks: readonly Chunk[], sessionName: string): Chunk[] {
  return chunks.flatMap((chunk, index) => {
    const call = isUserOutput(chunk) ? chunks[index - 1] : chunk;
    if (call && isOwnCall(call, sessionName)) return [];
    const text = withoutBriefs(chunk);
    if (text === chunk.text) return chunk;
    return text.replaceAll(CUT, "").trim() === "" ? [] : { ...chunk, text: text.trimEnd() };
  });
}

function isOwnCall({ path, subject = "", toolKind, text }: Chunk, sessionName: string): boolean {
  if (toolKind === "read" && BRIEF_PART.test(text)) return true;
  const target = path ?? subject;
  // The session's name tells its briefs from the files of a project that is called subrief.
  const opensBrief = target.includes(sessionName) && BRIEF_FILE.exec(target)?.[1] === sessionName;
  return opensBrief || (subject.includes("--task") && subject.split(COMMAND_END).some(isPreview));
}

function isPreview(command: string): boolean {
  const start = command.search(PREVIEW);
  return start >= 0 && /--task\b/.test(command.slice(start));
}

function withoutBriefs({ role, text }: Chunk): string {
  // What follows a brief in a prompt is the task again.
  const start = role === "task" ? briefStart(text) : -1;
  let rest = start > 0 ? text.slice(0, start) : text;
  if (!rest.includes("[subrief]")) return rest;
  let done = "";
  for (let frame = findFrame(rest); frame; frame = findFrame(rest)) {
    done += rest.slice(0, frame.start) + CUT;
    rest = rest.slice(frame.end);
  }
  return (done + rest).replace(NOTE_LINE, role === "task" ? "" : `${CUT}\n`);
}

/** Commands that rewrite the files that they name. */
const REWRITES =
  /\b(?:sed|perl)\s(?:.{0,300}\s)?-\w{0,4}i\b|--(?:in-place|write|fix)\b|fmt\s+-w\b|(?:^|\s)(?:mv|rm|tee|patch)\s|\bgit\s+(?:checkout|restore)\b/;
/** A script, given on the command line, that writes to a file. */
const SCRIPT_WRITES = /\bopen\([^)\n]{1,200},\s*["'][wa]|\.write_text\(|\bwriteFile(?:Sync)?\(/;
/** Commands that can change any file of the project without naming it. */
const REWRITES_UNNAMED =
  /(?:^|[;&]\s*)git\s+(?:pull|merge|rebase|revert|cherry-pick|apply|reset\s+--hard|stash(?!\s+(?:list|show))|(?:checkout|switch|restore)\s+(?:-- )?[\w./][\w/-]*(?=\s*(?:$|[;&|]|2>)))(?![\w-])|--(?:write|fix) \.(?!\S)/m;
/** The target of a redirection or of a copy. */
const TARGET = /(?:(?<![-=>\d])>>?\s*|\bcp\s+(?:-\w+\s+)?\S{1,300}\s+)["']?([^\s"'|;&<>]{1,300})/g;
/** A command that only prints a file. */
const PRINTS = /^(?:cat|head|tail|nl|sed -n)\s(?:[^\n|;&<>]{0,60}\s)?["']?([\w@./-]{1,300})["']?(?:\s*\||$)/;
const FILE_NAME = /[\w@.-]{0,100}\.\w{1,8}\b|\*\.\w{1,8}\b|\b[A-Z][a-z]{1,20}file\b/g;
const SEARCHED_CHARS = 4000;

/** Returns the last part of a path, whichever slashes it has. */
const fileName = win32.basename;

/** Whether a chunk shows a file's content, as opposed to a change to a part of it. */
export function showsFile({ path, toolKind, failed }: Chunk): boolean {
  return path !== undefined && !failed && toolKind !== "edit";
}

/** Sets `changedIn` on each chunk that shows a file which was changed later, or else `mayBeChangedIn`. */
function markChangedFiles(chunks: readonly Chunk[]): void {
  const editOf = new Map<string, number>();
  // A command or another agent's task gives only a name, which may be that of a file elsewhere.
  const rewriteOf = new Map<string, number>();
  const editByName = new Map<string, number>();
  let unnamedRewrite: number | undefined;
  for (const chunk of chunks.toReversed()) {
    const { id, path, toolKind, failed, subject = "" } = chunk;
    const command = toolKind === "shell" || toolKind === "user-shell" ? subject.slice(0, SEARCHED_CHARS) : "";
    const shown = showsFile(chunk) ? path : PRINTS.exec(command)?.[1];
    if (shown !== undefined) {
      const name = fileName(shown);
      chunk.changedIn = (path ? editOf.get(path) : editByName.get(name)) ?? rewriteOf.get(name);
      if (chunk.changedIn === undefined)
        chunk.mayBeChangedIn = rewriteOf.get(name.replace(/^.*\./, "*.")) ?? unnamedRewrite;
    }
    if (path === undefined) {
      const names = toolKind === "agent" ? namesToChange(chunk.text) : namesRewritten(command);
      for (const name of names) rewriteOf.set(name, id);
      if (!failed && REWRITES_UNNAMED.test(command)) unnamedRewrite = id;
    } else if (!failed && (toolKind === "edit" || toolKind === "write")) {
      editOf.set(path, id);
      editByName.set(fileName(path), id);
    }
  }
}

function namesToChange(wholeTask: string): string[] {
  const task = wholeTask.slice(0, SEARCHED_CHARS);
  return ordersChange(task) ? (task.match(FILE_NAME) ?? []) : [];
}

function namesRewritten(command: string): string[] {
  const targets = Array.from(command.matchAll(TARGET), ([, target = ""]) => fileName(target));
  const rewriting = SCRIPT_WRITES.test(command)
    ? [command]
    : command.split(" && ").filter((part) => REWRITES.test(part));
  return [...targets, ...rewriting.flatMap((part) => part.match(FILE_NAME) ?? [])];
}
