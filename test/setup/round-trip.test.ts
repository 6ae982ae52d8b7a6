import { expect, test } from "bun:test";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { HOOK_TABLE } from "../../src/hosts/claude/setup/hook-table.ts";
import { findWorkspace } from "../../src/hosts/claude/workspace.ts";
import { addOwnHooks, removeOwnHooks } from "../../src/setup/edit-hook-file.ts";
import { readJsonFile } from "../../src/system/json-file.ts";
import { settingsBytes } from "./generated-settings.ts";
import { SetupBox } from "./support.ts";

const isOurs = (group) => group.hooks.some(({ command }) => command.includes("hook --event"));

/** Checks by `JSON.parse` that `after` is `before` plus one group per entry. */
function expectOnlyOursAdded(before: Buffer, after: Buffer) {
  const [old, next] = [before, after].map((bytes) =>
    JSON.parse(new TextDecoder(bytes[0] === 0xff ? "utf-16" : "utf-8").decode(bytes)),
  );
  const groups = Object.values<any[]>(next.hooks).flat();
  expect(groups.filter(isOurs)).toHaveLength(HOOK_TABLE.length);
  for (const event of Object.keys(next.hooks)) {
    expect(next.hooks[event].filter((group) => !isOurs(group))).toEqual(old.hooks?.[event] ?? []);
  }
  expect(Object.keys(next.hooks)).toEqual(expect.arrayContaining(Object.keys(old.hooks ?? {})));
  expect(JSON.stringify({ ...next, hooks: 0 })).toBe(JSON.stringify({ ...old, hooks: 0 }));
}

test("generated settings keep their content through the binary's install, and their bytes after its uninstall", async () => {
  const property = fc.asyncProperty(settingsBytes, async (original) => {
    using box = new SetupBox();
    box.write(box.settings.global, original);
    await box.ok("install --global");
    expectOnlyOursAdded(original, readFileSync(box.settings.global));
    await box.ok("uninstall --yes");
    expect(readFileSync(box.settings.global)).toEqual(original);
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
});

test("the round trip is exact for many more of them, also when the binary moved in between", async () => {
  using box = new SetupBox();
  const workspace = findWorkspace(box.env, box.project);
  const read = () => readJsonFile(box.settings.global, "json");
  const apply = (changes) => {
    for (const { path, after } of changes) after ? box.write(path, after) : rmSync(path, { force: true });
  };
  const property = fc.property(settingsBytes, (original) => {
    writeFileSync(box.settings.global, original);
    for (const binary of ["/old/subrief", "/n'ew/é"]) {
      apply(addOwnHooks(read(), { table: HOOK_TABLE, launcher: { binary }, replaced: [] }, workspace));
      expectOnlyOursAdded(original, readFileSync(box.settings.global));
    }
    apply(removeOwnHooks(read(), workspace));
    expect(readFileSync(box.settings.global)).toEqual(original);
  });
  await fc.assert(property, { seed: 2, numRuns: 100 });
});
