import type { Chunk } from "./chunk.ts";

/** Commands that rewrite the files that they name. */
const REWRITES =
  /\b(?:sed|perl)\s+-\w*i|--(?:in-place|write|fix)\b|fmt\s+-w\b|(?:^|[\s;&|])(?:mv|rm|tee|patch)\s|\bgit\s+(?:checkout|restore|apply)\b/;
const REDIRECTED = /(?<![-=>\d])>>?\s*["']?([^\s"'|;&<>]{1,300})/g;
const FILE_NAME = /[\w@.-]{1,100}\.\w{1,8}\b/g;
const SEARCHED_CHARS = 4000;

export function fileName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

/** Whether a chunk shows a file's content, as opposed to a change to a part of it. */
export function showsFile({ path, toolKind, failed }: Chunk): boolean {
  return path !== undefined && !failed && toolKind !== "edit";
}

/** Sets `changedIn` on each chunk that shows a file which was changed later. */
export function markChangedFiles(chunks: readonly Chunk[]): void {
  const editOf = new Map<string, number>();
  // A command or another agent's task gives only a name, which may be that of a file elsewhere.
  const rewriteOf = new Map<string, number>();
  for (const chunk of chunks.toReversed()) {
    const { id, path, toolKind, failed } = chunk;
    if (path === undefined) {
      for (const name of namesRewritten(chunk)) rewriteOf.set(name, id);
      continue;
    }
    if (showsFile(chunk)) chunk.changedIn = editOf.get(path) ?? rewriteOf.get(fileName(path));
    if (!failed && (toolKind === "edit" || toolKind === "write")) editOf.set(path, id);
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

function namesRewritten({ toolKind, subject = "", text }: Chunk): string[] {
  if (toolKind === "agent") {
    const task = text.slice(0, SEARCHED_CHARS);
    return ordersChange(task) ? (task.match(FILE_NAME) ?? []) : [];
  }
  if (toolKind !== "shell" && toolKind !== "user-shell") return [];
  const command = subject.slice(0, SEARCHED_CHARS);
  const redirected = Array.from(command.matchAll(REDIRECTED), ([, target = ""]) => fileName(target));
  return REWRITES.test(command) ? [...redirected, ...(command.match(FILE_NAME) ?? [])] : redirected;
}
