// What OpenCode's permission rules keep from an agent. Of the rules that fit a request, the last one holds.

import { dirname, isAbsolute } from "node:path";
import { isInside } from "../../system/files.ts";
import { type Checked, list, read, shape, TEXT } from "../../system/shape.ts";

/** OpenCode 1 writes `permission`, `pattern` and `action`. OpenCode 2 writes `action`, `resource` and `effect`. */
const RULES = list(shape({ permission: TEXT, pattern: TEXT, action: TEXT, resource: TEXT, effect: TEXT }));

interface Rule {
  permission: string;
  pattern: string;
  isDenial: boolean;
}

export function readRules(rules: unknown): Rule[] {
  return read(RULES, rules).map(
    ({ permission, pattern, action, resource, effect }: Checked<typeof RULES>[number]) => ({
      permission: permission ?? action ?? "",
      pattern: pattern ?? resource ?? "",
      isDenial: (effect ?? action) === "deny",
    }),
  );
}

/** Whether an agent may open any file that it is given the path of, with `read` or with its version's shell. */
export function canReadFiles(rules: readonly Rule[]): boolean {
  const shell = rules.some(({ permission }) => permission === "shell") ? "shell" : "bash";
  return ["read", shell].some((permission) => !denials(rules, permission).includes("*"));
}

/**
 * Returns globs of the files that an agent may not read. No glob says "all that is outside the project", so under
 * such a rule this gives the folders of those files among `shown()` that lie outside it.
 */
export function deniedPaths(rules: readonly Rule[], root: string, shown: () => readonly string[]): string[] {
  const external = denials(rules, "external_directory");
  const isOutside = (path: string): boolean => isAbsolute(path) && !isInside(root, path);
  // A folder that holds the project cannot be denied whole.
  const outside = (external.includes("*") ? shown().filter(isOutside) : []).map((path) =>
    isInside(dirname(path), root) ? path : dirname(path),
  );
  // A rule on other folders says nothing of the project, even where its pattern takes that in.
  const folders = external.filter((pattern) => !fits(pattern, `${root}/*`));
  // The host's `*` crosses folders.
  return [...denials(rules, "read"), ...folders, ...outside].map((pattern) => pattern.replace(/\*+/g, "**"));
}

/** Returns the patterns that are denied, but not those that a later rule lifts whole. One that is lifted in part stays. */
function denials(rules: readonly Rule[], permission: string): string[] {
  const own = rules.filter((rule) => fits(rule.permission, permission));
  const isLifted = (pattern: string, index: number): boolean =>
    own.slice(index + 1).some((later) => !later.isDenial && fits(later.pattern, pattern));
  return own.flatMap(({ pattern, isDenial }, index) =>
    isDenial && !isLifted(pattern, index) ? pattern : [],
  );
}

/** Whether a pattern takes in a name, or all that another pattern does. */
function fits(pattern: string, name: string): boolean {
  const source = pattern.replace(/\*+|\?|[^*?]+/g, (part) =>
    part.startsWith("*") ? ".*" : part === "?" ? "[^*]" : RegExp.escape(part),
  );
  return new RegExp(`^${source}$`, "s").test(name);
}
