// What Codex demands of a hooks.json. One value that breaks this, in anyone's entry, makes it skip the whole file.

import type { Node } from "jsonc-parser";
import * as v from "valibot";
import type { SettingsFault } from "../../../setup/registrar.ts";
import type { JsonFile } from "../../../system/json-file.ts";
import { parse, propertiesNamed } from "../../../system/jsonc.ts";

/** What stands under any other name is passed over. */
const EVENTS = [
  "PreToolUse",
  "PermissionRequest",
  "PostToolUse",
  "PreCompact",
  "PostCompact",
  "PreModelRequest",
  "SessionStart",
  "SessionEnd",
  "UserPromptSubmit",
  "SubagentStart",
  "SubagentStop",
  "Stop",
  "Interrupt",
];

const STRING = v.pipe(
  v.string(),
  v.check((text) => text.isWellFormed()),
);
const COUNT = v.nullish(v.pipe(v.bigint(), v.maxValue(2n ** 63n - 1n)));
const COMMON = {
  timeout: COUNT,
  additionalContextLimit: COUNT,
  statusMessage: v.nullish(STRING),
  onFailure: v.nullish(v.picklist(["continue", "block"])),
};
/** A value that TOML can hold, which rules out null. */
const TOML_VALUE: v.GenericSchema = v.lazy(() =>
  v.union([STRING, v.number(), v.bigint(), v.boolean(), v.record(v.string(), TOML_VALUE)]),
);
const HANDLER = v.variant("type", [
  v.object({
    ...COMMON,
    type: v.literal("command"),
    command: STRING,
    commandWindows: v.nullish(STRING),
    command_windows: v.nullish(STRING),
    async: v.optional(v.boolean()),
  }),
  v.object({
    ...COMMON,
    type: v.literal("mcp_tool"),
    server: STRING,
    tool: STRING,
    input: v.optional(v.record(v.string(), TOML_VALUE)),
  }),
  v.object({ type: v.picklist(["prompt", "agent"]) }),
]);
const GROUPS = v.array(v.object({ matcher: v.nullish(STRING), hooks: v.optional(v.array(HANDLER)) }));
const FILE = v.strictObject({
  description: v.nullish(STRING),
  hooks: v.optional(v.object(v.entriesFromList(EVENTS, v.optional(GROUPS)))),
});

/** Stands for the value of a key that is given twice. No field's schema accepts it. */
const REPEATED = Symbol();

/** Says why Codex would skip every hook in a file. */
export function findFault({ fault, bytes, text }: JsonFile): SettingsFault | undefined {
  if (fault) return { clause: fault };
  if (bytes && !bytes.equals(Buffer.from(text)))
    return { clause: "it is not plain UTF-8 without a byte order mark" };
  const root = parse(text);
  const [issue] = (root && v.safeParse(FILE, asWritten(root, text)).issues) ?? [];
  if (issue === undefined) return undefined;
  const place = JSON.stringify(v.getDotPath(issue));
  if (issue.type === "strict_object") return { clause: `it has the unknown key ${place}` };
  if (issue.input === undefined) return { clause: `it lacks ${place}` };
  if (issue.input === REPEATED) return { clause: `it has ${place} twice` };
  const hint = issue.expected === "bigint" ? " (write a whole number, in digits alone)" : "";
  return { clause: `it has a value that Codex refuses at ${place}${hint}` };
}

/** Returns a node's value with what `JSON.parse` hides: a repeated key, and whether a number is digits alone, as a bigint. */
function asWritten(node: Node, text: string): unknown {
  const { type, value, offset, length, children = [] } = node;
  if (type === "array") return children.map((item) => asWritten(item, text));
  if (type === "object") {
    const entries = children.map(({ children: [key, item] = [] }) => [
      key?.value,
      propertiesNamed(node, key?.value).length > 1 ? REPEATED : item && asWritten(item, text),
    ]);
    return Object.fromEntries(entries);
  }
  const source = text.slice(offset, offset + length);
  return /^\d+$/.test(source) ? BigInt(source) : value;
}
