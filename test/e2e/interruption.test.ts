import { test } from "bun:test";
import { runInteractiveClient } from "../support/client/interactive.ts";
import { delegate, longReport } from "../support/client/replies.ts";
import { sandboxWithoutMod } from "../support/installed.ts";
import { expectKeptOut, TASK, timesSentBack } from "./story.ts";

test.skipIf(process.platform === "win32")(
  "when the user interrupts an agent that was sent back, the path comes with their next prompt",
  async () => {
    using sandbox = await sandboxWithoutMod();
    const neverAnswers = () => new Promise<undefined>(() => {});
    const script = { main: [delegate("worker", TASK)], worker: [longReport("W"), neverAnswers] };
    const options = { script, env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1" } };
    const isInterrupted = () =>
      Bun.spawnSync(["grep", "-rq", "interrupted by user", "projects"], { cwd: sandbox.config }).success;
    let step = 0;
    const { api } = await runInteractiveClient(sandbox, options, (api, type) => {
      if (step === 2) type("\r");
      else if (step === 0 ? timesSentBack(api, "worker") > 0 : isInterrupted())
        type(["\u001b", "Onward"][step++]);
      return api.seen("main").includes("Onward");
    });
    expectKeptOut(sandbox, api.seen("main"), "W");
  },
);
