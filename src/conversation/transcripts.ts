// A host's past conversations. A transcript is one agent's part of one, and its path is any name that the host's
// reader understands: a host with one database can name each transcript in it.

import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Workspace } from "../config/workspace.ts";
import { errorMessage } from "../system/errors.ts";
import { safeName } from "../system/text.ts";
import type { ConversationSource } from "./chunk.ts";
import { collectChunks } from "./collect.ts";
import type { Item, View } from "./item.ts";

export interface Transcripts {
  /** Lists the paths that hold this project's transcripts. */
  ofProject(workspace: Workspace): string[];
  /** Finds the transcripts at or under `paths`, each once. */
  find(paths: readonly string[]): FoundTranscripts;
  /** Finds the transcript of a conversation, or of one of its subagents. */
  pathOf(workspace: Workspace, ids: { session: string; agentId?: string | undefined }): string | undefined;
  /** The one reader, for briefs, `audit` and `stats` alike. It throws if the transcript cannot be read. */
  read(path: string, view?: View): Iterable<Item>;
  ownerOf(path: string): Owner;
  /** Finds the files that define custom agents in a project, by agent type. */
  definitionsIn(workspace: Workspace): ReadonlyMap<string, { path: string }>;
  /** Finds the limits on a type of subagent, as far as they show without a running host. `transcript` is its parent's. */
  limitsOn?(agentType: string, workspace: Workspace, transcript: string): Limits;
  /** The variable that names the session in which a command runs. */
  sessionVariable: string;
}

/** What a host's rules say of one subagent. */
export interface Limits {
  /** Globs of the files that it may not read. Each is absolute, starts with `~/`, or matches at any depth. */
  deniedPaths: readonly string[];
  /** Those of them that hold for every agent. */
  deniedToAll?: readonly string[];
  /** Its model is served by another provider than its parent's. */
  isOtherProvider?: boolean;
  /** False if it has no tool that reads files. */
  readsFiles?: boolean;
  /** It works on another machine. */
  isRemote?: boolean;
  /** Its parent asked that it start with no context, and its task cannot be read. */
  declinesContext?: boolean;
}

/** Whose a transcript is. */
export interface Owner {
  /** subrief's folder for the conversation, which its subagents share. */
  folder: string;
  /** A name for the subagent, if it is one's. */
  subagent: string | undefined;
  /** The same as in `Session`. */
  reportDir?: string;
}

export interface TranscriptFile {
  path: string;
  bytes: number;
  modified: number;
}

export interface Unreadable {
  path: string;
  reason: string;
}

export interface FoundTranscripts {
  /** The oldest comes first, so that a record is met in its own conversation before any that repeats it. */
  files: TranscriptFile[];
  unreadable: Unreadable[];
}

/** Opens what an agent has seen as the source of briefs. Its archive lies in subrief's folder for the conversation. */
export function sourceOf({ folder, subagent }: Owner, read: () => Iterable<Item>): ConversationSource {
  return {
    read: () => collectChunks(read()),
    sessionName: basename(dirname(folder)),
    archivePath: join(folder, subagent === undefined ? "archive.txt" : `archive-${safeName(subagent)}.txt`),
  };
}

/** Finds each of `paths` that is a file, and the files under the others that have a transcript's name. */
export function findFiles(
  paths: readonly string[],
  isTranscript: (name: string) => boolean,
): FoundTranscripts {
  const found: FoundTranscripts = { files: [], unreadable: [] };
  const seen = new Set<string>();
  const visit = (path: string, isNamed: boolean): void => {
    try {
      const [stats, real] = [statSync(path), realpathSync(path)];
      if (seen.has(real) || !(isNamed || stats.isDirectory() || isTranscript(basename(path)))) return;
      seen.add(real);
      if (!stats.isDirectory()) found.files.push({ path, bytes: stats.size, modified: stats.mtimeMs });
      for (const entry of stats.isDirectory() ? readdirSync(path, { withFileTypes: true }) : [])
        if (!entry.isFile() || isTranscript(entry.name)) visit(join(path, entry.name), false);
    } catch (error) {
      found.unreadable.push(unreadable(path, error));
    }
  };
  for (const path of paths) visit(path, true);
  return found;
}

/** Describes a file that could not be read, without repeating its path in the reason. */
export function unreadable(path: string, error: unknown): Unreadable {
  const reason = errorMessage(error)
    .replace(`${path} is `, "")
    .replace(/, \w+ '.*$/s, "");
  return { path, reason };
}
