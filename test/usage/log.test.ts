import { expect, test } from "bun:test";
import { FACT, pathIn, Session, TASK } from "../hook/session.ts";
import { longReport, summarisedReport, summaryOf } from "../support/client/replies.ts";
import { json } from "./records.ts";

/** Plays one delegation by the mod's route, and returns its summary if it gets one. */
async function play(
  session: Session,
  name: string,
  { text = summarisedReport(name), prompt = TASK, description = name, ...fields }: any = {},
) {
  const common = { tool_use_id: `toolu_${name}`, ...fields };
  await session.hook("ModSpawn", { ...common, tool_input: { prompt, description } });
  return (await session.hook("ModReport", { ...common, agent_id: name, agent_type: "general-purpose", text }))
    .report;
}

const descriptions = async (session, ...flags) =>
  (await json(session, "log", ...flags)).delegations.map((one) => one.description);

test("log lists the newest conversation, and --since and --all widen that", async () => {
  using session = new Session();
  await play(session, "older", { session_id: "before" });
  await play(session, "first");
  await play(session, "second", { text: "Fine.", prompt: `${TASK} [no-context]` });
  session.env.CLAUDE_PROJECT_DIR = session.home;
  await play(session, "foreign", { session_id: "elsewhere" });
  session.env.CLAUDE_PROJECT_DIR = session.project;
  expect(await descriptions(session)).toEqual(["first", "second"]);
  expect(await descriptions(session, "--since", "1h")).toEqual(["older", "first", "second"]);
  expect(await descriptions(session, "--all")).toEqual(["older", "first", "second", "foreign"]);

  const { stdout } = await session.run(["log"]);
  expect(stdout).toMatch(/^first +\d\d:\d\d +first +general-purpose +\d+ +3,02\d +summary [\d,]+$/m);
  expect(stdout).toMatch(/^second .* - +2 +whole$/m);
  expect(stdout.split("\n").filter((line) => Bun.stringWidth(line) > 80)).toEqual([]);
});

test("a description is redacted, stays out of the ledger, and is listed with its saved report", async () => {
  using session = new Session();
  await play(session, "a1", { description: "Try DB_PASSWORD=hunter2-Xq81 on staging" });
  expect(await descriptions(session)).toEqual(["Try DB_PASSWORD=[REDACTED] on staging"]);
  expect(JSON.stringify(session.ledger())).not.toContain("staging");
  expect((await json(session, "reports")).reports).toMatchObject([
    { description: "Try DB_PASSWORD=[REDACTED] on staging" },
  ]);
  expect((await session.run(["reports", "--prune", "--older-than", "2999-01-01", "-y"])).stdout).toContain(
    "Deleted 1 report",
  );
});

test("a resumed agent and a message each get a line of their own, and a call still under way has one", async () => {
  using session = new Session();
  await play(session, "a1");
  const agent = { agent_id: "a1", agent_type: "general-purpose", tool_use_id: "toolu_a1" };
  const { notice } = await session.hook("ModReport", {
    ...agent,
    text: summarisedReport("NOTE", 8000),
    form: "message",
  });
  await session.hook("ModReport", { ...agent, text: "Again." });
  await session.hook("ModSpawn", { tool_use_id: "toolu_open", tool_input: { prompt: "[no-context] Wait." } });
  const { delegations } = await json(session, "log");
  expect(delegations.map((one) => one.reportTokens)).toEqual([3022, 2022, 2, null]);
  expect(notice).toContain(`subrief show ${delegations[1].id})`);
  expect((await session.run(["show", delegations[1].id])).stdout).toBe(summarisedReport("NOTE", 8000));
});

test("show --brief prints the brief, says when there was none, and refuses an unknown id", async () => {
  using session = new Session();
  await play(session, "briefed");
  await play(session, "bare", { prompt: `${TASK} [no-context]` });
  expect((await session.run(["show", "briefed", "--brief"])).stdout).toContain(FACT);
  expect(await session.run(["show", "last", "--brief"])).toEqual({
    code: 0,
    stdout: "",
    stderr: expect.stringContaining("got no brief"),
  });
  expect(await session.run(["show", "b", "--brief"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("several"),
  });
  expect(await session.run(["show", "zz", "--brief"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("log --all"),
  });
});

test("show --delivered prints what the parent got in a report's place, and says when that is not known", async () => {
  using session = new Session();
  const delivered = await play(session, "one");
  expect(delivered).toStartWith(summaryOf("one"));
  expect((await session.run(["show", "one", "--delivered"])).stdout).toBe(delivered);
  await session.stop(longReport("W"), { agent_id: "two" });
  expect(await session.run(["show", "two", "--delivered"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("did not see what the parent got"),
  });
  await session.stop("In short.", { agent_id: "two", stop_hook_active: true });
  expect((await session.run(["show", "two", "--delivered"])).stdout).toBe("In short.");
});

test("reports --grep searches the text and the descriptions, and gives the line", async () => {
  using session = new Session();
  await play(session, "one", {
    text: `Locks.\nThe Mutex (b) is held twice.\n${summarisedReport("A")}`,
    description: "Locks",
  });
  await play(session, "two", { description: "Sockets" });
  const found = async (text) => (await json(session, "reports", "--grep", text)).reports;
  const [{ id, match, path }, ...others] = await found("mutex (B)");
  expect([id, others]).toEqual(["one", []]);
  expect(session.read(path).split("\n")[match.line - 1]).toBe(match.text);
  expect(await found("sockets")).toMatchObject([{ id: "two" }]);
  expect((await session.run(["reports", "--grep", "absent"])).stdout).toContain('holds "absent"');
});

test("stats --session counts one conversation, and how many saved reports were read back", async () => {
  using session = new Session();
  await play(session, "older", { session_id: "before" });
  const file_path = pathIn(await play(session, "first"));
  await play(session, "second");
  const tool_response = { file: { content: "x".repeat(40_000) } };
  await session.hook("PostToolUse", {
    tool_name: "Read",
    tool_use_id: "r",
    tool_input: { file_path },
    tool_response,
  });
  const stats = await json(session, "stats", "--session");
  expect(stats).toMatchObject({
    session: "chat",
    reports: { summarised: 2 },
    savedReports: { count: 2, readBack: 1 },
  });
  expect(stats.accounts.parents.keptFree).toBeLessThan(0);
  expect((await session.run(["stats", "--session"])).stdout).toMatch(
    /took more of it[\s\S]*1 of 2 saved\s+reports/,
  );
  expect(await json(session, "stats", "--session", "bef")).toMatchObject({
    session: "before",
    reports: { count: 1 },
  });
  expect((await session.run(["stats", "--session", "nope"])).code).toBe(1);
});

test("after a compaction the parent gets the three newest paths and the index, and no word of a report or a description", async () => {
  using session = new Session();
  const compact = (source = "compact") => session.hook("SessionStart", { source });
  expect(await compact()).toBeUndefined();
  const paths = [];
  for (let n = 0; n < 5; n++)
    paths.unshift(
      pathIn(await play(session, `n${n}`, { description: "SECRET-PLAN", prompt: "[no-context] Go." })),
    );
  expect(await compact("startup")).toBeUndefined();
  const lines = (await compact()).additionalContext.split("\n");
  expect(lines.slice(1, -1)).toEqual(paths.slice(0, 3).map((path) => `${path} (3022 tokens)`));
  expect(lines[0]).toContain("subagents: 5.");
  const index = session.read(/\S+index\.md$/.exec(lines.at(-1))[0]);
  for (const path of paths) expect(index).toContain(`| general-purpose | SECRET-PLAN | ${path}\n`);
  expect(lines.join()).not.toMatch(/SECRET|VERDICT|SUMMARY/);
});

test("a delegation that outlives its conversation keeps its line, its description and its own budget", async () => {
  using session = new Session();
  const prompt = `${TASK} [report-budget: 1500]`;
  await session.hook("ModSpawn", { tool_use_id: "toolu_call", tool_input: { prompt, description: "Dig" } });
  const remembered = { tool_use_id: "toolu_call", description: "Dig", tasks: [prompt] };
  await session.hook("ModReport", {
    ...remembered,
    session_id: "next",
    agent_id: "a1",
    agent_type: "Explore",
    text: summarisedReport("W"),
  });
  expect(session.ledger("report")).toMatchObject([{ passTokens: 1500 }]);
  expect((await json(session, "log", "--all")).delegations).toMatchObject([
    { description: "Dig", delivered: "summary" },
  ]);
  expect((await json(session, "reports")).reports).toMatchObject([{ description: "Dig" }]);
});

test("two teammates whose names begin alike have ids of their own", async () => {
  using session = new Session();
  for (const name of ["areviewer-1-63ba0000aaaa1111", "areviewer-2-89650000bbbb2222"])
    await play(session, name);
  expect((await json(session, "log")).delegations.map(({ id }) => id)).toEqual(["aaaa1111", "bbbb2222"]);
});

test("show --brief does not claim that there was none for a subagent whose call is unknown", async () => {
  using session = new Session();
  await session.delegate();
  await session.stop("Fine.", { agent_id: "aann-45c2c11970c0cf31" });
  const { stderr } = await session.run(["show", "70c0cf31", "--brief"]);
  const [, callsId] = /may be that of: (\w+)/.exec(stderr);
  expect((await session.run(["show", callsId, "--brief"])).stdout).toContain("<subrief-context>");
});

test("show --brief takes a whole id that another id begins with", async () => {
  using session = new Session();
  await play(session, "scout2", { prompt: `${TASK} [no-context]` });
  await play(session, "scout");
  for (const id of ["scout", "last"])
    expect((await session.run(["show", id, "--brief"])).stdout).toContain("<subrief-context>");
});

test("an empty log points to other projects' delegations, or else to status", async () => {
  using session = new Session();
  expect((await session.run(["log"])).stdout).toContain("subrief status");
  session.env.CLAUDE_PROJECT_DIR = session.home;
  await play(session, "foreign");
  session.env.CLAUDE_PROJECT_DIR = session.project;
  expect((await session.run(["log"])).stdout).toContain("--all adds 1 delegation");
});
