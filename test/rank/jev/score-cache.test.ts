import { expect, test } from "bun:test";
import { readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { cachePath, readScores, writeScores } from "../../../src/rank/jev/judge.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { FACT, Scene, TASK } from "./scene.ts";

const folderOf = ({ sandbox }: Scene) => join(sandbox.config, "subrief", "jev-scores");

test.each(["direct", "cloudflare"] as const)(
  "on the %s route the hook sends what preview showed although the answers drift",
  async (mode) => {
    let asked = 0;
    using scene = await Scene.start({ mode, score: () => 0.5 + (((asked++ * 5) % 7) - 3) / 100 });
    const preview = await scene.preview();
    const calls = scene.double.requests.length;

    const { prompt, entry } = await scene.delegate();

    expect(calls).toBe(2);
    expect(preview.stdout).toContain("step");
    expect(prompt).toContain(preview.stdout.trim());
    expect(entry).toMatchObject({ ranker: "jev", remote: { calls: 0 } });
    expect(scene.double.requests).toHaveLength(calls);
  },
);

test("only what is new is asked about when the conversation grows, and everything for another task", async () => {
  using scene = await Scene.start({ config: { jevMode: "flat" } });
  await scene.delegate();
  scene.add(["One more invoice."]);
  await scene.delegate();
  expect(scene.double.items("c")).toHaveLength(61);
  await scene.delegate("Review the tests.");
  expect(scene.double.items("c")).toHaveLength(122);
});

test("the cache is private and versioned, and holds only digests and numbers", async () => {
  using scene = await Scene.start();
  await scene.delegate();
  const [path, ...others] = readdirSync(folderOf(scene)).map((name) => join(folderOf(scene), name));
  expect(others).toEqual([]);
  expect(scene.sandbox.read(path)).toMatch(/^\{"v":1,"scores":\{("[\da-f]{20}":[\d.]+,?)+\}\}$/);
  if (process.platform !== "win32") expect(statSync(path).mode & 0o777).toBe(0o600);
});

test("a cache that cannot be written costs nothing but the reuse", async () => {
  using scene = await Scene.start();
  scene.sandbox.write(folderOf(scene), "a file in the folder's place");
  expect((await scene.delegate(TASK)).prompt).toContain(FACT);
});

test.each([
  '{"v":1,"scores":{"a":0.',
  '{"v":2,"scores":{"a":0.5}}',
  '{"v":1,"scores":{"a":7,"b":"1"}}',
  "null",
])("the damaged or foreign file %s counts as empty", (content) => {
  using sandbox = new Sandbox();
  expect(readScores(sandbox.write("scores.json", content)).size).toBe(0);
});

test("the cache keeps at most 100 tasks of 10,000 scores, for a week", () => {
  using sandbox = new Sandbox();
  const pathOf = (task: number) => cachePath(sandbox.root, [`${task}`]);
  const daysAgo = (days: number) => Date.now() / 1000 - days * 86_400;
  for (let task = 0; task < 105; task++) {
    writeScores(pathOf(task), new Map([["a", 0.5]]));
    utimesSync(pathOf(task), 0, daysAgo(1 - task / 1000));
  }
  writeScores(pathOf(104), new Map(Array.from({ length: 10_050 }, (_, at) => [`k${at}`, 1])));
  utimesSync(pathOf(103), 0, daysAgo(8));

  expect(readdirSync(join(sandbox.root, "jev-scores"))).toHaveLength(100);
  expect([4, 5, 103, 104].map((task) => readScores(pathOf(task)).size)).toEqual([0, 1, 0, 10_000]);
});
