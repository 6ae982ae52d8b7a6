import { describe, expect, test } from "bun:test";
import { leansOnConversation } from "../../src/brief/leaning.ts";
import { createLocalRanker } from "../../src/rank/local/local-ranker.ts";
import { briefOf, noise, noisySteps, ran } from "./scene.ts";

const read = (file_path, result) => ({ tool: "Read", input: { file_path }, result });
const edit = (file_path, old_string, new_string) => ({
  tool: "Edit",
  input: { file_path, old_string, new_string },
  result: "ok",
});
const agent = (prompt, result) => ({ tool: "Agent", input: { prompt }, result });
const buried = (...steps) => [...noisySteps("before", 20), ...steps, ...noisySteps("after", 20)];
const standingAlone = (about) => `Explore ${about} and report:\n1. What it does\n2. What calls it`;
const textOf = async (...args) => (await briefOf(...args)).text;

const CONDUCT = `You are a thorough engineer. Never guess, and always quote what you observed.

Keep your summary short. If anything is unclear, state your assumption. Do not install packages.
Avoid speculation, and put the conclusion in your first line. Reply in plain prose of at most 200 words.
Be polite, prefer simple sentences, and never leave temporary files behind in the working tree.`;

test.each([
  ["is terse", "Add tests for the retry logic.", true],
  [
    "points back from a long prompt",
    `${standingAlone("src/a.ts")}\n3. Whether the fix we just made holds`,
    true,
  ],
  ["points back in Japanese", `${standingAlone("src/a.ts")}\nさっきの修正も確認して。`, true],
  ...[
    "Cover the bug identified above.",
    "Use the same approach as before.",
    "Cover the stall we’ve been debugging.",
    "Implement option B from my proposal.",
    "Teste den Fehler von vorhin.",
    "Покрой ошибку, которую мы нашли.",
  ].map((words): [string, string, boolean] => [
    `adds "${words}"`,
    `${standingAlone("src/a.ts")}\n${words}`,
    true,
  ]),
  ["points at its own list", `${standingAlone("src/a.ts")}\nCheck the points listed above.`, false],
  ["is long but names nothing", `Write the runbook for the outage.\n\n${CONDUCT}\n${CONDUCT}`, true],
  ["lists its steps", standingAlone("src/a.ts"), false],
  ["gives the command to run", "Run this exact command: sed -i 's/a/b/' x.txt", false],
  ["dictates its answer", "Respond with just the word PONG, and nothing else.", false],
  ["quotes its answer", 'Say exactly: "ready to go"', false],
  ["asks for an answer that it does not give", "Reply with just the port number.", true],
  ["states its own background", `We added a cache last week.\n${standingAlone("src/a.ts")}`, false],
  [
    "points back only inside a block of code",
    "Save this as it is:\n```\n// the value we just read\n```",
    false,
  ],
])("a task that %s leans on its conversation: %#", (_, task, leans) => {
  expect(leansOnConversation(task)).toBe(leans);
});

describe("a task that stands alone", () => {
  test("gets the user's rule and the file that it names, and no other output", async () => {
    const steps = buried(
      { user: "Never touch the vendor folder." },
      { user: "What a lovely morning it is." },
      read("/app/src/pool.ts", "const SOCKETS = 4817;"),
      read("/app/src/mail.ts", "const OTHER = 1;"),
    );
    const { text, tokens } = await briefOf(steps, standingAlone("src/pool.ts"));
    for (const words of ["Never touch the vendor", "SOCKETS = 4817", "archive.txt"])
      expect(text).toContain(words);
    expect(text).not.toMatch(/OTHER|lovely|zq\d/);
    expect(tokens).toBeLessThan(250);
  });

  test.each([
    "Say hello",
    "Just reply with OK.",
    "Fetch current weather in Lisbon",
    "My bicycle chain squeaks whenever I climb hills. Which oil helps?",
    standingAlone("lib/unseen.rs"),
  ])("gets only the archive's path: %p", async (task) => {
    const { text, keptIds, tokens } = await briefOf(noisySteps("a"), task);
    expect(text).toMatch(/'\^#\d+ '.*archive\.txt/);
    expect(keptIds).toEqual([]);
    expect(tokens).toBeLessThan(80);
  });

  test("gets the files of a folder that it names, and the names of others that share its words", async () => {
    const steps = [
      read("/app/src/pay/card.ts", "CARD"),
      read("/app/lib/refund.ts", "REFUND"),
      read("/app/lib/zoo.ts", "ZOO"),
    ];
    const text = await textOf(steps, standingAlone("refunds in src/pay/"));
    for (const words of ["CARD", "/app/lib/refund.ts"]) expect(text).toContain(words);
    expect(text).not.toMatch(/REFUND|zoo|ZOO/);
  });

  test("gets no file for a name that fits several", async () => {
    const steps = [read("/app/a/index.ts", "FIRST"), read("/app/b/index.ts", "SECOND")];
    expect(await textOf(steps, standingAlone("index.ts"))).not.toMatch(/FIRST|SECOND/);
  });

  test("gets a large file to look at, but not one that it must open to change", async () => {
    const steps = [read("/app/src/big.ts", noise("big", 600))];
    expect((await briefOf(steps, standingAlone("src/big.ts"))).tokens).toBeGreaterThan(5000);
    expect((await briefOf(steps, "Edit src/big.ts:\n1. Rename a\n2. Rename b")).tokens).toBeLessThan(100);
  });
});

describe("a task that leans on its conversation", () => {
  const fact = ran("poolctl", "the connection pool is capped at 4817 sockets");

  test("stops when relevance runs out", async () => {
    const { text, tokens } = await briefOf(buried(fact), "Document the connection pool.");
    expect(text).toContain("4817 sockets");
    expect(tokens).toBeLessThan(2500);
  });

  test("is known by the first person, where the conversation has half of its words", async () => {
    const { chunks, passages } = (await briefOf(buried(fact), "Justify my pool.")).source;
    const ceilingOf = async (task) => (await createLocalRanker()({ task, chunks, passages })).ceiling;
    expect([await ceilingOf("Justify my pool."), await ceilingOf("Justify a pool.")]).toEqual([
      undefined,
      2000,
    ]);
    expect(await textOf(buried(fact), "Justify my pool.")).toContain("4817 sockets");
  });

  test("gets about 5,000 tokens, and up to 10,000 when many of its terms are found", async () => {
    const subject = "gateway socket lease retry timer backoff ledger invoice refund worker";
    const steps = Array.from({ length: 200 }, (_, n) => ({
      assistant: `${subject}\n${noise(`n${n}-`, 10)}`,
    }));
    expect((await briefOf(steps, "Document our gateway.")).tokens).toBeWithin(4500, 5001);
    expect((await briefOf(steps, `Document the ${subject}.`)).tokens).toBeWithin(9000, 10_001);
  });

  test("is ranked by its subject, and not by the rules of conduct around it", async () => {
    const echoes = Array.from({ length: 8 }, (_, n) => ({
      assistant: `${CONDUCT.slice(n * 30, n * 30 + 150)} ${noise(`e${n}`, 6)}`,
    }));
    const task = `Document the connection pool.\n\n${CONDUCT}\n\n${CONDUCT}`;
    expect(await textOf(buried(fact, ...noisySteps("between", 9), ...echoes), task, 260)).toContain(
      "4817 sockets",
    );
  });

  test("ranks the further passages of one long output below equal ones before them", async () => {
    const task = "Document the connection pool.";
    const log = ran("cat log", `connection pool ${"x".repeat(400)}\n\n`.repeat(30));
    const { chunks, passages } = (await briefOf([log], task)).source;
    const { scores } = await createLocalRanker()({ task, chunks, passages });
    expect(scores[20]).toBeLessThan(0.9 * scores[3]!);
  });

  test("is not ranked by the words of a report budget", async () => {
    const steps = buried(fact, ...noisySteps("between", 9), { assistant: "The report budget is 3000." });
    const task = "Document the connection pool.";
    expect(await textOf(steps, `${task} [report-budget: 3000]`)).toBe(await textOf(steps, task));
  });
});

describe("nothing misleads:", () => {
  test("the user's filler comes only with the question that it answers", async () => {
    const steps = [
      { user: "ok" },
      ran("ls", "pool"),
      { assistant: "Shall I shrink the pool?" },
      { user: "yes" },
    ];
    const text = await textOf(steps, "Document our pool.");
    expect(text).toContain("Shall I shrink the pool?\n\n[#4 user]\nyes");
    expect(text).not.toContain("[#1 user]");
  });

  test.each(["sounds good to me", "ja, mach das", "はい、進めてください", "好的，继续吧"])(
    "%p is filler",
    async (user) => {
      expect(await textOf([ran("ls", "pool"), { user }], "Document our pool.")).not.toContain(user);
    },
  );

  test("the parent's errands are left out, and the user's other words say whom they address", async () => {
    const steps = [
      { user: "Look into the pool." },
      { user: "commit and open a PR" },
      { user: "just delete the folder" },
    ];
    const text = await textOf(steps, "Document our pool.");
    expect(text).toMatch(/addressed to the parent agent[\s\S]*Look into the pool/);
    expect(text).not.toMatch(/commit|delete/);
  });

  test("a file that was edited later is marked, and comes with the edit", async () => {
    const steps = [
      read("/app/pool.ini", "name = main\nlimit = 4"),
      edit("/app/pool.ini", "limit = 4", "limit = 9"),
    ];
    const text = await textOf(steps, standingAlone("pool.ini"));
    expect(text).toMatch(/pool\.ini \(out of date: changed in #2\)\][\s\S]*limit = 9/);
  });

  test.each([
    ["a command", ran("sed -i s/4/9/ pool.ini", "")],
    ["a command with other flags first", ran("sed -E -i s/4/9/ pool.ini", "")],
    ["a copy", ran("cp /tmp/new.ini pool.ini", "")],
    ["a script", ran("python3 - <<E\nopen('pool.ini', 'w').write('9')\nE", "")],
    ["a redirection", ran("echo 9 > /app/pool.ini", "")],
    ["another agent", agent("Update pool.ini to 9.", "Done.")],
  ])("a file that %s changed later is marked", async (_, change) => {
    const steps = [read("/app/pool.ini", "limit = 4"), ran("grep limit pool.ini", "4"), change];
    expect(await textOf(steps, standingAlone("pool.ini"))).toContain("(out of date: changed in #3)");
  });

  test.each(["git pull", "git checkout topic", "git reset --hard HEAD~1", "sed -i s/4/9/ *.ini"])(
    "a file may be out of date after %p",
    async (command) => {
      const steps = [read("/app/pool.ini", "limit = 4"), ran(command, "")];
      expect(await textOf(steps, standingAlone("pool.ini"))).toContain("(may be out of date: see #2)");
    },
  );

  test.each(["git checkout -b topic", "git stash list", "cp pool.ini /tmp/old", "rm a.log && wc pool.ini"])(
    "a file is still current after %p",
    async (command) => {
      const steps = [read("/app/pool.ini", "limit = 4"), ran(command, "")];
      expect(await textOf(steps, standingAlone("pool.ini"))).toContain("pool.ini]\nlimit = 4");
    },
  );

  test("a file that a command printed is marked once it is edited", async () => {
    const steps = [ran("cat pool.ini", "limit = 4"), edit("/app/pool.ini", "4", "9")];
    expect(await textOf(steps, "Document our pool limit.")).toContain("Bash (out of date: changed in #2)");
  });

  test.each([
    [
      "a later run of its command",
      [ran("make check", "ok")],
      [...noisySteps("x", 9), ran("make check", "FAIL: DISPROOF")],
    ],
    [
      "a failure that names the same thing",
      [],
      [...noisySteps("x", 9), ran("./smoke", "FAIL in drainQueue: DISPROOF")],
    ],
    ["a traceback", [], [...noisySteps("x", 2), ran("pytest", "KeyError: DISPROOF")]],
    ["a retraction", [], [...noisySteps("x", 2), { assistant: "That was wrong: DISPROOF." }]],
  ])("a claim comes with %s that speaks against it", async (_, before, after) => {
    const steps = buried(
      ...before,
      { assistant: "The gateway leak is fixed, thanks to drainQueue." },
      ...after,
    );
    expect(await textOf(steps, "Document the gateway leak.", 250)).toMatch(/leak is fixed[\s\S]*DISPROOF/);
  });

  test.each([undefined, 5000])("a sibling's task is left out, at a budget of %p", async (budget) => {
    const text = await textOf(
      [ran("ls", "pool.ts"), agent("Benchmark the pool. SIBLING", "")],
      "Document our pool.",
      budget,
    );
    expect(text).toContain("pool.ts");
    expect(text).not.toContain("SIBLING");
  });

  test("a reviewer gets no earlier verdict, and one who is to act on it does", async () => {
    const steps = [
      edit("/app/pool.ts", "a", "the pool CHANGE"),
      agent("Review the pool change.", "The pool is sound. VERDICT"),
      { assistant: "So the pool may ship. RELAYED" },
    ];
    const text = await textOf(steps, "Review the pool change that we just made.");
    expect(text).toContain("CHANGE");
    expect(text).not.toMatch(/VERDICT|RELAYED/);
    expect(await textOf(steps, "Address the review findings on our pool.")).toContain("VERDICT");
  });

  test.each([
    ["Can you review our pool?", false],
    ["Take a second look at our pool.", false],
    ["Check our pool for bugs.", false],
    ["Act as a skeptical reviewer of our pool.", false],
    ["Verify that our pool is sound.", false],
    ["Write the changelog for our pool. Verify its links.", true],
  ])("%p gets an earlier verdict: %p", async (task, getsIt) => {
    const steps = [ran("ls", "pool"), agent("Review the pool.", "The pool is sound. VERDICT")];
    expect((await textOf(steps, task)).includes("VERDICT")).toBe(getsIt);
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
    expect(text).not.toContain("HIDDEN");
  });

  test.each([
    "Do not modify lib/.",
    "Ignore whitespace in lib/.",
    "Do not use mocks in lib/.",
    "Do not start without reading lib/.",
  ])("a path is still sent after %p", async (order) => {
    expect(await textOf([read("/app/lib/pool.md", "pool OPEN")], `Document our pool. ${order}`)).toContain(
      "OPEN",
    );
  });

  test("a cut says which chunk it is in and how many lines it hides", async () => {
    const steps = buried(ran("cat log", `${noise("top", 60)}\ngateway leak\n${noise("bottom", 60)}`));
    const block = (await textOf(steps, "Explain the gateway leak.", 300)).split("[#21 ")[1].split("\n\n")[0];
    const lines = block
      .split("\n")
      .slice(1)
      .filter((line) => line !== "</subrief-context>");
    const counts = lines.map((line) => Number(/^\[… (\d+) lines of #21\]$/.exec(line)?.[1] ?? 1));
    expect(lines.length).toBeLessThan(30);
    expect(counts.reduce((a, b) => a + b)).toBe(122);
  });

  test("a cut does not fall between a line and the one that it leads up to", async () => {
    for (let lines = 6; lines < 16; lines++) {
      const said = `${noise("top", lines)}\nThe gateway leak comes from:\n\nDECIDING\n${noise("bottom", 60)}`;
      expect(await textOf(buried({ assistant: said }), "Explain the gateway leak.", 330)).toContain(
        "from:\n\nDECIDING",
      );
    }
  });
});

test("another program's preview is passed on", async () => {
  expect(await textOf([ran("sitegen preview --task pool", "pool OUTPUT")], "Document our pool.")).toContain(
    "OUTPUT",
  );
});
