import type { Chunk, Conversation, ConversationSource } from "../conversation/chunk.ts";
import { markChangedFiles } from "../conversation/file-changes.ts";
import { type Passage, splitPassages } from "../conversation/passages.ts";
import { createRedactor } from "../redact/redactor.ts";
import type { Env } from "../system/process.ts";
import { CUT, defuse, findFrame } from "./frame.ts";
import { briefStart } from "./markers.ts";
import { LONG_RECORDS_SKIPPED, ONLY_NEWEST_PART } from "./wording.ts";

const SUBJECT_CHARS = 60;
const TOOL_CHARS = 80;
/** The spaces that line up a file's line numbers, which are a tenth of a reading. */
const NUMBER_PADDING = /^ {1,8}(?=\d{1,7}[→\t])/gm;

/** A transcript that is ready for any number of tasks: redacted, defused and split. */
export interface Source extends Pick<Conversation, "isForeign" | "longLines"> {
  chunks: readonly Chunk[];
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
  const chunks = withoutOwnText(read, conversation.sessionName);
  markChangedFiles(chunks);
  for (const chunk of chunks) {
    chunk.text = clean(chunk.text, chunk.path);
    if (chunk.path) chunk.text = chunk.text.replace(NUMBER_PADDING, "");
    chunk.path &&= clean(shortPath(chunk.path, workingFolder));
    chunk.subject &&= chunk.text.slice(0, SUBJECT_CHARS).split("\n", 1)[0];
    chunk.tool &&= defuse(chunk.tool.slice(0, TOOL_CHARS));
  }
  const warnings = [onlyNewest && ONLY_NEWEST_PART, longLines > 0 && LONG_RECORDS_SKIPPED];
  const warning = warnings.filter(Boolean).join(" ") || undefined;
  return { chunks, passages: splitPassages(chunks), clean, warning, isForeign, longLines };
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
const NOTE_LINE = /^(?:\[subrief\] |context-filter(?:: appended | FAILED \()).*\n?/gm;

/** Leaves out what subrief itself put in a transcript, which would otherwise be passed on for ever. */
function withoutOwnText(chunks: readonly Chunk[], sessionName: string): Chunk[] {
  return chunks.flatMap((chunk, index) => {
    // The output of a command that the user ran is a chunk of its own.
    const call = chunk.toolKind === "user-shell" && chunk.subject === undefined ? chunks[index - 1] : chunk;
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
