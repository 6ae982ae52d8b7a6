import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const SOURCE = join(import.meta.dir, "../src");
const FILES = [...new Bun.Glob("**/*.ts").scanSync(SOURCE)].map((name) => ({
  name: name.replaceAll("\\", "/"),
  text: readFileSync(join(SOURCE, name), "utf8"),
}));

test("no folder of the source imports in a circle", () => {
  const folderOf = (name) => name.split(/[\\/]/)[0];
  const imports = new Map();
  for (const { name, text } of FILES) {
    const targets = [...text.matchAll(/(?:from |import\()"(\.[^"]*\.ts)"/g)].map(([, path]) =>
      folderOf(relative(SOURCE, join(SOURCE, dirname(name), path))),
    );
    const own = folderOf(name);
    imports.set(own, [...(imports.get(own) ?? []), ...targets.filter((target) => target !== own)]);
  }
  expect(imports.get("hook")).toContain("delegation");
  for (let before = -1; before !== imports.size; ) {
    before = imports.size;
    for (const [folder, targets] of imports)
      if (!targets.some((target) => imports.has(target))) imports.delete(folder);
  }
  expect([...imports.keys()]).toEqual([]);
});

test("no code outside the hosts' folders names Claude Code's events, fields, tools or variables", () => {
  const names =
    /(?:Pre|Post)ToolUse|Subagent(?:Start|Stop|Handback)|UserPromptSubmit|SendMessage|hookSpecificOutput|\b(?:tool_(?:name|input|use_id|response)|agent_(?:id|type)|transcript_path|permission_mode|subagent_type)\b|CLAUDE_(?!CODE\b|FOLDERS)|"(?:Read|Write|Edit|Bash|Agent|Task)"/;
  const isHelp = (line) => /^\s*(?:examples|help):/.test(line);
  const naming = FILES.filter(({ text }) =>
    text.split("\n").some((line) => names.test(line) && !isHelp(line)),
  );
  expect(naming.map(({ name }) => name)).toContain("hosts/claude/payload.ts");
  expect(naming.map(({ name }) => name).filter((name) => !/^hosts\/[^/]+\//.test(name))).toEqual([]);
});
