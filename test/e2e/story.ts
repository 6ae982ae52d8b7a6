// The story that most real-client tests tell: a parent reads a fact, delegates, and gets a report back.
import { expect } from "bun:test";
import type { MockApi } from "../support/client/mock-api.ts";
import {
  call,
  longReport,
  openBrief,
  report,
  summarisedReport,
  summaryOf,
} from "../support/client/replies.ts";
import { savedReports } from "../support/installed.ts";
import type { Sandbox } from "../support/sandbox.ts";

export const FACT = "the connection pool is capped at 4817 sockets";
export const TASK = "Find out why the connection pool runs dry.";
export const GROUNDS = [
  ["foreground", false],
  ["background", true],
] as const;
export const NO_BACKGROUND = { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1" };

/** Writes a file that holds `fact`, and returns the call that reads it. */
export function readFact(sandbox: Sandbox, fact = FACT, name = "notes.txt") {
  return call("Read", { file_path: sandbox.write(name, `Notes: ${fact}.\n`) });
}

/** A subagent that opens its brief, reports at length, and says only "Done" when that is sent back. */
export function wordySubagent(tag: string) {
  return [openBrief, report(longReport(tag)), report("Done")];
}

/** The saved copy of a report, which must be the only one and exact. */
export function savedCopy(sandbox: Sandbox, tag: string, text = longReport(tag)) {
  const copies = savedReports(sandbox).filter((path) => sandbox.read(path) === text);
  expect(copies).toHaveLength(1);
  return copies[0];
}

export function expectKeptOut(sandbox: Sandbox, parentSaw: string, tag: string) {
  expect(parentSaw).not.toContain(`${tag}-DETAIL`);
  expect(parentSaw).toContain(savedCopy(sandbox, tag));
}

export function timesSentBack(api: MockApi, role: string) {
  return api.turns.filter((turn) => turn.role === role && turn.latest.includes("from the report guard"))
    .length;
}

/** No tool call failed, no warning was raised, and the hook swallowed no error. */
export function expectSmoothRun(sandbox: Sandbox, api: MockApi) {
  const messages = api.turns.findLast((turn) => turn.role === "main")?.body.messages;
  const blocks = messages.flatMap((message) => (Array.isArray(message.content) ? message.content : []));
  expect(blocks.filter((block) => block.is_error)).toEqual([]);
  expect(api.seen("main")).not.toMatch(/SECURITY WARNING|UNREVIEWED/);
  expect(sandbox.ledger("error")).toEqual([]);
}

export function defineAgent(sandbox, name: string, fields: string) {
  sandbox.write(
    `.claude/agents/${name}.md`,
    `---\nname: ${name}\ndescription: Looks.\n${fields}\n---\nLook.\n`,
  );
  return { subagent_type: name };
}

/** The report is on disk whole, and `parent` got its summary and path but at no request any more of it. */
export function expectSummarised(sandbox: Sandbox, api: MockApi, tag: string, parent = "main") {
  expect(api.seen(parent)).toContain(summaryOf(tag));
  expect(api.seen(parent)).toContain(`saved in full at ${savedCopy(sandbox, tag, summarisedReport(tag))}`);
  expect(api.turns.filter(({ role, text }) => role === parent && text.includes(`${tag}-VERDICT`))).toEqual(
    [],
  );
}

/** The report is on disk whole, and `parent` got its verdict and path but at no request the whole of it. */
export function expectDigested(sandbox: Sandbox, api: MockApi, tag: string, parent = "main") {
  expect(api.seen(parent)).toContain(`${tag}-VERDICT`);
  expect(api.seen(parent)).toContain(`saved in full at ${savedCopy(sandbox, tag)}`);
  expect(
    api.turns.filter(({ role, text }) => role === parent && text.includes(`${tag}-DETAIL`)),
  ).toHaveLength(0);
}

/** Waits until the client has written `text` to a transcript. It writes on a timer, which only a mock can outrun. */
export async function untilWritten(sandbox: Sandbox, text: string) {
  await until(() => Bun.spawnSync(["grep", "-rqF", text, "projects"], { cwd: sandbox.config }).success);
}

export async function until(holds: () => boolean) {
  for (let tries = 0; tries < 1000 && !holds(); tries++) await Bun.sleep(20);
  expect(holds()).toBe(true);
}

export function requestsOf(api: MockApi, role: string) {
  return api.turns.filter((turn) => turn.role === role).length;
}
