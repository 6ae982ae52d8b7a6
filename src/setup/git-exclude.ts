// Keeps a local config out of git with a line in the clone's own `info/exclude`, which is never committed.

import { existsSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { repositoryRoot, type Workspace } from "../config/workspace.ts";
import { readBytes, readSmallFile } from "../system/files.ts";
import type { FileChange, Scope } from "./registrar.ts";

/** Plans the change that makes the line `present` or `gone`. There is none for another scope, or outside a repository. */
export function excludeStep(scope: Scope, workspace: Workspace, goal: "present" | "gone"): FileChange[] {
  const root = scope.name === "local" ? repositoryRoot(workspace) : undefined;
  const gitDir = root && findGitDir(root);
  // All worktrees share the file, so another of them may still need the line.
  if (!root || !gitDir || (goal === "gone" && existsSync(join(gitDir, "worktrees")))) return [];

  const path = join(gitDir, "info", "exclude");
  const name = relative(root, scope.configPath).replaceAll(sep, "/");
  // Read as Latin-1, every byte of the user's own lines comes back as it was.
  const pattern = Buffer.from(`/${name.replace(/[\\*?[]/g, "\\$&")}`).toString("latin1");
  const before = readBytes(path);
  const lines = before?.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
  const others = lines.filter((line) => line.trimEnd() !== pattern);
  if (others.length < lines.length === (goal === "present")) return [];

  const kept = others.join("");
  const text = goal === "gone" ? kept : `${kept}${/[^\n]$/.test(kept) ? "\n" : ""}${pattern}\n`;
  const after = text === "" ? undefined : Buffer.from(text, "latin1");
  const details = [goal === "present" ? `keep ${name} out of git` : `remove the line for ${name}`];
  return [{ path, kind: "config", before, after, details }];
}

/** Finds the folder of a repository's own files. In a worktree or a submodule, `.git` is a file that names it. */
function findGitDir(root: string): string | undefined {
  const pointer = readSmallFile(join(root, ".git"));
  if (pointer === undefined) return join(root, ".git");
  const named = resolve(root, pointer.replace(/^gitdir:/, "").trim());
  if (!existsSync(join(named, "HEAD"))) return undefined;
  return resolve(named, readSmallFile(join(named, "commondir"))?.trim() ?? "");
}
