// How the keys under `agents` are compared with each other and with an agent's type.

/** Compares two agent types loosely, since a host starts `code-reviewer` for a call that asks for `Code Reviewer`. */
export function sameAgentType(a: string, b: string): boolean {
  return bareAgentType(a) === bareAgentType(b);
}

/** Returns the form that all spellings of a type share. A glob keeps its dashes, so that `*-reviewer` misses `previewer`. */
export function bareAgentType(type: string): string {
  return isGlob(type) ? dashed(type) : type.toLowerCase().replace(/[\s_-]/g, "");
}

/**
 * Lists the keys that apply to an agent type, weakest first: globs from the widest to the narrowest, then its name
 * without the plugin that brings it, then its full name.
 */
export function keysFor(agentType: string, keys: readonly string[]): string[] {
  const fixedLength = (glob: string): number => glob.replace(/[*?]/g, "").length;
  const names = [...new Set([agentType.replace(/^.*:/, ""), agentType])];
  const globs = keys.filter(
    (key) => isGlob(key) && !sameAgentType(key, agentType) && names.some((name) => matches(key, name)),
  );
  return [
    ...globs.sort((one, other) => fixedLength(one) - fixedLength(other)),
    ...names.flatMap((name) => keys.filter((key) => sameAgentType(key, name))),
  ];
}

function isGlob(key: string): boolean {
  return /[*?]/.test(key);
}

/** Whether a glob covers a type. Only `*` and `?` are special, and a capital inside a word may stand for a dash. */
function matches(glob: string, agentType: string): boolean {
  const pattern = new Bun.Glob(dashed(glob).replace(/[\\[\]{}!]/g, "\\$&"));
  const parted = agentType.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, "-");
  return pattern.match(dashed(agentType)) || pattern.match(dashed(parted));
}

function dashed(type: string): string {
  return type.toLowerCase().replace(/[\s_/-]+/g, "-");
}
