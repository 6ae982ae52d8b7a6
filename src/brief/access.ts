// Who may see what: the one rule for a brief and for the archive that it names.

import { basename, dirname } from "node:path";
import type { Workspace } from "../config/workspace.ts";
import { type Chunk, isRequest } from "../conversation/chunk.ts";
import { parseReportFolderName } from "../report/store.ts";
import { DeniedPaths, LISTED } from "./denied-paths.ts";
import { forbiddenBy } from "./forbidden.ts";
import type { Source } from "./load-source.ts";
import type { NamedReport } from "./render.ts";
import { reportMention } from "./task.ts";
import { PART_WITHHELD } from "./wording.ts";

/** What the agent that gets a brief would be refused. An agent of which nothing is said is refused nothing. */
export interface Receiver {
  /**
   * Patterns of the files and folders that it may not read. `*` and `?` stay within a name, and `**` crosses folders.
   * A pattern is absolute, starts with `~/`, or else matches at any depth.
   */
  deniedPaths?: readonly string[];
  /** Those of `deniedPaths` that hold for every agent, so that the author of a report could not read them either. */
  deniedToAll?: readonly string[];
  /** False if it has no tool that reads files. It then gets no tool's output and no archive. */
  readsFiles?: boolean;
}

export interface AccessRequest {
  task: string;
  receiver?: Receiver;
  workspace: Pick<Workspace, "home" | "projectRoot">;
  archivePath?: string;
}

export interface Access {
  withheld: ReadonlySet<Chunk>;
  /** Returns what may be sent of a report that is handed on, which is undefined if none of it may. */
  clear(report: NamedReport): NamedReport | undefined;
  /** The task speaks of another agent's report in order to forbid it. */
  forbidsReports: boolean;
  /** Undefined if the archive may not be named. */
  archivePath: string | undefined;
}

/**
 * Decides what an agent may be shown. A chunk is withheld if it shows, or may show, a file that the agent is denied
 * or that its task forbids. The archive holds every chunk, so it is named only if none is withheld.
 */
export function decideAccess({ chunks, workingFolder }: Source, request: AccessRequest): Access {
  const {
    task,
    workspace,
    receiver: { deniedPaths = [], deniedToAll = [], readsFiles = true } = {},
  } = request;
  const forbidden = forbiddenBy(
    task,
    (name) => /\.(?:md|txt)$/.test(name) || chunks.some(({ path }) => path?.endsWith(name)),
  );
  const pathsOf = (patterns: readonly string[]): DeniedPaths =>
    new DeniedPaths(patterns, workspace.home, [
      workingFolder ?? workspace.projectRoot,
      workspace.projectRoot,
    ]);
  const patterns = [...deniedPaths, ...forbidden.paths, ...forbidden.passedOver];
  const paths = pathsOf(patterns);
  const { withheld, repeatsHidden } = findShown(patterns.length > 0 ? chunks : [], paths);

  const isForbidden = (path = ""): boolean => {
    const id = parseReportFolderName(basename(dirname(path)))?.shortId;
    return id !== undefined && forbidden.clauses.some((clause) => clause.includes(id));
  };
  const forbidsReports = forbidden.clauses.some(reportMention);
  for (const chunk of chunks) {
    const isUnwanted = chunk.role === "report" && (forbidsReports || isForbidden(chunk.savedAt));
    if (isUnwanted || (chunk.role === "tool" && !readsFiles)) withheld.add(chunk);
  }

  // A report may quote anywhere what its author could read. Of other paths, it loses only the part that names one.
  const readByAuthor = pathsOf([
    ...deniedPaths.filter((pattern) => !deniedToAll.includes(pattern)),
    ...forbidden.paths,
  ]);
  const clear = ({ path, text }: NamedReport): NamedReport | undefined => {
    if (isForbidden(path)) return undefined;
    if (patterns.length === 0) return { path, text };
    if (paths.has(path) || repeatsHidden(text) || readByAuthor.areNamedIn(text)) return undefined;
    return { path, text: withoutParts(text, (part) => paths.areNamedIn(part)) };
  };
  const mayName = readsFiles && withheld.size === 0 && !paths.has(request.archivePath ?? "");
  return { withheld, clear, forbidsReports, archivePath: mayName ? request.archivePath : undefined };
}

/** Finds the chunks that may show a denied file, and returns a test for the lines that they showed. */
function findShown(
  chunks: Source["chunks"],
  paths: DeniedPaths,
): { withheld: Set<Chunk>; repeatsHidden(text: string): boolean } {
  const withheld = new Set<Chunk>();
  // A file's lines travel: they are copied, printed by other commands and quoted, often without its name.
  const hidden = new Set<string>();
  const repeatsHidden = (text: string): boolean =>
    hidden.size > 0 &&
    [text, ...(text.match(QUOTATION) ?? [])].flatMap(linesOf).some((line) => hidden.has(line));
  const mayQuote = (text: string): boolean => paths.areNamedIn(text) || repeatsHidden(text);
  chunks.forEach((chunk, index) => {
    const { role, toolKind, path, subject, text } = chunk;
    if (isRequest(chunk)) return;
    if (chunk.savedAt !== undefined && paths.has(chunk.savedAt)) withheld.add(chunk);
    if (role !== "tool" || toolKind === "agent") {
      // The parent can quote only what it was shown. What another agent was shown is not known.
      if ((withheld.size > 0 || role === "report" || role === "summary") && mayQuote(text))
        withheld.add(chunk);
      return;
    }
    // The output of a command that the user ran can be a chunk of its own.
    const call = (toolKind === "user-shell" && subject === undefined && chunks[index - 1]) || chunk;
    const command = call.text.split("\n", call.commandLines ?? 0).join("\n");
    const isOpened = path === undefined ? paths.areOpenedBy(command, call.text) : paths.has(path);
    if (isOpened) for (const line of linesOf(text)) hidden.add(line);
    if (isOpened && command) paths.addCopiesBy(command, text);
    const output = command.includes("--heading") ? text : text.replace(LISTED, "");
    const mayShow =
      path === undefined ? paths.mayBePrintedBy(command) || mayQuote(output) : repeatsHidden(text);
    if (isOpened || mayShow) withheld.add(chunk);
  });
  return { withheld, repeatsHidden };
}

/** Puts a mark in the place of each part of a report that passes `test`. A heading takes its section with it. */
function withoutParts(report: string, test: (part: string) => boolean): string {
  let cutLevel = 0;
  const kept = partsOf(report).map((part) => {
    const level = /^#{1,6}(?= )/.exec(part)?.[0].length ?? (/^\*\*.*\*\*:?\s*$/.test(part) ? BOLD_LEVEL : 0);
    if (cutLevel > 0 && (level === 0 || level > cutLevel)) return "";
    const isCut = test(part);
    cutLevel = isCut ? level : 0;
    return isCut ? `${PART_WITHHELD}\n` : part;
  });
  return kept.join("");
}

const BOLD_LEVEL = 7;
const ITEM = /^(?:[-*+] |\d+[.)] |\|)/;

/** Splits Markdown into headings, items and paragraphs. Code, a quotation and what a colon announces stay with their lead. */
function partsOf(report: string): string[] {
  const parts: string[] = [];
  let [isFenced, followsBlank, last, isAnnouncedList] = [false, true, "", false];
  for (const line of report.split(/(?<=\n)/)) {
    const isFence = /^\s*(?:```|~~~)/.test(line);
    const isAnnounced = /[:：]\**\s*$/.test(last);
    const isBound =
      isFenced || isFence || /^[\s>]/.test(line) || isAnnounced || (isAnnouncedList && ITEM.test(line));
    const opens = /^#/.test(line)
      ? !isFenced
      : !isBound && (followsBlank || ITEM.test(line) || /^#/.test(last));
    if (opens || parts.length === 0) parts.push(line);
    else parts[parts.length - 1] += line;
    // A list stays with a lead that names a file, since its items may quote that.
    isAnnouncedList = !opens && (isAnnouncedList || (isAnnounced && /\w[./]\w|\.\w/.test(last)));
    isFenced = isFenced !== isFence;
    followsBlank = line.trim() === "";
    if (!followsBlank) last = line;
  }
  return parts;
}

const QUOTATION = /(?<=[`"])[^`"\n]{20,300}(?=[`"])|\S{20,300}/g;

/** Shorter lines, such as "return null;", say nothing about where a text is from. */
const TELLING_CHARS = 20;
/** What tools and quotations put before a file's line: its name, its number, or the sign of a diff or a quotation. */
const LINE_PREFIX =
  /^\s*(?:[^\s:]{1,300}:(?=\d+:))?(?:\d{1,7}[→\t:])?\s*(?:[+>-]|content:|(?:old|new)_?string:)?/i;

/** Returns the lines by which a text can be recognised elsewhere. */
function linesOf(text: string): string[] {
  const lines = text.split("\n").map((line) => line.replace(LINE_PREFIX, "").trim());
  return lines.filter((line) => line.length >= TELLING_CHARS && /\p{L}/u.test(line));
}
