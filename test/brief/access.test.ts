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
    expect(text).toContain("A report that your task names is left out");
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
