// What subrief reads of the real OpenCode's past conversations, and what is left when subrief is gone.
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { longReport } from "../support/client/replies.ts";
import { HAS_CLIENT, OpenCodeSandbox, startClient, VERSIONS, watched } from "../support/opencode/client.ts";
import { API_ERROR, call, delegate } from "../support/opencode/mock-api.ts";
import { read, summarised, underEachVersion } from "../support/opencode/scene.ts";
import { BINARY } from "../support/sandbox.ts";

const auditOf = async (sandbox: OpenCodeSandbox, project?: string) =>
  JSON.parse(await sandbox.subrief(["audit", "--json"], project));

underEachVersion("history", (scene) => {
  test("audit, run while the client does, counts what the mock sent once, through a fork and a compaction", async () => {
    const { sandbox, client, api } = scene;
    const project = scene.projectWith("audited", { enabled: false });
    sandbox.write(join(project, "pool.conf"), "ledger_pool_size = 7341\n");
    const [idle, woken] = [Promise.withResolvers<string>(), watched("Seen.")];
    const calls = [
      delegate("a", "Check ledger_pool_size.", { subagent_type: "explore" }),
      delegate("b", "Look.", { background: true }),
      delegate("c", "Fail."),
    ];
    const session = await client.open(
      {
        past: [read("pool.conf"), calls, "Waiting.", woken.play],
        a: [longReport("A")],
        b: [() => idle.promise],
        c: [API_ERROR],
      },
      project,
    );
    await session.say("Go on. (role:past)");
    idle.resolve(longReport("B", 8000));
    await woken.played;
    await session.say("Thanks.");
    // The summary is one more request that reads the report.
    const readers = (tag: string) =>
      api.of("past").filter(({ text }) => text.includes(`${tag}-DETAIL`)).length + 1;
    const [ofA, ofB] = [readers("A"), readers("B")];
    await session.compact();
    await session.say("After the compaction.");
    await session.fork();
    expect(api.seen("a")).not.toContain("subrief");

    const audit = await auditOf(sandbox, project);
    expect(audit.items).toMatchObject([
      { agentType: "explore", route: "foreground", tokens: 3000, laterRequests: ofA },
      { agentType: "general", route: "notification", tokens: 2000, laterRequests: ofB },
    ]);
    expect(audit.delegations).toMatchObject({ count: 3, withContract: 0 });
    expect(audit.files).toMatchObject({ count: 5, unreadable: [] });
  });

  test("audit counts a summary, and not the report that it replaced", async () => {
    const project = scene.sandbox.addProject("summarised");
    const [idle, woken] = [Promise.withResolvers<string>(), watched("Seen.")];
    const calls = [delegate("near", "Look."), delegate("far", "Look.", { background: true })];
    const session = await scene.client.open(
      { both: [calls, "Waiting.", woken.play], near: [summarised("NEAR")], far: [() => idle.promise] },
      project,
    );
    await session.say("Go on. (role:both)");
    idle.resolve(summarised("FAR"));
    await woken.played;
    const { items, delegations } = await auditOf(scene.sandbox, project);
    expect(items.map(({ tokens }) => tokens < 100)).toEqual([true, true]);
    expect(delegations).toMatchObject({ count: 2, withContract: 2 });
  });

  test("preview, run by an agent, reads that agent's own session", async () => {
    const { sandbox, client, api } = scene;
    const command = `${BINARY} preview --host opencode --task 'Check ledger_pool_size as we discussed.' --json`;
    const session = await client.open({ previewer: [call("bash", { command })] });
    await session.say("See the file. (role:previewer)", join(sandbox.project, "pool.conf"));
    const { transcript, foundBy, tasks } = JSON.parse(api.of("previewer")[1].latest);
    expect([transcript, foundBy]).toEqual([`${sandbox.dataDir}/opencode.db#${session.id}`, "session"]);
    expect(tasks[0].brief).toContain("ledger_pool_size = 7341");
  });

  test("status knows this version, and has seen its hooks fire", async () => {
    const status = JSON.parse(await scene.sandbox.subrief(["status", "--json"]));
    expect(status).toMatchObject({ effective: true, confirmed: true, caveats: [] });
  });
});

/** Starts the client, has it delegate once, and returns what the two models then hold. */
async function delegateOnce(sandbox: OpenCodeSandbox, version: 1 | 2, before = () => {}) {
  await using client = await startClient(sandbox, {}, version);
  const session = await client.open({
    parent: [delegate("child", "Look, as we discussed.")],
    child: [summarised("X")],
  });
  before();
  await session.say("Keep the size at 7341. (role:parent)");
  return { child: client.api.seen("child"), parent: client.api.seen("parent") };
}

/** A plugin for both versions that loads before subrief's, and puts a line before each subagent's result. */
const SIBLING = `export default {
  id: "sibling",
  server: async () => ({ "tool.execute.after": async (_, result) => void (result.output = "[took 2s]\\n" + result.output) }),
  setup: async (host) => void (await host.tool?.hook("execute.after", (event) => {
    event.result = { ...event.result, content: [{ type: "text", text: "[took 2s]" }, ...event.result.content] };
  })),
};`;

for (const version of VERSIONS)
  test.skipIf(!HAS_CLIENT)(
    `under OpenCode ${version} two scopes act once beside another plugin, a missing executable harms nothing, and after uninstall nothing fires`,
    async () => {
      using sandbox = new OpenCodeSandbox();
      sandbox.addProject("project");
      const copy = join(sandbox.root, "subrief");
      copyFileSync(BINARY, copy);
      for (const scope of ["--global", "--local"])
        expect((await sandbox.spawn([copy, "install", scope, "--yes", "--host", "opencode"])).code).toBe(0);
      sandbox.write(join(sandbox.globalDir, "plugins", "a-sibling.js"), SIBLING);
      const working = await delegateOnce(sandbox, version);
      expect(working.child.match(/7341|Report budget/g)).toEqual(["7341", "Report budget"]);
      expect(working.parent).toMatch(/\[took 2s\].*X-SUMMARY/s);
      expect(working.parent).not.toContain("X-DETAIL");

      const lines = sandbox.ledger().length;
      const missing = await delegateOnce(sandbox, version, () => rmSync(copy));
      copyFileSync(BINARY, copy);
      for (const scope of ["--global", "--local"]) await sandbox.subrief(["uninstall", scope, "--yes"]);
      // A plugin that was left behind would now act, since the executable is back and turned on.
      sandbox.write(join(sandbox.globalDir, "subrief.json"), { enabled: true });
      for (const { child, parent } of [missing, await delegateOnce(sandbox, version)]) {
        expect(child).not.toMatch(/7341|subrief/);
        expect(parent).toContain(summarised("X"));
      }
      expect(sandbox.ledger()).toHaveLength(lines);
    },
    120_000,
  );

test.skipIf(!HAS_CLIENT)(
  "after an upgrade to OpenCode 2, audit counts each report of either version once",
  async () => {
    using sandbox = new OpenCodeSandbox();
    sandbox.addProject("project");
    for (const version of VERSIONS) await delegateOnce(sandbox, version);
    using database = new Database(join(sandbox.dataDir, "opencode.db"));
    // OpenCode 2 has copied the two sessions of OpenCode 1.
    expect(database.query("select id from session_v2").all()).toHaveLength(4);
    const { items, files } = await auditOf(sandbox);
    expect(items).toMatchObject([
      { agentType: "general", tokens: 3012 },
      { agentType: "general", tokens: 3012 },
    ]);
    expect(files).toMatchObject({ count: 4, unreadable: [] });
  },
  120_000,
);
