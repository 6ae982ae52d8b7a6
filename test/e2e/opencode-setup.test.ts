// How each way of installing, breaking and removing subrief shows in the real client.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { chmodSync, copyFileSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { longReport } from "../support/client/replies.ts";
import { type Client, HAS_CLIENT, OpenCodeSandbox, startClient } from "../support/opencode/client.ts";
import { delegate } from "../support/opencode/mock-api.ts";
import { BINARY } from "../support/sandbox.ts";

const REPORT = `${longReport("ONLY")}\n<report-summary>\nThe pool is sound.\n</report-summary>`;

/** Plays one delegation with a long report, and returns what each side saw. */
async function delegateOnce(client: Client, name: string, project?: string) {
  const session = await client.open(
    { [name]: [delegate(`${name}Child`, "Check ledger_pool_size.")], [`${name}Child`]: [REPORT] },
    project,
  );
  await session.say(`Keep ledger_pool_size at 7341. (role:${name})`);
  return { child: client.api.seen(`${name}Child`), result: client.api.of(name)[1].latest };
}

async function expectUntouched(client: Client, name: string, project?: string) {
  const { child, result } = await delegateOnce(client, name, project);
  expect(child).toBe(`Check ledger_pool_size. (role:${name}Child)`);
  expect(result.replace(/ses_\w+/, "")).toBe(
    `<task id="" state="completed">\n<task_result>\n${REPORT}\n</task_result>\n</task>`,
  );
}

describe.skipIf(!HAS_CLIENT)("OpenCode", () => {
  let sandbox: OpenCodeSandbox;
  let client: Client;

  beforeAll(async () => {
    sandbox = new OpenCodeSandbox();
    client = await startClient(sandbox);
  }, 120_000);

  afterAll(async () => {
    await client?.[Symbol.asyncDispose]();
    sandbox[Symbol.dispose]();
  });

  /** Has the client read its config and plugins again, as a new start does. */
  const reload = () => client.request(sandbox.project, "/global/dispose", {});

  test("a project's plugin is silent for someone without subrief, and finds it once it is there", async () => {
    using author = new OpenCodeSandbox();
    await author.subrief(["install", "--project", "--yes"]);
    const clone = sandbox.addProject("clone");
    renameSync(join(author.project, ".opencode"), join(clone, ".opencode"));
    // A folder of that name, such as a clone of subrief's source, is no executable.
    mkdirSync(join(sandbox.home, ".local", "bin", "subrief"), { recursive: true });
    await expectUntouched(client, "without", clone);

    mkdirSync(join(sandbox.globalDir, "subrief", "bin"), { recursive: true });
    symlinkSync(BINARY, join(sandbox.globalDir, "subrief", "bin", "subrief"));
    expect((await delegateOnce(client, "with", clone)).result).toContain("This is the agent's summary");
    // Lines are logged in order, so a warning would stand before this notice.
    expect(await client.logWith(["subrief show"])).not.toContain("Run: subrief");
  });

  test("an executable that is missing, crashes, babbles or hangs harms nothing, and the log says so", async () => {
    const [project, copy] = [sandbox.addProject("broken"), join(sandbox.root, "subrief")];
    copyFileSync(BINARY, copy);
    await sandbox.spawn([copy, "install", "--local", "--yes", "--host", "opencode"], { cwd: project });
    rmSync(copy);
    await expectUntouched(client, "missing", project);

    const faults = {
      crashes: "exit 3",
      babbles: "echo '{ no'",
      hangs: '[ "$3" = TaskStart ] && exec sleep 60; exit 0',
    };
    for (const [name, script] of Object.entries(faults)) {
      chmodSync(sandbox.write(copy, `#!/bin/sh\n${script}\n`), 0o755);
      await expectUntouched(client, name, project);
    }
    await client.logWith([`is not at ${copy}`, "it ended with 3", "no answer in 10 s"]);
  });

  test("the skills say to name the host, also those that it takes from Claude Code", async () => {
    const [own, borrowing] = [sandbox.addProject("own"), sandbox.addProject("borrowing")];
    await sandbox.subrief(["install", "--project", "--yes"], own);
    await sandbox.run(["install", "--project", "--yes"], { cwd: borrowing });
    for (const [project, advice] of [
      [own, "`--host opencode`"],
      [borrowing, "`--host` and that host's name"],
    ]) {
      const skills = (await client.request(project, "/skill")).filter(({ name }) =>
        name.startsWith("subrief"),
      );
      expect(skills.map(({ content }) => content.includes(advice))).toEqual([true, true]);
    }
  });

  test("with every scope installed nothing is done twice, and after uninstall nothing fires", async () => {
    const scopes = ["--global", "--project", "--local", "--yes"];
    await sandbox.subrief(["install", ...scopes]);
    const earlier = sandbox.ledger().length;
    // The second round shows that the plugin serves again when the client has loaded it anew.
    for (const name of ["all", "again"]) {
      await reload();
      const { child, result } = await delegateOnce(client, name);
      expect(child.match(/<subrief-context>|Report budget/g)).toEqual(["<subrief-context>", "Report budget"]);
      expect(result.match(/This is the agent.s summary|context-filter/g)).toEqual([
        "This is the agent's summary",
        "context-filter",
      ]);
    }
    const ledger = sandbox.ledger();
    expect(ledger.slice(earlier).filter(({ kind }) => kind === "report")).toHaveLength(2);

    await sandbox.subrief(["uninstall", ...scopes]);
    await reload();
    await expectUntouched(client, "removed");
    expect(sandbox.ledger()).toEqual(ledger);
  });
});
