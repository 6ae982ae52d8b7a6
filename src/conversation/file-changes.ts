import type { Chunk } from "./chunk.ts";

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

export function fileName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

/** Whether a chunk shows a file's content, as opposed to a change to a part of it. */
export function showsFile({ path, toolKind, failed }: Chunk): boolean {
  return path !== undefined && !failed && toolKind !== "edit";
}

/** Sets `changedIn` on each chunk that shows a file which was changed later, or else `mayBeChangedIn`. */
export function markChangedFiles(chunks: readonly Chunk[]): void {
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

const CHANGING =
  "edit|modify|updat|fix|implement|add|remov|replac|renam|refactor|rewrit|creat|writ|address|mov|delet";
const LOOKING =
  "review|explor|find|search|read|look|analy[sz]|research|investigat|understand|check|design|plan|compar|verify";
const ORDER = new RegExp(
  String.raw`(?:^|[.:*]\s|\b(?:you are|need to|please) )\W{0,12}(?:(${CHANGING})|${LOOKING})(?:e|ing)?\b`,
  "im",
);

/** Whether the first order in a task is to change something, and not to look at it. */
export function ordersChange(task: string): boolean {
  return ORDER.exec(task)?.[1] !== undefined;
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
