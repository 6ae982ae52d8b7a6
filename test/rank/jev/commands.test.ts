import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_ROOT } from "../../../build/compile.ts";
import { KEY } from "./double.ts";
import { FACT, Scene, TASK } from "./scene.ts";

const INSTALL = ["install", "--global", "--ranker", "jev", "--yes"];

async function jevFindings({ sandbox }: Scene, flags: string[], env = {}) {
  const { stdout } = await sandbox.run(["doctor", "--json", ...flags], { env });
  expect(stdout).not.toContain(KEY);
  return JSON.parse(stdout).findings.filter((finding) => finding.check === "jev");
}

test.each(["direct", "cloudflare"] as const)(
  "install says what goes to the %s address, calls nothing and stores no key",
  async (mode) => {
    using scene = await Scene.start({ mode, config: { ranker: undefined } });

    const { stdout, code } = await scene.sandbox.run(INSTALL);

    expect(code).toBe(0);
    expect(stdout.replace(/\s+/g, " ")).toContain("will send each task, your messages and excerpts");
    expect(stdout).toContain(scene.double.url);
    expect(scene.double.connections).toBe(0);
    expect((await scene.delegate()).prompt).toContain(FACT);
    const entries = readdirSync(scene.sandbox.root, { recursive: true, withFileTypes: true });
    const files = entries
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name));
    expect(files.filter((path) => readFileSync(path).includes(KEY))).toEqual([]);
  },
);

test.each(["direct", "cloudflare"] as const)(
  "doctor calls the %s route only with --online, and sends no conversation",
  async (mode) => {
    using scene = await Scene.start({ mode });
    await scene.sandbox.run(INSTALL);

    expect(await jevFindings(scene, [])).toMatchObject([{ level: "ok" }]);
    expect(scene.double.connections).toBe(0);

    expect(await jevFindings(scene, ["--online"])).toMatchObject([{ level: "ok" }]);
    expect(scene.double.requests.map(({ state }) => Object.keys(state.items))).toEqual([["probe"]]);
  },
);

test("doctor --online reports a wrong key as a fault", async () => {
  using scene = await Scene.start();
  const findings = await jevFindings(scene, ["--online"], { TYPESAFE_API_KEY: `${KEY}-old` });
  expect(findings).toMatchObject([
    { level: "fault", message: expect.stringContaining("TYPESAFE_API_KEY was refused") },
  ]);
});

test("preview --mode flat selects in one level, and preview says when Jev failed", async () => {
  using scene = await Scene.start({ fault: (nth) => (nth > 0 ? { status: 402, body: {} } : undefined) });
  expect((await scene.preview(["--mode", "flat", "--print"])).stdout).toContain(FACT);
  expect(scene.double.items("s")).toEqual([]);

  for (const flags of [[], ["--print"]]) {
    const { stdout, stderr } = await scene.preview(flags);
    expect(stdout + stderr).toContain("billing error");
  }
});

test("the recall benchmark measures Jev's choice, and stops rather than score a fallback", async () => {
  using scene = await Scene.start();
  const task = {
    id: "t",
    kind: "buried",
    transcript: "projects/p/s.jsonl",
    task: TASK,
    facts: [{ what: "cause", any: [FACT] }],
  };
  const tasks = scene.sandbox.write("tasks.jsonl", `${JSON.stringify(task)}\n`);
  const script = join(PROJECT_ROOT, "scripts", "bench", "recall.ts");
  const command = [
    process.execPath,
    script,
    tasks,
    scene.sandbox.config,
    "--budget",
    "600",
    "--ranker",
    "jev",
  ];

  expect((await scene.sandbox.spawn(command)).stdout).toMatch(/subrief \(jev\) +100\.0%/);
  expect(await scene.sandbox.spawn(command, { env: { TYPESAFE_API_KEY: "wrong" } })).toMatchObject({
    code: 1,
    stdout: "",
  });
});
