import * as fc from "fast-check";
import { HOOK_TABLE } from "../../src/hosts/claude/setup/hook-table.ts";

const EVENTS = [...new Set(HOOK_TABLE.map(({ event }) => event)), "Stop", "SessionStart"];
const LIST = { maxLength: 3 };

const text = fc.oneof(
  fc.string({ unit: "grapheme", maxLength: 8 }),
  fc.constantFrom("// no comment", '"},]', "subrief", "hooks"),
);
const hook = fc.record(
  { type: fc.constant("command"), command: text, timeout: fc.nat(99) },
  { requiredKeys: ["type", "command"] },
);
const group = fc.record(
  { matcher: fc.constantFrom("", "Bash", "^Read$"), hooks: fc.array(hook, LIST) },
  { requiredKeys: ["hooks"] },
);
const hooks = fc.dictionary(fc.constantFrom(...EVENTS), fc.array(group, LIST));
const others = fc.dictionary(
  text.filter((key) => key !== "hooks"),
  fc.jsonValue({ maxDepth: 2 }),
  { maxKeys: 3 },
);
const content = fc
  .tuple(others, fc.option(hooks, { nil: undefined }), others)
  .map(([before, hooks, after]) => ({ ...before, hooks, ...after }));

/** The bytes of a valid settings file, in any layout that a person or an editor could leave. */
export const settingsBytes = fc
  .record({
    content,
    indent: fc.constantFrom("", " ", "  ", "    ", "\t"),
    lineEnd: fc.constantFrom("\n", "\r\n"),
    // Put around the punctuation in turn.
    spaces: fc.oneof(
      fc.constant([""]),
      fc.array(fc.constantFrom("", "", " ", "\t", "\n", "\n\n  "), { minLength: 1 }),
    ),
    bom: fc.boolean(),
    wide: fc.boolean(),
  })
  .map(({ content, indent, lineEnd, spaces, bom, wide }) => {
    let turn = 0;
    const space = () => spaces[turn++ % spaces.length];
    const json = JSON.stringify(content, null, indent)
      .replace(/"(?:[^"\\]|\\.)*"|[{}[\],:]/g, (token) =>
        token[0] === '"' ? token : space() + token + space(),
      )
      .replaceAll("\n", lineEnd);
    return Buffer.from(bom ? `\uFEFF${json}` : json, bom && wide ? "utf16le" : "utf8");
  });
