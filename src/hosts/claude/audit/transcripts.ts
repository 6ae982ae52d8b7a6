import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { type FoundTranscripts, unreadable } from "../../../audit/transcripts.ts";
import type { Workspace } from "../../../config/workspace.ts";
import { isInside, listFolder } from "../../../system/files.ts";
import { asString } from "../../../system/json.ts";
import { type Env, envValue } from "../../../system/process.ts";
import { safeName } from "../../../system/text.ts";
import type { CurrentTranscript, Transcripts } from "../../host.ts";
import { findAgentDefinitions } from "../agent-definitions.ts";
import { sessionFolderOf } from "../session-files.ts";
import { MAX_LINE_BYTES, parseLine, readLines } from "../transcript/lines.ts";
import { MAX_TRANSCRIPT_BYTES, openTranscript } from "../transcript/read-chunks.ts";
import { findWorkspace } from "../workspace.ts";
import { findRequests } from "./requests.ts";
import { scanDelegations } from "./scan.ts";

const SESSION_VARIABLE = "CLAUDE_CODE_SESSION_ID";

export const TRANSCRIPTS: Transcripts = {
  ofProject: projectFolders,
  find: findTranscripts,
  current: findCurrentTranscript,
  open: openTranscript,
  scan: scanDelegations,
  conversationOf: sessionFolderOf,
  sessionFolders: (workspace) =>
    projectFolders(workspace).flatMap((folder) =>
      listFolder(folder).map((name) => join(folder, name, "subrief")),
    ),
  definitionsAt(cwd, workspace) {
    const env = { HOME: workspace.home, USERPROFILE: workspace.home };
    // For a folder that is gone, or on another machine, this project stands in.
    const there = existsSync(cwd) ? findWorkspace(env, cwd) : workspace;
    return findAgentDefinitions({ ...there, globalDir: workspace.globalDir });
  },
  canReplaceReports: true,
  requests: findRequests,
  sessionVariable: SESSION_VARIABLE,
  limits: { fileBytes: MAX_TRANSCRIPT_BYTES, lineBytes: MAX_LINE_BYTES },
};

/** The client shortens a longer folder name, and adds a hash. */
const MAX_FOLDER_NAME = 200;
const OPENING_BYTES = 2 * 1024 * 1024;
const HELPER_RUN = /^agent-a(?:compact|prompt_suggestion)-/;

/** The transcripts at or under `paths`, each once. A conversation's file brings those of its subagents. */
export function findTranscripts(paths: readonly string[]): FoundTranscripts {
  const found: FoundTranscripts = { files: [], unreadable: [] };
  const seen = new Set<string>();

  const visit = (path: string, isNamed: boolean): void => {
    try {
      const stats = statSync(path);
      if (!stats.isDirectory() && !isNamed && !isTranscriptName(basename(path))) return;
      const real = realpathSync(path);
      if (seen.has(real)) return;
      seen.add(real);
      if (!stats.isDirectory()) found.files.push({ path, bytes: stats.size, modified: stats.mtimeMs });
      else {
        for (const entry of readdirSync(path, { withFileTypes: true })) {
          if (!entry.isFile() || isTranscriptName(entry.name)) visit(join(path, entry.name), false);
        }
      }
    } catch (error) {
      found.unreadable.push(unreadable(path, error));
    }
  };

  for (const path of paths) {
    visit(path, true);
    const subagents = join(path.replace(/\.jsonl$/, ""), "subagents");
    if (existsSync(subagents)) visit(subagents, false);
  }
  found.files.sort((a, b) => a.modified - b.modified || (a.path < b.path ? -1 : 1));
  return found;
}

/** The folders of conversations begun in this project or below it. The home folder does not own what is below it. */
function projectFolders(workspace: Workspace): string[] {
  const [projects, root] = [workspace.conversationsDir, workspace.projectRoot];
  const own = root.replace(/[^a-zA-Z0-9]/g, "-");
  const names = existsSync(projects) ? readdirSync(projects) : [];
  // `app-old` and `app/old` get one name, so only a record can tell them apart.
  const belongs = (name: string): boolean => {
    const cwd = name.startsWith(own.slice(0, MAX_FOLDER_NAME)) ? firstCwdIn(join(projects, name)) : undefined;
    return cwd !== undefined && (root === workspace.home ? cwd === root : isInside(root, cwd));
  };
  return names.filter((name) => name === own || belongs(name)).map((name) => join(projects, name));
}

/** A packed transcript counts, so that it is named as unreadable and not passed over in silence. */
function isTranscriptName(name: string): boolean {
  return /\.jsonl(?:\.(?:gz|zst|xz|bz2|zip))?$/.test(name) && !HELPER_RUN.test(name);
}

function firstCwdIn(folder: string): string | undefined {
  let cwd: string | undefined;
  const visit = (line: Buffer): void => {
    cwd ??= line.includes('"cwd"') ? asString(parseLine(line)?.cwd) : undefined;
  };
  for (const { path } of findTranscripts([folder]).files) {
    try {
      readLines(path, visit, { end: OPENING_BYTES });
    } catch {
      // Another file may tell.
    }
    if (cwd !== undefined) break;
  }
  return cwd;
}

/** The transcript of the session that this process runs in, else the project's newest. */
function findCurrentTranscript(env: Env, workspace: Workspace): CurrentTranscript | undefined {
  const session = envValue(env, SESSION_VARIABLE);
  const projects = workspace.conversationsDir;
  const named = session
    ? listFolder(projects).map((name) => join(projects, name, `${safeName(session)}.jsonl`))
    : [];
  const own = newest(named.filter(existsSync));
  if (own) return { path: own, foundBy: "session" };

  const isConversation = (name: string): boolean => name.endsWith(".jsonl") && !name.startsWith("agent-");
  const path = newest(
    projectFolders(workspace).flatMap((folder) =>
      listFolder(folder)
        .filter(isConversation)
        .map((name) => join(folder, name)),
    ),
  );
  return path ? { path, foundBy: "newest" } : undefined;
}

function newest(paths: readonly string[]): string | undefined {
  const dated = paths.map((path) => ({
    path,
    time: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0,
  }));
  return dated.sort((a, b) => b.time - a.time)[0]?.path;
}
