// What a plan must mind in a git repository: links that came with a clone, and files that must stay out of a commit.

import { existsSync, lstatSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import {
  gitFolderOf,
  LOCAL_CONFIG_FILE,
  mainCheckoutOf,
  repositoryRoot,
  type Workspace,
} from "../config/workspace.ts";
import { foldersUpFrom, followLinks, isInside, readBytes } from "../system/files.ts";
import { refusal, type ScopePlan } from "./plan.ts";
import type { FileChange, Machine, Scope } from "./registrar.ts";

/**
 * Names the target of each change that goes through a link. A plan that leaves the project that way needs a yes.
 * Unless it only takes subrief's own things away, it is refused if the link came with the repository.
 */
export function withLinksNamed(plan: ScopePlan, machine: Machine, isRemoval: boolean): ScopePlan {
  const { workspace } = machine;
  const isGlobal = plan.scope.name === "global";
  const checkout = repositoryRoot(workspace) ?? workspace.projectRoot;
  let leavesProject = false;
  const changes = plan.changes.map((change): FileChange => {
    // From a worktree, the local config is written in the main checkout.
    const root = isGlobal
      ? plan.scope.folder
      : isInside(checkout, change.path)
        ? checkout
        : mainCheckoutOf(checkout);
    const links = linksOnTheWay(change, root);
    if (links.length === 0) return change;
    const target = followLinks(change.path);
    const isOutside = !isGlobal && !isProjectFile(target, followLinks(root));
    const committed = isOutside && !isRemoval ? links.find((link) => isCommitted(link, machine)) : undefined;
    if (committed) {
      const fault = `it is a link that came with the repository, and would make subrief write ${target}`;
      throw refusal(committed, fault, "Delete the link, then run this again.");
    }
    leavesProject ||= isOutside;
    const named = change.bundle && !links.includes(change.path) ? followLinks(change.bundle.folder) : target;
    const detail = `through a link, this is ${named}${isOutside ? ", outside the project" : ""}`;
    return { ...change, details: [detail, ...change.details] };
  });
  return { ...plan, changes, leavesProject };
}

/** Lists the links between `root` and a file. Deleting a file that is itself a link deletes only the link. */
function linksOnTheWay({ path, after }: FileChange, root: string): string[] {
  const steps = foldersUpFrom(path).slice(after === undefined ? 1 : 0);
  return steps.filter((step) => !isInside(step, root) && isInside(root, step) && isLink(step));
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

/** Whether `path` is among the project's working files. What lies in `.git` is not: git runs some of it. */
function isProjectFile(path: string, root: string): boolean {
  return isInside(root, path) && !relative(root, path).toLowerCase().split(sep).includes(".git");
}

/** Asks git whether it tracks a link. Without git the answer is no, and the person's yes decides. */
function isCommitted(link: string, { env }: Machine): boolean {
  const git = Bun.which("git", { PATH: env.PATH ?? "" });
  if (git === null) return false;
  // The monitor is a program that a repository's config may name.
  const words = ["-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "--error-unmatch", "--"];
  return Bun.spawnSync([git, ...words, basename(link)], {
    cwd: dirname(link),
    env,
    stdout: "ignore",
    stderr: "ignore",
  }).success;
}

/** Plans the line that keeps a local config out of git, in the clone's own `info/exclude`, which is never committed. */
export function excludeStep(scope: Scope, workspace: Workspace, goal: "present" | "gone"): FileChange[] {
  const root = scope.name === "local" ? repositoryRoot(workspace) : undefined;
  const gitDir = root && gitFolderOf(root);
  // All worktrees share the file, so another of them may still need the line.
  if (!root || !gitDir || (goal === "gone" && existsSync(join(gitDir, "worktrees")))) return [];

  const path = join(gitDir, "info", "exclude");
  const name = relative(root, join(scope.folder, LOCAL_CONFIG_FILE)).replaceAll(sep, "/");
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
