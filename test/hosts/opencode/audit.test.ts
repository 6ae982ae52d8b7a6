import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { OpenCodeSandbox } from "../../support/opencode/client.ts";
import { assistant, task, text, user, writeDatabase } from "./messages.ts";

const auditOf = async (sandbox: OpenCodeSandbox, ...args: string[]) =>
  JSON.parse(await sandbox.subrief(["audit", "--json", ...args]));

const delegation = (agentId: string, chars: number) => [
  user(text("Go on.")),
  assistant(task(agentId, "x ".repeat(chars / 2))),
];

function twoProjects(sandbox: OpenCodeSandbox) {
  return writeDatabase(join(sandbox.dataDir, "opencode.db"), [
    { id: "ses_root", directory: sandbox.project, messages: delegation("ses_lead", 8000) },
    {
      id: "ses_lead",
      parent: "ses_root",
      directory: join(sandbox.project, "src"),
      messages: delegation("ses_leaf", 400),
    },
    { id: "ses_other", directory: `${sandbox.project}-old`, messages: delegation("ses_far", 40) },
  ]);
}

test("audit reads this project's sessions before an install, and all of them with --all", async () => {
  using sandbox = new OpenCodeSandbox();
  using _ = twoProjects(sandbox);
  const [own, all] = [await auditOf(sandbox), await auditOf(sandbox, "--all")];
  expect(own.items.map(({ tokens }) => tokens)).toEqual([2000, 100]);
  expect([own.reports.conversations, all.reports.conversations, all.items.length]).toEqual([1, 2, 3]);
});

test("audit reads past a write that is under way, and sees none of it", async () => {
  using sandbox = new OpenCodeSandbox();
  using database = twoProjects(sandbox);
  database.run("begin immediate; delete from part");
  expect((await auditOf(sandbox)).items).toHaveLength(2);
});

test("audit leaves no file beside a database that is closed, whatever its path holds", async () => {
  using sandbox = new OpenCodeSandbox();
  const folder = join(sandbox.home, "50% of #1 é");
  const session = { id: "ses_a", directory: sandbox.project, messages: delegation("ses_b", 40) };
  writeDatabase(join(folder, "copy.db"), [session]).close();
  const before = readdirSync(folder);
  expect((await auditOf(sandbox, join(folder, "copy.db"))).items).toHaveLength(1);
  expect(readdirSync(folder)).toEqual(before);
});

test("audit counts a damaged row, and names a database that it cannot read", async () => {
  using sandbox = new OpenCodeSandbox();
  using database = twoProjects(sandbox);
  database.run("update part set data = '{' where id = 'ses_lead-1-1'");
  const broken = sandbox.write(
    join(sandbox.dataDir, "opencode-dev.db"),
    "not a database, but long enough for a header",
  );
  const { items, files } = await auditOf(sandbox);
  expect(items).toHaveLength(1);
  expect(files).toMatchObject({ skippedLines: [{ count: 1 }], unreadable: [{ path: broken }] });
});

test("audit never opens the client's keys", async () => {
  using sandbox = new OpenCodeSandbox();
  sandbox.write(join(sandbox.dataDir, "auth.json"), { key: "made-up" });
  expect((await auditOf(sandbox, "--all")).files).toMatchObject({ count: 0, unreadable: [] });
});

test("audit reads an export, and counts a report that the client cut as the parent saw it", async () => {
  using sandbox = new OpenCodeSandbox();
  const output = `<task id="ses_b" state="completed">\n<task_result>\n${"y".repeat(400)}`;
  const path = sandbox.write("session.json", {
    info: { id: "ses_a" },
    messages: [assistant(task("ses_b", "", { output }))],
  });
  expect((await auditOf(sandbox, path)).items).toMatchObject([{ tokens: 100, agentType: "explore" }]);
});

test("preview takes the newest session that is no subagent's, without what the person has undone", async () => {
  using sandbox = new OpenCodeSandbox();
  const messages = [user(text("The port is 8443.")), user(text("The port is 9999."))];
  using _ = writeDatabase(join(sandbox.dataDir, "opencode.db"), [
    { id: "ses_a", directory: sandbox.project, messages, undoneFrom: 1 },
    { id: "ses_b", parent: "ses_a", directory: sandbox.project, messages: [user(text("The port is 1."))] },
  ]);
  const brief = await sandbox.subrief(["preview", "--task", "Check that port.", "--print"]);
  expect(brief.match(/port is \d+/g)).toEqual(["port is 8443"]);
});

test("preview says how to name a session when it is given the whole database", async () => {
  using sandbox = new OpenCodeSandbox();
  using database = twoProjects(sandbox);
  const preview = sandbox.subrief(["preview", "--task", "Look.", "--transcript", database.filename]);
  await expect(preview).rejects.toThrow("add # and the id of one");
});

test("audit reads the database that OPENCODE_DB names, and says if it is missing", async () => {
  using sandbox = new OpenCodeSandbox();
  const session = { id: "ses_a", directory: sandbox.project, messages: delegation("ses_b", 40) };
  const path = join(sandbox.dataDir, "work.db");
  using _ = writeDatabase(path, [session]);
  for (const name of ["work.db", path]) {
    sandbox.env.OPENCODE_DB = name;
    expect([(await auditOf(sandbox)).items.length, (await auditOf(sandbox, "--all")).items.length]).toEqual([
      1, 1,
    ]);
  }
  sandbox.env.OPENCODE_DB = "gone.db";
  expect((await auditOf(sandbox)).files.unreadable).toMatchObject([
    { path: join(sandbox.dataDir, "gone.db") },
  ]);
});

test("audit reads the older JSON storage, and counts once a session that was copied into the database", async () => {
  using sandbox = new OpenCodeSandbox();
  const storage = join(sandbox.dataDir, "storage");
  for (const id of ["ses_old", "ses_copied"]) {
    sandbox.write(join(storage, "session", "p", `${id}.json`), {
      id,
      directory: sandbox.project,
      time: { updated: 1 },
    });
    sandbox.write(join(storage, "message", id, "msg.json"), { id: `msg_${id}`, role: "assistant" });
    sandbox.write(join(storage, "part", `msg_${id}`, "prt.json"), task(`${id}_child`, "x ".repeat(200)));
  }
  const copied = { id: "ses_copied", directory: sandbox.project, messages: delegation("ses_b", 40) };
  using _ = writeDatabase(join(sandbox.dataDir, "opencode.db"), [copied]);
  const { items, files } = await auditOf(sandbox);
  expect(items.map(({ tokens }) => tokens)).toEqual([100, 10]);
  expect(files).toMatchObject({ count: 2, unreadable: [] });
});

test("audit names history in a layout that it does not know, and reads the rest", async () => {
  using sandbox = new OpenCodeSandbox();
  using database = twoProjects(sandbox);
  database.run("create table session_v3 (id)");
  const [first, damaged] = [
    join(sandbox.dataDir, "project", "app", "storage"),
    join(sandbox.dataDir, "storage"),
  ];
  sandbox.write(join(first, "session", "info", "ses_a.json"), { id: "ses_a" });
  sandbox.write(join(damaged, "session", "p", "ses_b.json"), "{");
  for (const { items, files } of [await auditOf(sandbox), await auditOf(sandbox, "--all")]) {
    expect(items.length).toBeGreaterThan(1);
    expect(files.unreadable.map(({ path }) => path)).toEqual([database.filename, damaged, first]);
  }
});

test("audit reads what OpenCode 2 exports", async () => {
  using sandbox = new OpenCodeSandbox();
  const notice = `<subagent sessionID="ses_b" state="completed" description="Look">\n${"y".repeat(400)}\n</subagent>`;
  const info = { id: "ses_a", location: { directory: sandbox.project } };
  const path = sandbox.write("session.json", { info, messages: [{ type: "synthetic", text: notice }] });
  expect((await auditOf(sandbox, path)).items).toMatchObject([{ tokens: 100, route: "notification" }]);
});
