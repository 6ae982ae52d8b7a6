import { expect, spyOn, test } from "bun:test";
import { toJsonl } from "../../../src/hosts/claude/demo.ts";
import { waitForCall } from "../../../src/hosts/claude/subagent.ts";
import { Sandbox } from "../../support/sandbox.ts";

test("the wait ends as soon as the call's own record is written, also in a file that was not there", () => {
  using sandbox = new Sandbox();
  const steps = [{ user: "Go." }, { tool: "Agent", input: {}, id: "toolu_call" }];
  let written = 0;
  using _sleep = spyOn(Bun, "sleepSync").mockImplementation(() => {
    sandbox.write("chat.jsonl", toJsonl(steps.slice(0, ++written)));
  });
  waitForCall(`${sandbox.project}/chat.jsonl`, "toolu_call");
  expect(written).toBe(2);
});

test("a record that never comes is waited for 300 ms at most", () => {
  using sandbox = new Sandbox();
  let now = 0;
  using _clock = spyOn(performance, "now").mockImplementation(() => now);
  using _sleep = spyOn(Bun, "sleepSync").mockImplementation((milliseconds) => {
    now += milliseconds;
  });
  waitForCall(sandbox.write("chat.jsonl", toJsonl([{ user: "Go." }])), "toolu_call");
  expect(now).toBeWithin(280, 301);
});
