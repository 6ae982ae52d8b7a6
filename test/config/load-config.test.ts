import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathIn, Session } from "../hook/session.ts";
import { longReport } from "../support/client/replies.ts";

/** The budget that a new subagent is told, and the second tier in force for it. Undefined if it is told no budget. */
async function thresholds(session: Session, agent_type = "general-purpose") {
  const contract = await session.start({ agent_id: crypto.randomUUID(), agent_type });
  const { stdout } = await session.run(["config", "get", "fileTokens", "--agent", agent_type]);
  return contract && [Number(/(\d+) tokens/.exec(contract)?.[1]), Number(stdout)];
}

test("with no config subrief is off, and writes nothing", async () => {
  using session = new Session(null);
  expect([await session.start(), await session.stop(longReport("W")), await session.delegate()]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(existsSync(join(session.config, "subrief"))).toBe(false);
});

test("SUBRIEF=0 turns everything off", async () => {
  using session = new Session();
  session.env.SUBRIEF = "0";
  expect([await session.start(), await session.stop(longReport("W")), await session.delegate()]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(existsSync(join(session.config, "subrief"))).toBe(false);
});

test("the plugin turns subrief on, unless a config disables it", async () => {
  using session = new Session(null);
  session.flags = ["--plugin"];
  expect(await thresholds(session)).toEqual([1000, 2500]);
  session.write(".claude/subrief.json", { enabled: false });
  expect(await thresholds(session)).toBeUndefined();
});

test("the project's config applies over the global one key by key, and both over a variable", async () => {
  using session = new Session({
    passTokens: 300,
    fileTokens: 900,
    agents: { Explore: { passTokens: 100, fileTokens: 200 } },
  });
  session.env.AGENT_RETURN_PASS = "77";
  session.write(
    ".claude/subrief.json",
    '\uFEFF{\n  // ours\n  "passTokens": 400,\n  "agents": { "Explore": { "fileTokens": 250, }, },\n}',
  );
  expect(await thresholds(session)).toEqual([400, 900]);
  expect(await thresholds(session, "Explore")).toEqual([100, 250]);
});

test("each direction has a switch, also per agent type, and Plan's exemption can be lifted", async () => {
  using session = new Session({
    briefs: false,
    agents: { Plan: { reports: true, briefs: true }, Explore: { enabled: false } },
  });
  expect(await session.delegate()).toBeUndefined();
  expect(await thresholds(session)).toEqual([1000, 2500]);
  expect(await thresholds(session, "Explore")).toBeUndefined();
  expect(await thresholds(session, "Plan")).toEqual([1000, 2500]);
  expect(await session.delegate("The pool?", {}, { subagent_type: "Plan" })).toHaveProperty("updatedInput");
});

test.each([1.7, "12abc", 0, -5, "", null])(
  "the bad threshold %p falls back, and is recorded once",
  async (passTokens) => {
    using session = new Session({ passTokens });
    session.expectErrors("must be a whole number");
    session.env.AGENT_RETURN_PASS = "750";
    session.env.AGENT_RETURN_FILE = String(passTokens);
    expect([await thresholds(session), await thresholds(session)]).toEqual([
      [750, 2500],
      [750, 2500],
    ]);
    expect(
      session.ledger("error").filter(({ message }) => /subrief\.json: "passTokens"/.test(message)),
    ).toHaveLength(1);
  },
);

test("an inverted pair loses the middle tier and nothing else", async () => {
  using session = new Session({ passTokens: 100, fileTokens: 20, overflow: "send-back" });
  expect(await session.stop("x".repeat(400))).toBeUndefined();
  expect(await session.stop("x".repeat(401))).toContain("only the verdict");
});

test("the predecessor's variables set the budget and the fewest chunks", async () => {
  using session = new Session();
  Object.assign(session.env, { CONTEXT_FILTER_BUDGET: "640", CONTEXT_FILTER_MIN_CHUNKS: "3" });
  expect((await session.delegate()).additionalContext).toStartWith("context-filter: appended 0 of 2");
  expect(session.ledger("brief")).toMatchObject([{ budget: 640 }]);
});

test("agent-return.json applies where no subrief.json does, for reports only", async () => {
  using session = new Session(null);
  session.write(join(session.config, "agent-return.json"), {
    enabled: true,
    passTokens: 111,
    reportDir: "~/kept",
    other: 1,
  });
  expect(await thresholds(session)).toEqual([111, 2500]);
  expect(await session.delegate()).toBeUndefined();
  expect(pathIn(await session.stop(longReport("W")))).toStartWith(join(session.home, "kept"));
  expect(session.ledger("error")).toEqual([]);

  session.write(".claude/subrief.json", {});
  expect(await thresholds(session)).toEqual([1000, 2500]);
});

test("the nearest agent-return.json that is an object decides alone, and only `enabled: true` turns it on", async () => {
  using session = new Session(null);
  session.expectErrors("is not a JSON object");
  session.write(join(session.config, "agent-return.json"), {
    enabled: true,
    passTokens: 111,
    fileTokens: 222,
  });
  session.env.CLAUDE_PROJECT_DIR = join(session.project, "deep", "er");
  session.write("deep/er/.claude/agent-return.json", []);
  session.write(".claude/agent-return.json", { enabled: true, passTokens: 333 });
  expect(await thresholds(session)).toEqual([333, 2500]);
  session.write(".claude/agent-return.json", { enabled: "yes" });
  expect(await thresholds(session)).toBeUndefined();
});

test.each([
  [15, [333, 2500]],
  [16, undefined],
])("an agent-return.json %d folders above the project gives %p", async (depth, expected) => {
  using session = new Session(null);
  session.write(".claude/agent-return.json", { enabled: true, passTokens: 333 });
  session.env.CLAUDE_PROJECT_DIR = join(session.write(`${"d/".repeat(depth)}file`, ""), "..");
  expect(await thresholds(session)).toEqual(expected);
});

test("without CLAUDE_PROJECT_DIR the project is the nearest folder that holds .git or .claude", async () => {
  using session = new Session();
  delete session.env.CLAUDE_PROJECT_DIR;
  session.write(".git/HEAD", "");
  session.write(".claude/subrief.json", { reportDir: "kept" });
  const cwd = join(session.write("src/deep/file", ""), "..");
  expect(pathIn(await session.stop(longReport("W"), { cwd }))).toStartWith(join(session.project, "kept"));
});
