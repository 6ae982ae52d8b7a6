// Who may see what: the one rule for a brief and for the archive that it names.

import { basename, dirname } from "node:path";
import type { Workspace } from "../config/workspace.ts";
import { type Chunk, isRequest, isUserOutput } from "../conversation/chunk.ts";
import { parseReportFolderName } from "../report/store.ts";
import { DeniedPaths, LISTED } from "./denied-paths.ts";
import { forbiddenBy } from "./forbidden.ts";
import type { Source } from "./load-source.ts";
import type { NamedReport } from "./render.ts";
import { withoutParts } from "./report-parts.ts";
import { reportMention } from "./task.ts";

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

interface Access {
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
  const forbidden = forbiddenBy(task, (name) => namesFile(name, chunks));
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
    return id !== undefined && forbidden.objects.some((clause) => clause.includes(id));
  };
  const forbidsReports = forbidden.objects.some(reportMention);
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

/** Whether a bare name is a file's, by its form or because a tool has used it as one. `console.log` is not. */
function namesFile(name: string, chunks: readonly Chunk[]): boolean {
  const asFile = new RegExp(String.raw`(?:^|[\s/\\"'])${RegExp.escape(name)}(?![\w(.])`);
  const usesIt = ({ role, path, text }: Chunk): boolean =>
    role === "tool" && (path ? path.endsWith(name) : asFile.test(text));
  return /^\.|\.(?:md|txt)$/.test(name) || chunks.some(usesIt);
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
    const { role, toolKind, path, text } = chunk;
    if (isRequest(chunk)) return;
    if (chunk.savedAt !== undefined && paths.has(chunk.savedAt)) withheld.add(chunk);
    if (role !== "tool" || toolKind === "agent") {
      // The parent can quote only what it was shown. What another agent was shown is not known.
      if ((withheld.size > 0 || role === "report" || role === "summary") && mayQuote(text))
        withheld.add(chunk);
      return;
    }
    const call = (isUserOutput(chunk) && chunks[index - 1]) || chunk;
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
