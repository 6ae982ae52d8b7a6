// The limits of Claude Code's agents, and the project's saved reports, through the built executable.
import { describe, expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { deniedPathsIn, denyRulesOf } from "../../src/hosts/claude/limits.ts";
import { FACT, pathIn, Session, TASK } from "../hook/session.ts";

const HIDDEN = "HIDDEN_ANNA has the gold plan";
const DEPENDENT = "Import the customers as we discussed.";
const DENY = { permissions: { deny: ["Read(./private/**)"] } };

function withPrivateFile(config: object = {}) {
  const session = new Session(config);
  const input = { file_path: join(session.project, "private", "customers.csv") };
  session.writeTranscript([{ user: "Import the customers." }, { tool: "Read", input, result: HIDDEN }]);
  return session;
}

function define(session: Session, fields: string) {
  session.write(".claude/agents/own.md", `---\nname: own\ndescription: Works\n${fields}\n---\nWork.\n`);
}

async function promptFor(session: Session, task: string, subagent_type = "general-purpose") {
  return (await session.delegate(task, {}, { subagent_type }))?.updatedInput?.prompt ?? "";
}

async function previewFor(session: Session, task: string, ...flags: string[]) {
  return session.run(["preview", "--transcript", session.transcript, "--task", task, "--print", ...flags]);
}

test.skipIf(process.platform === "win32").each([
  ["Read(./private/**)", ["/work/app/private/**"]],
  ["Read(/private/)", ["/work/private", "/work/app/private"]],
  ["Read(//etc/keys)", ["/etc/keys"]],
  ["Read(~/.ssh/*)", ["~/.ssh/*"]],
  ["Read(./.env)", [".env"]],
  ["Read(../other/key[0-9])", ["/work/other/key?"]],
  ["Read(pages/\\[id\\].ts)", ["pages/[id].ts"]],
  ["Read", ["/**"]],
  ["Edit(./private/**)", []],
])("the rule %s denies %j", (rule, paths) => {
  const file = {
    path: "/work/.claude/settings.local.json",
    rules: denyRulesOf({ permissions: { deny: [rule, 7] } }),
  };
  expect(deniedPathsIn(file, { globalDir: "/home/me/.claude", start: "/work/app" })).toEqual(paths);
});

test.each([
  "home/.claude/settings.json",
  "home/.claude/remote-settings.json",
  "home/project/.claude/settings.json",
  "home/project/.claude/settings.local.json",
  "managed/managed-settings.json",
  "managed/managed-settings.d/10-private.json",
])("a deny rule in %s holds for the hook and for preview, and no config lifts it", async (path) => {
  using session = withPrivateFile({ agents: { "general-purpose": { briefs: true } } });
  expect((await previewFor(session, DEPENDENT)).stdout).toContain(HIDDEN);
  session.write(join(session.root, path), DENY);
  for (const brief of [await promptFor(session, DEPENDENT), (await previewFor(session, DEPENDENT)).stdout]) {
    expect(brief).toContain("Import the customers.");
    expect(brief).not.toMatch(/HIDDEN|archive\.txt/);
  }
});

test.each([
  ["disallowedTools: Write, Read(private/**)", {}, false],
  ["tools: WebSearch", {}, false],
  ["tools: WebSearch", { agents: { own: { briefs: true } } }, true],
  ["tools: WebSearch", { briefs: true }, false],
])(
  "an agent with %s, under the config %j, gets the file: %p, and never the archive",
  async (fields, config, gets) => {
    using session = withPrivateFile(config);
    define(session, fields);
    const prompt = await promptFor(session, DEPENDENT, "own");
    expect(prompt).toContain("Import the customers.");
    expect(prompt.includes(HIDDEN)).toBe(gets);
    expect(prompt).not.toContain("archive.txt");
  },
);

test.each([
  [{ agents: { own: { briefs: true } } }, {}, "does not allow briefs to leave"],
  [{ createSession: true }, { SUBRIEF_DATA_RULES: "1" }, "data rules"],
])(
  "under %j and %j a remote agent gets no brief, and its parent and preview say why",
  async (config, env, why) => {
    using session = new Session(config);
    Object.assign(session.env, env);
    define(session, "isolation: remote");
    const { updatedInput, additionalContext } = await session.delegate(TASK, {}, { subagent_type: "own" });
    expect(updatedInput).toBeUndefined();
    expect(additionalContext).toStartWith("context-filter: sent no brief, as intended");
    expect(additionalContext).toContain(why);
    expect(await previewFor(session, TASK, "--agent", "own")).toMatchObject({
      stdout: "",
      stderr: expect.stringContaining(why),
    });
  },
);

test("createSession lets a brief go to a remote agent, without an archive", async () => {
  using session = new Session({ createSession: true });
  define(session, "isolation: remote");
  const prompt = await promptFor(session, TASK, "own");
  expect(prompt).toContain(FACT);
  expect(prompt).not.toContain("archive.txt");
});

test("under data rules Jev is not asked", async () => {
  using session = new Session({ ranker: "jev" });
  session.env.SUBRIEF_DATA_RULES = "1";
  expect(await promptFor(session, `${TASK} [context-budget: 3000]`)).toContain(FACT);
  const [brief] = session.ledger("brief");
  expect([brief.ranker, brief.fallback, brief.remote]).toEqual(["local", undefined, undefined]);
});

test("the line that points a plan's reader at the unredacted transcript is left out", async () => {
  using session = new Session();
  const pointer =
    "If you need specific details from before exiting plan mode (like code), read the full transcript at: /x/y.jsonl";
  session.writeTranscript([{ user: `Implement the following plan:\n\nDrain the pool.\n\n\n${pointer}` }]);
  for (const text of [await promptFor(session, TASK), session.read(join(session.folder, "archive.txt"))]) {
    expect(text).toContain("Drain the pool.");
    expect(text).not.toContain("y.jsonl");
  }
});

describe("a saved report", () => {
  const SECRET = `ghp_${"a1B2c3".repeat(6)}`;
  const LAST = "The last finding is in src/drain.ts.";
  const REPORT = `The token is ${SECRET}\n${"A finding about private/keys.txt and the pool.\n".repeat(200)}${LAST}`;
  const save = async (session: Session) =>
    pathIn(await session.stop(REPORT, { agent_id: "a1b2c3d4e5f6a7b8c" }));
  const footer = (path: string) =>
    `In short: it leaks.\n\n[subrief] This is a summary, saved in full at ${path}`;
  const hear = (session: Session, ...results: string[]) =>
    session.writeTranscript([
      { user: "Look." },
      ...results.map((result) => ({ tool: "Agent", input: { prompt: "Look." }, result })),
    ]);

  test("stands whole and redacted in the archive, in the place of its summary", async () => {
    using session = new Session();
    hear(session, footer(await save(session)));
    await session.delegate();
    const archive = session.read(join(session.folder, "archive.txt"));
    expect(archive).toContain(LAST);
    expect(archive).toContain("report from general-purpose]");
    expect(archive).not.toMatch(/In short|ghp_a1/);
  });

  test("does not take the place of another agent's report that only mentions it", async () => {
    using session = new Session();
    hear(session, `I fixed all that is in ${await save(session)}`);
    expect(await promptFor(session, "Review what the agent reported.")).toContain("I fixed all");
  });

  test.each(["a1b2c3d4", "a1b2c3d4e5f6a7b8c"])(
    "goes whole to a task that names %s, with no transcript",
    async (id) => {
      using session = new Session();
      await save(session);
      rmSync(session.transcript);
      const { updatedInput, additionalContext } = await session.delegate(`Act on ${id}.`);
      expect(updatedInput.prompt).toContain(LAST);
      expect(updatedInput.prompt).not.toContain(SECRET);
      expect(additionalContext).toContain("sent whole: 1");
    },
  );

  test.each(["Read(./private/**)", "Read(~/.claude/projects/**)"])(
    "is kept back under %s, and the parent is told",
    async (rule) => {
      using session = new Session();
      const path = await save(session);
      hear(session, footer(path));
      session.write(".claude/settings.json", { permissions: { deny: [rule] } });
      expect((await previewFor(session, "Implement what the agent found.")).stdout).not.toContain(LAST);
      const { updatedInput, additionalContext } = await session.delegate(`Act on ${path}`);
      expect(updatedInput.prompt).not.toContain(LAST);
      expect(additionalContext).toContain("Saved reports left out");
    },
  );

  test("never reaches another project, even from a folder that both use", async () => {
    using session = new Session({ reportDir: "~/reports" });
    const path = await save(session);
    hear(session, footer(path));
    const task = `Implement what the agent found: ${path}, report a1b2c3d4.`;
    expect((await previewFor(session, task)).stdout).toContain(LAST);
    const other = dirname(session.write("../other/README.md", ""));
    session.env.CLAUDE_PROJECT_DIR = other;
    const { updatedInput } = await session.delegate(task, { cwd: other });
    expect(updatedInput.prompt + session.read(join(session.folder, "archive.txt"))).not.toContain(LAST);
  });

  test("is not any file that a text names as one, nor a link in its place", async () => {
    using session = new Session();
    const saved = await save(session);
    const forged = session.write(
      join(session.home, "20260101-000000_explore-0a0a0a0a", basename(saved)),
      HIDDEN,
    );
    rmSync(saved);
    symlinkSync(forged, saved);
    hear(session, footer(forged), footer(saved));
    const prompt = await promptFor(session, `Act on ${forged} and ${saved}`);
    expect(prompt + session.read(join(session.folder, "archive.txt"))).not.toContain(HIDDEN);
  });
});

test("a settings file that subrief cannot read, and that may hold a rule, keeps every file back", async () => {
  using session = withPrivateFile({});
  session.write(
    ".claude/settings.json",
    Buffer.from(JSON.stringify({ ...DENY, language: "français" }), "latin1"),
  );
  expect(await promptFor(session, DEPENDENT)).toContain("Import the customers.");
  expect(await promptFor(session, `${DEPENDENT} Again.`)).not.toContain(HIDDEN);
});
