import { expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import * as fc from "fast-check";
import { HOOK_TABLE } from "../../src/hosts/claude/setup/hook-table.ts";
import { findWorkspace } from "../../src/hosts/claude/workspace.ts";
import { addOwnHooks, removeOwnHooks } from "../../src/setup/edit-hook-file.ts";
import { readJsonFile } from "../../src/system/json-file.ts";
import { settingsBytes } from "../setup/generated-settings.ts";
import { SetupBox } from "../setup/support.ts";
import { damaged, fuzzRuns } from "./damage.ts";

const PIECES = [
  ",",
  "{",
  "}",
  "[",
  "]",
  '"',
  "//",
  "/**/",
  "\r",
  "\u2028",
  "\u00a0",
  '"hooks":{},',
  '"hooks":[],',
  "null",
];

const parse = (bytes) => JSON.parse(new TextDecoder(bytes[0] === 0xff ? "utf-16" : "utf-8").decode(bytes));

test("a damaged settings file is refused by name, or takes the hooks and later gets its bytes back", async () => {
  using box = new SetupBox();
  const path = box.settings.global;
  const workspace = findWorkspace(box.env, box.project);
  const apply = (changes) => {
    for (const { path, after } of changes) after ? box.write(path, after) : rmSync(path, { force: true });
  };
  const outcomes = new Set();
  const property = fc.property(damaged(settingsBytes, PIECES), (original) => {
    box.write(path, original);
    const file = readJsonFile(path, "json");
    if (file.fault) {
      outcomes.add("unreadable");
      expect(file.fault).toMatch(/at line \d+, column \d+|not valid UTF-8/);
      return;
    }
    try {
      apply(
        addOwnHooks(
          file,
          { table: HOOK_TABLE, launcher: { binary: "/bin/subrief" }, replaced: [] },
          workspace,
        ),
      );
    } catch (error) {
      expect(error.message).toContain(path);
      return;
    }
    outcomes.add("edited");
    expect(JSON.stringify(parse(readFileSync(path)).hooks.SubagentStop)).toContain("/bin/subrief");
    apply(removeOwnHooks(readJsonFile(path, "json"), workspace));
    expect(readFileSync(path)).toEqual(original);
  });
  await fc.assert(property, fuzzRuns(150));
  expect(outcomes.size).toBe(2);
});
