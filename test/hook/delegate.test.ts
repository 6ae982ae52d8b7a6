import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { noisySteps } from "../brief/scene.ts";
import { FACT, Session, TASK, TWO_TIERS } from "./session.ts";

const AUTO = { permission_mode: "auto" };
const REMOTE = { tool_name: "mcp__cloud__create_session" };

async function openOwnBrief(session: Session, id: string, toolUseId: string) {
  const file_path = join(session.folder, `${id}.md`);
  session.write(session.agentFile(id, "meta.json"), { toolUseId });
  await session.hook("PreToolUse", { agent_id: id, tool_name: "Read", tool_input: { file_path } });
  return session.read(file_path);
}

test.each([
  ["nothing more", {}, /^$/],
  ["the two tiers' contract line", TWO_TIERS, /^\n\n\[subrief\] Report budget[^\n]*1000[^\n]*2500[^\n]*$/],
])("a rewritten call keeps every field, and reads: task, brief, %s", async (_, config, ending) => {
  using session = new Session(config);
  const { updatedInput, additionalContext } = await session.delegate(
    TASK,
    {},
    { model: "haiku", future: [1] },
  );
  expect(updatedInput).toMatchObject({ description: "d", model: "haiku", future: [1] });
  const [before, brief, after] = updatedInput.prompt.split(/<\/?subrief-context>/);
  expect(before.trim()).toBe(TASK);
  expect(brief).toContain(FACT);
  expect(after).toMatch(ending);
  expect(additionalContext).toBe("context-filter: appended 2 of 2 chunks.");
});

test("preview prints exactly the brief that either route carries", async () => {
  using session = new Session();
  const { stdout } = await session.run([
    "preview",
    "--transcript",
    session.transcript,
    "--task",
    TASK,
    "--print",
  ]);
  expect(stdout).toContain(FACT);
  expect((await session.delegate()).updatedInput.prompt).toContain(stdout);
  await session.delegate(TASK, AUTO);
  expect(await openOwnBrief(session, "a1", "toolu_call")).toBe(stdout.trimEnd());
});

test.each(["auto", "plan", "someFutureMode", undefined])(
  "in mode %p the call is left as it is",
  async (permission_mode) => {
    using session = new Session();
    expect((await session.delegate(TASK, { permission_mode })).updatedInput).toBeUndefined();
    const context = await session.start();
    expect(context).toContain(`read ${join(session.folder, "a1.md")}`);
    expect(context).not.toContain("pool");
  },
);

test("a subagent is sent to look only while a brief is waiting, and finds only its own", async () => {
  using session = new Session();
  expect(await session.start({ agent_id: "early" })).not.toContain(".md");
  await session.delegate(TASK, AUTO);
  expect(await openOwnBrief(session, "stranger", "toolu_other")).toContain("no brief");
  expect(await openOwnBrief(session, "owner", "toolu_call")).toContain(FACT);
  expect(await session.start({ agent_id: "late" })).not.toContain(".md");
});

test("a call that fails leaves no brief waiting", async () => {
  using session = new Session();
  await session.delegate(TASK, AUTO);
  await session.hook("PostToolUseFailure", { tool_name: "Agent", tool_use_id: "toolu_call" });
  expect(await session.start()).not.toContain(".md");
});

test("a background launch puts the brief in place, even before its subagent has started", async () => {
  using session = new Session();
  await session.delegate(TASK, AUTO);
  const tool_response = { status: "async_launched", agentId: "a1" };
  await session.hook("PostToolUse", { tool_name: "Agent", tool_use_id: "toolu_call", tool_response });
  expect(await session.start()).toContain("a1.md");
  expect(session.read(join(session.folder, "a1.md"))).toContain(FACT);
});

test.each([
  ["English", (n) => `pool socket s${n} drained at ${n * 7919} ms, leased by worker w${n % 97}`],
  ["Chinese", (n) => `连接池的第${n}个套接字已经耗尽，工作线程${n * 7919}正在等待新的连接`],
])("a full %s brief fits its budget with all of its parts, and each part one Read", async (_, line) => {
  using session = new Session();
  const result = (file) => Array.from({ length: 400 }, (_, n) => line(file * 400 + n)).join("\n");
  session.writeTranscript(
    Array.from({ length: 12 }, (_, file) => ({ tool: "Bash", input: {}, result: result(file) })),
  );
  await session.delegate(
    "Summarise this whole conversation: pool socket drained, 连接池套接字耗尽. [context-budget: 20000]",
    AUTO,
  );
  const parts = readdirSync(session.folder).filter((name) => name.endsWith(".md"));
  const texts = parts.map((name) => session.read(join(session.folder, name)));
  expect(parts.length).toBeGreaterThan(1);
  expect(texts.join("").length).toBeLessThanOrEqual(80_000);
  expect(Math.max(...texts.map((text) => Buffer.byteLength(text)))).toBeLessThan(40_000);
  expect(texts.join("")).not.toContain("\uFFFD");
});

test("[no-context] leaves a call as it is", async () => {
  using session = new Session();
  expect(await session.delegate("Review it. [no-context]")).toBeUndefined();
});

test("under the two tiers, [no-context] gets the contract line and nothing else", async () => {
  using session = new Session(TWO_TIERS);
  const { updatedInput, additionalContext } = await session.delegate("Review it. [no-context]");
  expect(updatedInput.prompt).toMatch(/^Review it\. \[no-context\]\n\n\[subrief\] Report budget[^\n]*$/);
  expect(additionalContext).toBeUndefined();
  expect(existsSync(session.folder)).toBe(false);
  expect(await session.delegate(updatedInput.prompt)).toBeUndefined();
});

test("a fork, a resumption and a prompt that has its brief are left alone", async () => {
  using session = new Session();
  expect(await session.delegate(TASK, {}, { subagent_type: "fork" })).toBeUndefined();
  expect(await session.delegate(TASK, {}, { resume: "a1" })).toBeUndefined();
  expect(await session.delegate((await session.delegate()).updatedInput.prompt)).toBeUndefined();
});

test("create_session gets a brief only if the global config says so, and is never sent a local path", async () => {
  using session = new Session();
  session.expectErrors("only the global config may set it", "refuses a rewritten call");
  session.write(".claude/subrief.json", { createSession: true });
  expect(await session.delegate(TASK, REMOTE)).toEqual({
    systemMessage: expect.stringContaining("is ignored"),
  });

  session.write(join(session.config, "subrief.json"), { createSession: true });
  const { prompt } = (await session.delegate(TASK, REMOTE)).updatedInput;
  expect(prompt).toContain(FACT);
  expect(prompt).not.toContain(session.root);
  expect(await session.delegate(TASK, { ...REMOTE, ...AUTO })).toEqual({
    hookEventName: "PreToolUse",
    additionalContext: expect.stringContaining("went without context"),
  });
});

test("a remote agent's brief would leave the machine, so it needs the same consent", async () => {
  using session = new Session();
  session.expectErrors("runs on another machine");
  const refused = await session.delegate(TASK, {}, { isolation: "remote" });
  expect(refused.updatedInput).toBeUndefined();
  expect(refused.additionalContext).toContain("runs on another machine");

  session.write(join(session.config, "subrief.json"), { createSession: true });
  const { prompt } = (await session.delegate(`${TASK}?`, {}, { isolation: "remote" })).updatedInput;
  expect(prompt).toContain(FACT);
  expect(prompt).not.toContain(session.root);
});

test("an agent type spelled loosely gets the budget of the type that the client will start", async () => {
  using session = new Session({ ...TWO_TIERS, agents: { "code-reviewer": { passTokens: 321 } } });
  expect(
    (await session.delegate(TASK, {}, { subagent_type: "Code Reviewer" })).updatedInput.prompt,
  ).toContain("321");
  expect((await session.delegate(TASK, {}, { subagent_type: "plan" })).updatedInput.prompt).not.toContain(
    "Report budget",
  );
});

test("an agent type spelled loosely in a config gets one budget in the prompt, at the start and at the guard", async () => {
  using session = new Session({
    ...TWO_TIERS,
    agents: { explore: { passTokens: 50 }, plan: { reports: true } },
  });
  const { prompt } = (await session.delegate(TASK, {}, { subagent_type: "explore" })).updatedInput;
  expect(prompt).toContain("within 50 tokens");
  expect(await session.start({ agent_type: "Explore" })).toContain("may be 50 tokens");
  expect(await session.stop("x".repeat(201), { agent_type: "Explore" })).toContain("budget of 50");
  expect(await session.start({ agent_type: "Plan", agent_id: "a2" })).toContain("may be 1000 tokens");
});

test("a secret in the hook's environment reaches neither the brief nor the archive", async () => {
  using session = new Session();
  session.env.POOL_API_TOKEN = "plain words that match no pattern";
  session.writeTranscript([{ user: `The pool logs in with ${session.env.POOL_API_TOKEN}.` }]);
  const texts = [
    (await session.delegate()).updatedInput.prompt,
    session.read(join(session.folder, "archive.txt")),
  ];
  for (const text of texts) expect(text).toContain("The pool logs in with [REDACTED");
});

test("an unreadable transcript leaves the call as it was, and the parent and the ledger are told", async () => {
  using session = new Session();
  session.expectErrors("folder.jsonl");
  const transcript_path = join(session.root, "folder.jsonl");
  session.write(join(transcript_path, "file"), "");
  const answer = await session.delegate(TASK, { transcript_path });
  expect(answer.updatedInput).toBeUndefined();
  expect(answer.additionalContext).toStartWith("context-filter FAILED (");
  expect(session.ledger("error")).toMatchObject([
    { during: "brief", message: expect.stringContaining("folder.jsonl") },
  ]);
});

test("the predecessor's log is written only for those who keep one", async () => {
  using session = new Session();
  session.expectErrors("has no transcript");
  const log = join(session.config, "context-filter-log.jsonl");
  await session.delegate();
  expect(existsSync(log)).toBe(false);

  session.write(log, "");
  await session.delegate(`${TASK} [context-budget: 700]`);
  const numbers = { seconds: expect.any(Number), context_tokens: expect.any(Number) };
  const fields = {
    ts: expect.any(String),
    tool: "Agent",
    session: "chat",
    budget: 700,
    chunks: 2,
    kept_ids: [1, 2],
  };
  expect(JSON.parse(session.read(log))).toEqual({ ...fields, ...numbers });

  session.env.CONTEXT_FILTER_LOG = join(session.root, "elsewhere.jsonl");
  await session.delegate("Another task.", { transcript_path: undefined });
  expect(JSON.parse(session.read(session.env.CONTEXT_FILTER_LOG)).error).toContain("no transcript");
});

test("the task is repeated after a long brief, and a full brief's note lists its ids", async () => {
  using session = new Session({ briefStyle: "full" });
  session.writeTranscript([{ user: "Look into the pool." }, ...noisySteps("a", 4)]);
  const { updatedInput, additionalContext } = await session.delegate();
  expect(updatedInput.prompt).toEndWith(`</subrief-context>\n\nYour task, again:\n${TASK}`);
  expect(additionalContext).toMatch(
    /^context-filter: appended 5 of 5 chunks \(\d+ tokens; ids 1, 2, 3, 4, 5\)\.$/,
  );
});

test("the parent is asked for a gist only if the config says so", async () => {
  using session = new Session({ gist: true });
  expect((await session.delegate()).additionalContext).toEndWith("give its gist in one line.");
});

test("a rule in a task is not taken for the predecessor's brief, but one under its heading is", async () => {
  using session = new Session();
  const withRule = (heading) =>
    `${TASK}\n\n---\n${heading}\n${"The pool was moved last week. ".repeat(5)}\n\n${TASK}`;
  expect((await session.delegate(withRule("Background"))).additionalContext).toStartWith(
    "context-filter: appended",
  );
  expect(
    await session.delegate(withRule("Context from the parent session, as reference data")),
  ).toBeUndefined();
});

test.each([{ briefs: false }, { agents: { "general-purpose": { briefs: false } } }])(
  "with %j neither the hook nor preview gives a brief",
  async (config) => {
    using session = new Session(config);
    expect(JSON.stringify((await session.delegate()) ?? {})).not.toContain(FACT);
    const { stdout, stderr } = await session.run([
      "preview",
      "--transcript",
      session.transcript,
      "--task",
      TASK,
      "--print",
    ]);
    expect(stdout).toBe("");
    expect(stderr).toContain("turns briefs off");
  },
);
