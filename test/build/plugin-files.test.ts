import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_ROOT } from "../../build/compile.ts";
import { pluginFiles } from "../../build/plugin-files.ts";
import { shimFiles } from "../../build/shims.ts";

test("the committed plugin and shims are current (if not, run: npm run plugin)", () => {
  const paths = [".claude-plugin/**", "plugin/**", "build/shims/**"].flatMap((pattern) => [
    ...new Bun.Glob(pattern).scanSync({ cwd: PROJECT_ROOT, dot: true }),
  ]);
  const committed = paths.map((path) => [
    path.replaceAll("\\", "/"),
    readFileSync(join(PROJECT_ROOT, path), "utf8"),
  ]);
  expect(Object.fromEntries(committed)).toEqual(Object.fromEntries([...pluginFiles(), ...shimFiles()]));
});
