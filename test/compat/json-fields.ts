/** Every field of a JSON value as a path, such as `.scopes[].state`, with the types found there: `null|string`. */
export function fieldsOf(root: unknown) {
  const types = new Map<string, Set<string>>();
  const visit = (value: any, path: string) => {
    const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
    types.set(path, (types.get(path) ?? new Set<string>()).add(type));
    if (type === "array") for (const item of value) visit(item, `${path}[]`);
    if (type === "object") for (const key of Object.keys(value)) visit(value[key], `${path}.${key}`);
  };
  visit(root, "");
  types.delete("");
  return Object.fromEntries([...types].map(([path, found]) => [path, [...found].sort().join("|")]));
}

/** The released fields that `output` lacks, or holds with another type. New fields and nulls are allowed. */
export function brokenFields(released: Record<string, string>, output: unknown) {
  const fields = fieldsOf(output);
  return Object.entries(released).flatMap(([path, before]) => {
    const now = fields[path];
    const isKnown = (type: string) =>
      type === "null" || before === "null" || before.split("|").includes(type);
    return now?.split("|").every(isKnown) ? [] : [`${path} was ${before} and is ${now ?? "gone"}`];
  });
}
