// The shortest run that shows whether subrief is at work, for the tests of the ways to install it.
import { expect } from "bun:test";
import { type ClientOptions, runClient } from "../support/client/client.ts";
import type { MockApi } from "../support/client/mock-api.ts";
import { delegate, openBrief, report, summarisedReport } from "../support/client/replies.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { expectSmoothRun, expectSummarised, FACT, readFact, TASK, timesSentBack } from "./story.ts";

export async function delegateOnce(box: Sandbox, options: ClientOptions = {}) {
  const script = {
    main: [readFact(box), delegate("worker", TASK)],
    worker: [openBrief, report(summarisedReport("POOL"))],
  };
  return (await runClient(box, { script, ...options })).api;
}

export function expectBothDirections(box: Sandbox, api: MockApi) {
  expect(api.seen("worker")).toContain(FACT);
  expect(timesSentBack(api, "worker")).toBe(0);
  expect(box.ledger("report")).toMatchObject([{ fate: "summarised" }]);
  expectSummarised(box, api, "POOL");
  expectSmoothRun(box, api);
}

export function expectNeitherDirection(api: MockApi) {
  expect(api.seen("worker")).not.toContain(FACT);
  expect(api.seen("worker")).not.toContain("[subrief] Report budget");
  expect(api.seen("main")).toContain("POOL-DETAIL");
}
