import { describe, expect, test } from "bun:test";
import { isDependent } from "../../src/brief/task.ts";
import { rankLocally } from "../../src/rank/local/local-ranker.ts";
import { agent, briefOf, noise, noisySteps, ran, read, selfContained, textOf } from "./scene.ts";

const edit = (file_path, old_string, new_string) => ({
  tool: "Edit",
  input: { file_path, old_string, new_string },
  result: "ok",
});
const buried = (...steps) => [...noisySteps("before", 20), ...steps, ...noisySteps("after", 20)];

const CONDUCT = `You are a thorough engineer. Never guess, and always quote what you observed.

Keep your summary short. If anything is unclear, state your assumption. Do not install packages.
Avoid speculation, and put the conclusion in your first line. Reply in plain prose of at most 200 words.
Be polite, prefer simple sentences, and never leave temporary files behind in the working tree.`;

test.each([
  ["is terse", "Add tests for the retry logic.", true],
  [
    "points back from a long prompt",
    `${selfContained("src/a.ts")}\n3. Whether the fix we just made holds`,
    true,
  ],
  ["points back in Japanese", `${selfContained("src/a.ts")}\nさっきの修正も確認して。`, true],
  ...[
    "Cover the bug identified above.",
    "Use the same approach as before.",
    "Cover the stall we’ve been debugging.",
    "Implement option B from my proposal.",
    "Teste den Fehler von vorhin.",
    "Покрой ошибку, которую мы нашли.",
  ].map((words): [string, string, boolean] => [
    `adds "${words}"`,
    `${selfContained("src/a.ts")}\n${words}`,
    true,
  ]),
  ["points at its own list", `${selfContained("src/a.ts")}\nCheck the points listed above.`, false],
  ["is long but names nothing", `Write the runbook for the outage.\n\n${CONDUCT}\n${CONDUCT}`, true],
  [
    "spells out a review of one file",
    `Review the change that I made to src/a.ts.\n\n${CONDUCT}\n${CONDUCT}`,
    false,
  ],
  ["has a run as its subject", "Explain what slowed the nightly run: the cause, and its cost.", true],
  [
    "opens a long prompt with its steps",
    `Build a form:\n1. A field\n2. A button\n\n${CONDUCT}\n${CONDUCT}`,
    false,
  ],
  ["lists its steps", selfContained("src/a.ts"), false],
  ["gives the command to run", "Run this exact command: sed -i 's/a/b/' x.txt", false],
  ["dictates its answer", "Respond with just the word PONG, and nothing else.", false],
  ["quotes its answer", 'Say exactly: "ready to go"', false],
  ["asks for an answer that it does not give", "Reply with just the port number.", true],
  ["states its own background", `We added a cache last week.\n${selfContained("src/a.ts")}`, false],
  [
    "points back only inside a block of code",
    "Save this as it is:\n```\n// the value we just read\n```",
    false,
  ],
])("whether a task that %s is dependent: %#", (_, task, leans) => {
  expect(isDependent(task)).toBe(leans);
});

describe("a self-contained task", () => {
  test("gets the user's latest words, and no file's text or other output", async () => {
    const steps = buried(
      { user: "Never touch the vendor folder." },
      read("/app/src/pool.ts", "const SOCKETS = 4817;"),
    );
    const { text, tokens } = await briefOf(steps, selfContained("src/pool.ts"));
    for (const words of ["Never touch the vendor", "archive.txt"]) expect(text).toContain(words);
    expect(text).not.toMatch(/SOCKETS|zq\d/);
    expect(tokens).toBeLessThan(250);
  });

  test.each([
    "Say hello",
    "Just reply with OK.",
    "Fetch current weather in Lisbon",
    "My bicycle chain squeaks whenever I climb hills. Which oil helps?",
    selfContained("lib/unseen.rs"),
  ])("gets only the archive's path: %p", async (task) => {
    const { text, keptIds, tokens } = await briefOf(noisySteps("a"), task);
    expect(text).toMatch(/'\^#\d+ '.*archive\.txt/);
    expect(keptIds).toEqual([]);
    expect(tokens).toBeLessThan(80);
  });

  test("gets the names of the files that share its words", async () => {
    const steps = [
      read("/app/src/pay/card.ts", "CARD"),
      read("/app/lib/refund.ts", "REFUND"),
      read("/app/lib/zoo.ts", "ZOO"),
    ];
    const text = await textOf(steps, selfContained("refunds in src/pay/"));
    for (const words of ["/app/src/pay/card.ts", "/app/lib/refund.ts"]) expect(text).toContain(words);
    expect(text).not.toMatch(/CARD|REFUND|zoo|ZOO/);
  });
});

describe("a dependent task", () => {
  const fact = ran("poolctl", "the connection pool is capped at 4817 sockets");

  test("stops when relevance runs out", async () => {
    const { text, tokens } = await briefOf(buried(fact), "Document the connection pool.");
    expect(text).toContain("4817 sockets");
    expect(tokens).toBeLessThan(2500);
  });

  test("is known by the first person, where the conversation has half of its words", async () => {
    const { chunks, passages } = (await briefOf(buried(fact), "Justify my pool.")).source;
    const ceilingOf = async (task) => rankLocally({ task, chunks, passages }).ceiling;
    expect([await ceilingOf("Justify my pool."), await ceilingOf("Justify a pool.")]).toEqual([
      undefined,
      2000,
    ]);
    expect(await textOf(buried(fact), "Justify my pool.")).toContain("4817 sockets");
  });

  test("gets about 4,500 tokens, and up to 10,000 when it is terse and many of its keywords are found", async () => {
    const subject = "gateway socket lease retry timer backoff ledger invoice refund worker";
    const steps = Array.from({ length: 200 }, (_, n) => ({
      assistant: `${subject}\n${noise(`n${n}-`, 10)}`,
    }));
    expect((await briefOf(steps, "Document our gateway.")).tokens).toBeWithin(4000, 4501);
    expect((await briefOf(steps, `Document the ${subject}.`)).tokens).toBeWithin(9000, 10_001);
    const long = `Document the ${subject}, as we agreed.\n\n${CONDUCT}`;
    expect((await briefOf(steps, long)).tokens).toBeWithin(4000, 4501);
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
    const { scores } = rankLocally({ task, chunks, passages });
    expect(scores[20]).toBeLessThan(0.9 * scores[3]!);
  });

  test("ranks a tick on a list of things to do below a command with the same words", async () => {
    const tick = { tool: "TaskUpdate", input: { subject: "connection pool" }, result: "ok" };
    const { chunks, passages } = (await briefOf([ran("check connection pool", "ok"), tick], "x")).source;
    const { scores } = rankLocally({ task: "Document the connection pool.", chunks, passages });
    expect(scores[1]).toBeLessThan(scores[0]! * 0.7);
  });

  test("is not ranked by the words of a report budget", async () => {
    const steps = buried(fact, ...noisySteps("between", 9), { assistant: "The report budget is 3000." });
    const task = "Document the connection pool.";
    expect(await textOf(steps, `${task} [report-budget: 3000]`)).toBe(await textOf(steps, task));
  });
});

describe("nothing misleads:", () => {
  test("a file that was edited later is marked, and comes with the edit", async () => {
    const steps = [
      read("/app/pool.ini", "name = main\nlimit = 4"),
      edit("/app/pool.ini", "limit = 4", "limit = 9"),
    ];
    const text = await textOf(steps, "Document our pool.ini.");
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
    expect(await textOf(steps, "Document our pool.ini.")).toContain("(out of date: changed in #3)");
  });

  test.each(["git pull", "git checkout topic", "git reset --hard HEAD~1", "sed -i s/4/9/ *.ini"])(
    "a file may be out of date after %p",
    async (command) => {
      const steps = [read("/app/pool.ini", "limit = 4"), ran(command, "")];
      expect(await textOf(steps, "Document our pool.ini.")).toContain("(may be out of date: see #2)");
    },
  );

  test.each(["git checkout -b topic", "git stash list", "cp pool.ini /tmp/old", "rm a.log && wc pool.ini"])(
    "a file is still current after %p",
    async (command) => {
      const steps = [read("/app/pool.ini", "limit = 4"), ran(command, "")];
      expect(await textOf(steps, "Document our pool.ini.")).toContain("pool.ini]\nlimit = 4");
    },
  );

  test("a file that a command printed is marked once it is edited", async () => {
    const steps = [ran("cat pool.ini", "limit = 4"), edit("/app/pool.ini", "4", "9")];
    expect(await textOf(steps, "Document our pool limit.")).toContain("Bash (out of date: changed in #2)");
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
