// What happens under the real client when the mod or the executable cannot do its part.
import { expect, test } from "bun:test";
import { chmodSync, copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { runClient } from "../support/client/client.ts";
import { runInteractiveClient } from "../support/client/interactive.ts";
import { delegate, longReport, summarisedReport } from "../support/client/replies.ts";
import { installedSandbox, sandboxWithoutMod } from "../support/installed.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import {
  expectKeptOut,
  expectSmoothRun,
  FACT,
  readFact,
  TASK,
  timesSentBack,
  wordySubagent,
} from "./story.ts";

const TOLD = /subrief\s*doctor/;

/** Delegates once in a terminal, where the mod's lines show, and waits for the report. */
function watchDelegation(box: Sandbox) {
  const script = { main: [delegate("worker", TASK)], worker: [summarisedReport("W")] };
  return runInteractiveClient(
    box,
    { script },
    (api, _, screen) =>
      /Nothing\s*more[\s\S]*Nothing\s*more/.test(screen()) && api.seen("main").includes("W-SUMMARY"),
  );
}

test.each([
  ["an older client", installedSandbox, "previous"],
  ["a client with the mod switched off", sandboxWithoutMod, "current"],
] as const)("%s falls back to the command hooks", async (_, install, client) => {
  using box = await install();
  const script = { main: [readFact(box), delegate("worker", TASK)], worker: wordySubagent("W") };
  const { api, stderr } = await runClient(box, { script, client, mode: "auto" });
  expect(api.seen("worker")).toContain(FACT);
  expect(timesSentBack(api, "worker")).toBe(1);
  expectKeptOut(box, api.seen("main"), "W");
  expectSmoothRun(box, api);
  expect(stderr).not.toContain("subrief");
  expect((await box.run(["status"])).stdout).toContain("through the command hooks");
});

test.each([
  ["is missing", undefined],
  ["crashes", "kill -SEGV $$"],
  ["crashes on the report", '[ "$3" = ModReport ] && exit 70'],
  ["prints nonsense on the report", '[ "$3" = ModReport ] && echo "{" && exit 0'],
  ["hangs on the report", '[ "$3" = ModReport ] && exec sleep 60'],
])("if the executable %s, the report arrives whole and the person is told", async (_, fault) => {
  using box = new Sandbox();
  const binary = box.write(join(box.root, "bin", "subrief"), "");
  copyFileSync(BINARY, binary);
  chmodSync(binary, 0o755);
  await box.spawn([binary, "install", "--global", "--yes"]);
  rmSync(binary);
  if (fault) chmodSync(box.write(binary, `#!/bin/sh\n${fault}\nexec '${BINARY}' "$@"\n`), 0o755);
  const { api, screen } = await watchDelegation(box);
  expect(api.seen("main")).toContain(longReport("W"));
  expect(screen).toMatch(TOLD);
  expect(api.seen("main")).not.toContain("subrief doctor");
});

test("a project's committed mod holds no path of this machine, and is silent without the executable", async () => {
  using box = new Sandbox();
  await box.run(["install", "--project", "--yes"]);
  const module = box.read(".claude/skills/subrief/hooks/register.js");
  for (const path of [box.root, BINARY]) expect(module).not.toContain(path);
  expect((await watchDelegation(box)).api.seen("main")).toContain("This is the agent's summary");

  rmSync(join(box.config, "subrief"), { recursive: true });
  const { api, screen } = await watchDelegation(box);
  expect(api.seen("main")).toContain(longReport("W"));
  expect(screen).not.toMatch(TOLD);
});

test("when the mod is switched off in the middle of a run, the command hooks take the report", async () => {
  using box = await installedSandbox();
  const reloaded = Promise.withResolvers();
  const worker = [() => reloaded.promise.then(() => longReport("W")), "Done"];
  let hasTyped = false;
  const script = { main: [delegate("worker", TASK)], worker };
  const { api } = await runInteractiveClient(box, { script }, (api, type, screen) => {
    if (!hasTyped && api.seen("worker") && /Nothing\s*more/.test(screen())) {
      hasTyped = true;
      const path = join(box.config, "settings.json");
      box.write(path, { ...JSON.parse(box.read(path)), enabledPlugins: { "subrief@skills-dir": false } });
      setTimeout(() => type("/reload-plugins"), 1500);
      setTimeout(() => type("\r"), 2200);
    }
    if (/Reloaded/.test(screen())) setTimeout(reloaded.resolve, 500);
    return /W-VERDICT|full-report/.test(api.seen("main"));
  });
  expectKeptOut(box, api.seen("main"), "W");
});
