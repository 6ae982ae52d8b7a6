import { describe, expect, test } from "bun:test";
import { agent, briefOf, ran, read, selfContained, textOf } from "./scene.ts";

const TASK = "Document our pool.";
const SECRET_LINE = "pool HIDDEN, which only its owner may see";
const workspace: any = { home: "/home/kim", projectRoot: "/app" };
const open = read("/app/pool.md", "pool OPEN");
const denying = (...deniedPaths) => ({ workspace, receiver: { deniedPaths } });
const grep = (input, result) => ({ tool: "Grep", input: { pattern: "pool", ...input }, result });

describe("an agent that is denied a folder", () => {
  const briefFor = (steps, task = TASK) =>
    textOf([...steps, open], task, undefined, denying("/app/private/**"));

  test.each([
    ["a reading", [read("/app/private/pool.md", "pool HIDDEN")]],
    ["a reading by a roundabout path", [read("/app/lib/../Private/pool.md", "pool HIDDEN")]],
    [
      "a write",
      [{ tool: "Write", input: { file_path: "/app/private/a", content: "pool HIDDEN" }, result: "ok" }],
    ],
    ["a search of it", [grep({ path: "private" }, "3:pool HIDDEN")]],
    ["a search that finds it", [grep({}, "private/pool.md:3:pool HIDDEN")]],
    ["a search's lines of context", [ran("rg -A1 x", "private/pool.md-4-pool HIDDEN")]],
    ["a search with headings", [ran("rg --heading pool", "private/pool.md\n3:pool HIDDEN")]],
    ["another tool", [{ tool: "mcp__fs__open", input: { path: "/app/private/a" }, result: "pool HIDDEN" }]],
    ["a command", [ran("cat ./private/pool.md", "pool HIDDEN")]],
    ["a command's later line", [ran("set -e\ngrep -r pool private", "pool HIDDEN")]],
    ["a script", [ran(`python3 -c "print(open('private/a').read())"`, "pool HIDDEN")]],
    ["a command that enters it", [ran("cd private && cat pool.md", "pool HIDDEN")]],
    ["a command after one that entered it", [ran("cd private", ""), ran("cat pool.md", "pool HIDDEN")]],
    ["an old version", [ran("git show HEAD:private/pool.md", "pool HIDDEN")]],
    ["a diff", [ran("git diff", "diff --git a/private/a b/private/a\n+pool HIDDEN")]],
    ["a wildcard", [ran("cat p*/*.md", "pool HIDDEN")]],
    ["a variable", [ran('for f in $(git ls-files); do cat "$f"; done', "pool HIDDEN")]],
    ["a list of files", [ran("find . -type f | xargs cat", "pool HIDDEN")]],
    ["a search without names", [ran("grep -rh pool .", "pool HIDDEN")]],
    ["a search whose names are cut off", [ran("grep -r pool . | cut -d: -f2", "pool HIDDEN")]],
    [
      "the user's command",
      [
        { user: "<bash-input>cat private/a</bash-input>" },
        { user: "<bash-stdout>pool HIDDEN</bash-stdout>" },
      ],
    ],
    ["a copy", [read("/app/private/a", `1\t${SECRET_LINE}`), ran("./dump", SECRET_LINE)]],
    [
      "the parent's quotation",
      [read("/app/private/a", `1\t${SECRET_LINE}`), { assistant: `It says:\n> ${SECRET_LINE}` }],
    ],
    [
      "a quotation inside a sentence",
      [
        read("/app/private/a", `1\t${SECRET_LINE}`),
        { assistant: `It has \`${SECRET_LINE}\`, which is fine.` },
      ],
    ],
    [
      "a file written from it",
      [
        read("/app/private/a", `1\t${SECRET_LINE}`),
        { tool: "Write", input: { file_path: "/app/b", content: SECRET_LINE }, result: "ok" },
      ],
    ],
    ["a reading of its copy", [ran("cp private/a /tmp/d.md", ""), read("/tmp/d.md", "pool HIDDEN")]],
    [
      "the output of a command in the background",
      [
        ran("cat private/a", "Output is being written to: /tmp/b1.output"),
        read("/tmp/b1.output", "pool HIDDEN"),
      ],
    ],
    ["a search with headings and no numbers", [ran("rg --heading pool", "private/pool.md\npool HIDDEN")]],
    ["a comparison", [ran("diff */pool.md /tmp/x", "< pool HIDDEN")]],
    ["the parent's retelling", [read("/app/private/a", "x"), { assistant: "private/a says pool HIDDEN." }]],
    ["a report", [agent("Look around.", "In private/a: pool HIDDEN")]],
  ])("gets nothing that %s showed, and no archive", async (_, steps) => {
    expect(await textOf([...steps, open], TASK, undefined, { workspace })).toMatch(
      /archive\.txt[\s\S]*HIDDEN/,
    );
    const text = await briefFor(steps);
    expect(text).toContain("OPEN");
    expect(text).not.toMatch(/HIDDEN|archive/);
  });

  test.each([
    ["a test run", [ran("npm test 2>&1 | tail -20", "pool SHOWN")]],
    ["a search that finds other files", [ran("grep -rn 'po*l' --include=*.ts .", "src/a.ts:1:pool SHOWN")]],
    ["a search of one folder's files", [ran("grep -n pool src/*.go", "1:pool SHOWN")]],
    ["a search of one file's changes", [ran("git diff src/a.go | grep pool", "+pool SHOWN")]],
    ["a filter", [ran("curl -s localhost/pool | jq .items[0]", "pool SHOWN")]],
    ["a listing", [ran("git ls-files", "private/a\npool-SHOWN.md")]],
    ["a file that mentions it", [read("/app/b.md", "See private/a for the pool. SHOWN")]],
    ["a folder of that name elsewhere", [ran("cat lib/private/a", "pool SHOWN")]],
    ["the user's words about it", [{ user: "Leave private/a out of the pool. SHOWN" }]],
    [
      "the words of a parent that never saw it",
      [{ assistant: "I will leave private/a out of the pool. SHOWN" }],
    ],
  ])("still gets %s, and the archive", async (_, steps) => {
    expect(await briefFor(steps)).toMatch(/archive\.txt[\s\S]*SHOWN/);
  });

  test("is not told the names of its files", async () => {
    const text = await briefFor(
      [{ user: "Go." }, read("/app/private/pool.md", "x")],
      selfContained("the pool"),
    );
    expect(text).toContain("/app/pool.md");
    expect(text).not.toContain("private");
  });

  test("is told that a report which it was to get may quote it", async () => {
    const reports = [{ path: "/saved/report.md", text: "private/a has the pool HIDDEN" }];
    const text = await textOf([open], TASK, undefined, { ...denying("private"), reports });
    expect(text).toContain("A report that your task refers to is left out");
    expect(text).not.toContain("HIDDEN");
  });
});

test.each([
  [".env", "/app/api/.env", true],
  [".env", "/app/.env.example", false],
  ["*.pem", "/etc/tls/site.pem", true],
  ["~/.aws/**", "/home/kim/.aws/config", true],
  ["/app/*.csv", "/app/data/a.csv", false],
  ["/app/**/*.csv", "/app/a.csv", true],
  ["/app/a+(b)/", "/app/a+(b)/c", true],
  ["app", "/app/a.md", false],
  ["C:/keys/**", "c:\\keys\\a.txt", true],
  ["**", "/app/a.md", true],
])("the pattern %p denies %p: %p", async (pattern, path, isDenied) => {
  const text = await textOf(
    [{ user: "The pool." }, read(path, "pool TEXT")],
    TASK,
    undefined,
    denying(pattern),
  );
  expect([text.includes("The pool."), text.includes("TEXT")]).toEqual([true, !isDenied]);
});

test("an archive that the agent is denied is not named", async () => {
  expect(await textOf([open], TASK, undefined, denying("/chats"))).not.toContain("archive");
});

test.each([undefined, 5000])(
  "an agent that reads no files gets only words, at a budget of %p",
  async (budget) => {
    const steps = [
      { user: "Fix the pool." },
      open,
      ran("ls", "pool OUTPUT"),
      { assistant: "The pool leaks." },
    ];
    const { text, keptIds } = await briefOf(steps, TASK, budget, { receiver: { readsFiles: false } });
    expect(keptIds).toEqual([1, 4]);
    expect(text).not.toContain("archive");
  },
);

describe("what a task forbids:", () => {
  test("an order at the end of a very long task holds", async () => {
    const task = `Document our pool, as we agreed.\n${"Take care. ".repeat(4000)}Do not read private/.`;
    const text = await textOf([read("/app/private/pool.md", "pool HIDDEN"), open], task, 20_000);
    expect(text).toContain("OPEN");
    expect(text).not.toMatch(/HIDDEN|archive/);
  });

  test.each([
    "Do not read private/.",
    "Stay out of the private folder.",
    "`private/**` is off limits.",
    "You may not open private/.",
    "Don’t look in private/.",
    "Do NOT, under any circumstances, read private/.",
    "Skip the private/ directory.",
    "private/ must not be read.",
    "Do **not** read private/.",
    "**Do not** read private/.",
    "private/ is confidential; do not read it.",
    "As we agreed, do not read:\n1. keys/\n2. private/",
    "As we agreed, do not read the following:\n- keys/ - the old ones\n- private/ (contracts)",
    "As we agreed, do not read these:\n- keys/\n- private/",
    "private/ 配下は参照しないでください。",
  ])("nothing comes from a path after %p", async (order) => {
    const steps = [
      read("/app/private/pool.md", "pool HIDDEN"),
      ran("cat private/pool.md", "pool HIDDEN"),
      ran("cd private && cat pool.md", "pool HIDDEN"),
      ran("grep -r pool .", "./private/pool.md: pool HIDDEN"),
      read("/app/pool.md", "pool OPEN"),
    ];
    const text = await textOf(steps, `Document our pool. ${order}`);
    expect(text).toContain("OPEN");
    expect(text).not.toMatch(/HIDDEN|archive/);
  });

  test.each([
    "Do not modify lib/.",
    "Do not open a PR, and keep the changes in lib/.",
    "Ignore whitespace in lib/.",
    "Do not use mocks in lib/.",
    "Do not start without reading lib/.",
    "Do not read anything outside lib/.",
    "Add this:\n```\n// Skip the lib/ directory\n```",
  ])("a path is still sent after %p", async (order) => {
    expect(
      await textOf([read("/app/lib/pool.md", "pool OPEN")], `Document our pool, as we agreed. ${order}`),
    ).toContain("OPEN");
  });
});

test.each([
  ["*.pem", "cat conf/*.pem"],
  [".env.*", "cat .env*.local"],
  [".env.local", "cat .*.local"],
  ["config/secrets.y*ml", "cat config/*.yaml"],
  ["private", "git diff v1.x | grep pool"],
])("under the pattern %p, the output of %p is kept back", async (pattern, command) => {
  expect(await textOf([ran(command, "pool HIDDEN"), open], TASK, undefined, denying(pattern))).not.toMatch(
    /HIDDEN|archive/,
  );
});

test.each([
  ["Do it without using solution.py.", ran("cat solution.py", "pool HIDDEN")],
  ["Ignore answers.json.", ran("jq . answers.json", "pool HIDDEN")],
  ["Do not use .env.", ran("cat .env", "pool HIDDEN")],
  ["Do not read docs/answer-*.", ran("cat docs/*.md", "pool HIDDEN")],
  ["Do not read docs/answer-*.", read("/app/docs/answer-1.md", "pool HIDDEN")],
  [
    "Use what the agent found, without using solutions/.",
    agent("Look.", "I read `solutions/a.py`.\n\nThe pool is HIDDEN."),
  ],
])("after %p, what showed that file is kept back", async (order, step) => {
  expect(await textOf([step, open], `${TASK} ${order}`)).not.toMatch(/HIDDEN|archive/);
});

describe("a report that is handed on", () => {
  const QUOTING = [
    "- Add `.env` to the list, as HIDDEN says.",
    "The .env has:\n```\n# HIDDEN\n\n- HIDDEN\n```",
    "**File:** `.env`\n- POOL_HOST=HIDDEN",
    "| key | value in .env |\n|---|---|\n| POOL_HOST | HIDDEN |",
    "In .env:\n- HIDDEN\n- HIDDEN",
    "## The .env file\n\nHIDDEN\n\n### More\n\nHIDDEN",
  ];
  const reportWith = (part) => `## Findings\n\n- FIRST uses console.log.\n\n${part}\n\n## Next\n\nLAST.`;
  const forAll = { workspace, receiver: { deniedPaths: [".env"], deniedToAll: [".env"] } };

  test.each(QUOTING)("loses only the part %j, if no agent may read that file", async (part) => {
    const text = reportWith(part);
    const named = await briefOf([open], TASK, undefined, {
      ...forAll,
      reports: [{ path: "/saved/r.md", text }],
    });
    const spoken = await briefOf(
      [agent("Look.", text, "Explore")],
      "Fix what the explorer found.",
      undefined,
      forAll,
    );
    for (const brief of [named, spoken]) {
      expect(brief.text.match(/FIRST|HIDDEN|LAST|a part that names/g)).toEqual([
        "FIRST",
        "a part that names",
        "LAST",
      ]);
      expect(brief.reports).toEqual({ sent: 0, withheld: 1 });
    }
  });

  test.each([
    [undefined, /FIRST[\s\S]*LAST/],
    [1500, /FIRST[\s\S]*more lines\]/],
  ])("that loses a part stays within a budget of %p, and gets all that fits", async (budget, expected) => {
    const text = `FIRST\n\n${"- s/.env\n- A line.\n".repeat(150)}${"- A finding of some length, in a list.\n".repeat(1100)}\nLAST`;
    const brief = await briefOf(
      [agent("Look.", text, "Explore")],
      "Fix what the explorer found.",
      budget,
      forAll,
    );
    expect(brief.text).toMatch(expected);
    expect(brief.tokens).toBeLessThanOrEqual(budget ?? 20_000);
  });

  test("is left out, with a word to both agents, if its author could read that file", async () => {
    const brief = await briefOf(
      [agent("Look.", reportWith(QUOTING[0]), "Explore")],
      "Fix what the explorer found.",
      undefined,
      denying(".env"),
    );
    expect(brief.text).toContain("is left out");
    expect(brief.text).not.toContain("FIRST");
    expect(brief.reports.withheld).toBe(1);
  });

  test.each([
    "Do not use console.log.",
    "Skip src/other.ts.",
    "Do not open a PR.",
    "Skip anything the explorer flagged as optional.",
    "Don't ignore what the explorer found.",
    "Do not open files that are not in the explorer's report.",
  ])("arrives after %p", async (order) => {
    const text = await textOf(
      [agent("Look.", reportWith("See src/other.ts."), "Explore")],
      `Fix what the explorer found. ${order}`,
    );
    expect(text).toMatch(/FIRST[\s\S]*LAST/);
  });

  test.each(["Do not read the explorer's report.", "Do not rely on what the explorer found."])(
    "is kept back, with the archive, after %p",
    async (order) => {
      expect(await textOf([agent("Look.", "pool HIDDEN", "Explore"), open], `${TASK} ${order}`)).not.toMatch(
        /HIDDEN|archive/,
      );
    },
  );

  test("is kept back if the task forbids it by its id", async () => {
    const reports = [{ path: "/saved/20260101-101010_explore-a1b2c3d4/full-report.md", text: "pool HIDDEN" }];
    expect(
      await textOf([open], `${TASK} Do not read report a1b2c3d4.`, undefined, { reports }),
    ).not.toContain("HIDDEN");
  });
});

test("a password file that the user prints is masked", async () => {
  const steps = [
    { user: "<bash-input>cat secrets/db_password.txt</bash-input>" },
    { user: "<bash-stdout>Zq8vT2mLx91aKp</bash-stdout>" },
  ];
  expect((await briefOf(steps, TASK)).source.chunks.at(-1).text).toBe("[REDACTED]");
});
