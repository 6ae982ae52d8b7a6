import { describe, expect, test } from "bun:test";
import { runClient } from "../support/client/client.ts";
import { runInteractiveClient } from "../support/client/interactive.ts";
import { delegate } from "../support/client/replies.ts";
import { sandboxWithoutMod } from "../support/installed.ts";
import {
  expectKeptOut,
  expectSmoothRun,
  FACT,
  readFact,
  TASK,
  timesSentBack,
  wordySubagent,
} from "./story.ts";

function expectBothDirections(sandbox, api) {
  expect(api.seen("worker")).toContain(FACT);
  expect(api.seen("worker")).toContain("[subrief] Report budget");
  expect(api.seen("main")).toMatch(/context-filter: appended [1-9]/);
  expect(timesSentBack(api, "worker")).toBe(1);
  expectKeptOut(sandbox, api.seen("main"), "W");
  expectSmoothRun(sandbox, api);
  expect(sandbox.ledger("delivery")).toMatchObject([{ arrived: true }]);
  expect(sandbox.ledger("report").map((line) => line.fate)).toEqual(["sent-back", "second"]);
  expect(sandbox.ledger("arrival")).toMatchObject([{ firstTokens: 3000, deliveredTokens: 1 }]);
}

describe.each(["current", "previous"] as const)("under the %s client", (client) => {
  for (const mode of ["auto", "plan", "default", "acceptEdits"] as const) {
    test.each([
      ["foreground", false],
      ["background", true],
    ])(
      `in ${mode} mode a %s agent gets the fact, and its long report is kept out`,
      async (_, run_in_background) => {
        using sandbox = await sandboxWithoutMod();
        const main = [readFact(sandbox), delegate("worker", TASK, { run_in_background })];
        const { api } = await runClient(sandbox, {
          client,
          mode,
          script: { main, worker: wordySubagent("W") },
        });
        expectBothDirections(sandbox, api);
      },
    );
  }
});

test.each(["dontAsk", "bypassPermissions"] as const)(
  "%s mode accepts a brief in the prompt",
  async (mode) => {
    using sandbox = await sandboxWithoutMod();
    const script = { main: [readFact(sandbox), delegate("worker", TASK)], worker: wordySubagent("W") };
    // The client refuses to bypass permissions for root without this variable.
    const { api } = await runClient(sandbox, { mode, script, env: { IS_SANDBOX: "1" } });
    expectBothDirections(sandbox, api);
    expect(sandbox.ledger("brief")).toMatchObject([{ route: "prompt" }]);
  },
);

describe.skipIf(process.platform === "win32")("in the interactive client", () => {
  test.each(["auto", "default"] as const)("both directions work in %s mode", async (mode) => {
    using sandbox = await sandboxWithoutMod();
    const script = { main: [readFact(sandbox), delegate("worker", TASK)], worker: wordySubagent("W") };
    const { api, screen } = await runInteractiveClient(sandbox, { mode, script }, (api) =>
      api.seen("main").includes("Done"),
    );
    expectBothDirections(sandbox, api);
    expect(screen).not.toContain("SECURITY");
  });
});
