// One server of the real client, with subrief installed globally. Each test has a session and roles of its own.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { longReport } from "../support/client/replies.ts";
import {
  type Client,
  HAS_CLIENT,
  OpenCodeSandbox,
  startClient,
  watched,
} from "../support/opencode/client.ts";
import { API_ERROR, call, delegate, type Turn, textOf } from "../support/opencode/mock-api.ts";
import { BINARY } from "../support/sandbox.ts";

const pathIn = (text: string) => /\/\S+full-report\S*\.md/.exec(text)?.[0] ?? "no path was named";
const agentIn = (text: string) => /<task id="(\w+)"/.exec(text)?.[1];
const read = (filePath: string) => call("read", { filePath });
/** A step that answers only once the client has given up on it. */
const hang = ({ signal }: Turn) =>
  new Promise<string>((done) => signal.addEventListener("abort", () => done("Too late.")));

describe.skipIf(!HAS_CLIENT)("OpenCode", () => {
  let sandbox: OpenCodeSandbox;
  let client: Client;
  /** A project whose config sends long reports back. */
  let strict: string;

  beforeAll(async () => {
    sandbox = new OpenCodeSandbox();
    sandbox.addProject("project");
    strict = sandbox.addProject("strict");
    sandbox.write(join(strict, ".opencode", "subrief.json"), { overflow: "send-back" });
    sandbox.write("pool.conf", "# The ledger pool\nledger_pool_size = 7341\nDB_PASSWORD=hunter2-Zq81xLm0\n");
    await sandbox.subrief(["install", "--global", "--yes"]);
    client = await startClient(sandbox);
  }, 120_000);

  afterAll(async () => {
    await client?.[Symbol.asyncDispose]();
    sandbox[Symbol.dispose]();
  });

  test("a fact that the parent read reaches the subagent, in a hidden part beside an unchanged task", async () => {
    sandbox.write(join(sandbox.home, "diary.txt"), "PRIVATE-WORDS");
    const task = "Check ledger_pool_size in pool.conf.";
    const session = await client.open({
      reader: [
        read("pool.conf"),
        ["As @~/diary.txt says, ledger_pool_size is too low.", delegate("checker", task)],
      ],
      checker: [({ text }) => read(/\/\S+archive\.txt/.exec(text)![0]), "It is fine."],
    });
    await session.say("Never restart the ledger pool. (role:reader)");

    const { api } = client;
    const [first, second] = api.of("checker");
    expect(first.text).toContain("ledger_pool_size = 7341");
    expect(first.text).toContain("@~/diary.txt");
    expect(first.text).toContain("[subrief] Report budget");
    expect(second.latest).toContain("Never restart the ledger pool.");
    expect(JSON.stringify(second.body)).not.toMatch(/hunter2|PRIVATE-WORDS/);
    expect(
      first.body.messages
        .filter(({ role }) => role === "system")
        .map(textOf)
        .join(),
    ).not.toContain("7341");
    expect(JSON.stringify(api.of("reader").at(-1)!.body)).not.toContain("<subrief-context>");
    expect(api.seen("reader")).toMatch(/It is fine\.\n<\/task_result>\n<\/task>\ncontext-filter: appended/);

    const [{ parts }] = await client.sessionAt(sandbox.project, agentIn(api.seen("reader"))!).messages();
    expect(parts).toMatchObject([{ text: `${task} (role:checker)` }, { synthetic: true }]);
    expect(sandbox.ledger("delivery")).toMatchObject([{ arrived: true }]);
  });

  test("each of several long reports becomes a digest, and the parent reads the whole one without a prompt", async () => {
    const reports = { near: longReport("NEAR"), cut: longReport("CUT", 90_000), roomy: longReport("ROOMY") };
    const session = await client.open({
      many: [
        [
          delegate("near", "Look."),
          delegate("cut", "Look further."),
          delegate("roomy", "Look. [report-budget: 5000]"),
        ],
        ({ latest }) => read(pathIn(latest)),
      ],
      near: [reports.near],
      cut: [reports.cut],
      roomy: [reports.roomy],
    });
    await session.say("Go on. (role:many)");

    const [, arrived, reread] = client.api.of("many");
    const [near, cut, roomy] = arrived.body.messages.filter(({ role }) => role === "tool").map(textOf);
    for (const [digest, report] of [
      [near, reports.near],
      [cut, reports.cut],
    ]) {
      expect(digest).toContain(report.slice(0, 30));
      expect(digest).not.toContain("-DETAIL");
      expect(digest.length).toBeLessThan(6000);
      expect(sandbox.read(pathIn(digest))).toBe(report);
    }
    expect(dirname(pathIn(near))).not.toBe(dirname(pathIn(cut)));
    expect(roomy).toContain(reports.roomy);
    expect(client.api.of("near")).toHaveLength(1);
    expect(reread.latest).toContain("NEAR-DETAIL");
    expect(sandbox.ledger("read-back")).toMatchObject([{ path: pathIn(near) }]);
    expect(readdirSync(sandbox.project).sort()).toEqual([".git", "pool.conf"]);
  });

  test("a toast tells the person of a digest, and its command prints the whole report", async () => {
    const { toast } = await client.awaitToast();
    const session = await client.open({ host: [delegate("guest", "Look.")], guest: [longReport("GUEST")] });
    await session.say("Go on. (role:host)");
    const words = /\(subrief (show \w+)\)/.exec((await toast).message)![1].split(" ");
    expect((await sandbox.run(words)).stdout.trim()).toBe(longReport("GUEST").trim());
    expect(client.api.seen("host")).not.toContain("subrief show");
  });

  test("a digest shrinks when its parent is about to be compacted", async () => {
    client.api.inputTokens.full = 191_000;
    const session = await client.open({
      full: [read("pool.conf"), delegate("late", "Look.")],
      late: [longReport("LATE")],
    });
    await session.say("Go on. (role:full)");
    const { latest } = client.api.of("full").at(-1)!;
    expect(latest).toContain("LATE-VERDICT");
    expect(latest.length).toBeLessThan(1700);
  });

  test("a resumed agent gets the contract again, no second brief, and a digest of its own", async () => {
    const session = await client.open({
      resumer: [
        read("pool.conf"),
        delegate("twice", "Check ledger_pool_size in pool.conf."),
        ({ latest }) => delegate("twice", "Check pool.conf again.", { task_id: agentIn(latest) }),
      ],
      twice: [longReport("FIRST"), longReport("SECOND")],
    });
    await session.say("Go on. (role:resumer)");

    expect(client.api.of("twice")[1].latest).toMatch(
      /^Check pool.conf again. \S+\n\[subrief\] Report budget/,
    );
    expect(client.api.seen("resumer")).not.toContain("-DETAIL");
    const saved = client.api
      .of("resumer")
      .slice(2)
      .map(({ latest }) => sandbox.read(pathIn(latest)));
    expect(saved).toEqual([longReport("FIRST"), longReport("SECOND")]);
  });

  test("an agent that a fork of its parent resumes is held to its budget there", async () => {
    const session = await client.open({
      forker: [
        delegate("shared", "Look."),
        "Done.",
        ({ text }) => delegate("shared", "Look again.", { task_id: agentIn(text) }),
      ],
      shared: ["Nothing yet.", longReport("SHARED")],
    });
    await session.say("Go on. (role:forker)");
    await client.sessionAt(sandbox.project, (await session.post("fork")).id).say("Ask it again.");
    expect(client.api.seen("forker")).not.toContain("-DETAIL");
    expect(sandbox.read(pathIn(client.api.seen("forker")))).toBe(longReport("SHARED"));
  });

  test("a command that runs as a subtask is a delegation", async () => {
    const session = await client.open({ asker: [read("pool.conf")], errand: [longReport("ERRAND")] });
    await session.say("Go on. (role:asker)");
    await session.post("command", { command: "errand", arguments: "ledger_pool_size in pool.conf" });
    expect(client.api.seen("errand")).toContain("7341");
    expect(client.api.seen("asker")).not.toContain("-DETAIL");
    expect(sandbox.read(pathIn(client.api.seen("asker")))).toBe(longReport("ERRAND"));
  });

  test("after a compaction the saved reports are listed once, with the next prompt", async () => {
    const session = await client.open({
      lister: [delegate("listed", "Look.")],
      listed: [longReport("LISTED")],
    });
    await session.say("Go on. (role:lister)");
    const path = pathIn(client.api.seen("lister"));
    await session.post("summarize", { providerID: "mock", modelID: "large" });
    await session.say("What did it find? (role:lister)");
    await session.say("And now?");
    const [next, later] = client.api.of("lister").slice(-2);
    expect(next.latest).toContain(`newest first:\n${path}`);
    expect(later.latest).toBe("And now?");
  });

  test("a parent that is compacted in the middle of its turn gets that list with its next result", async () => {
    const { api } = client;
    const fillUp = () => {
      api.inputTokens.busy = 199_000;
      api.script.client = [summarize];
      return read("pool.conf");
    };
    const summarize = () => {
      api.inputTokens.busy = 1000;
      return "A summary. (role:busy)";
    };
    const session = await client.open({
      busy: [delegate("early", "Look."), fillUp, read("pool.conf")],
      early: [longReport("EARLY")],
    });
    await session.say("Go on. (role:busy)");
    const path = pathIn(api.of("busy")[1].latest);
    expect(api.of("busy").at(-1)!.latest).toContain(`newest first:\n${path}`);
  });

  test("an agent that is resumed after it failed is still held to its budget", async () => {
    const session = await client.open({
      patient: [
        delegate("flaky", "Look."),
        ({ latest }) => delegate("flaky", "Try again.", { task_id: /task_id: (\w+)/.exec(latest)![1] }),
      ],
      flaky: [API_ERROR, longReport("FLAKY")],
    });
    await session.say("Go on. (role:patient)");
    expect(client.api.seen("patient")).not.toContain("-DETAIL");
    expect(sandbox.read(pathIn(client.api.seen("patient")))).toBe(longReport("FLAKY"));
  });

  test("a subagent's own subagent is briefed from it, and a background report becomes a digest", async () => {
    const woken = watched("Seen.");
    const idle = Promise.withResolvers<string>();
    const session = await client.open({
      top: [delegate("middle", "Lead.", { subagent_type: "lead", background: true }), "Waiting.", woken.play],
      middle: [
        read("pool.conf"),
        delegate("leaf", "Check ledger_pool_size in pool.conf."),
        () => idle.promise,
      ],
      leaf: [({ text }) => read(/\/\S+archive\S*\.txt/.exec(text)![0]), longReport("LEAF")],
    });
    await session.say("Go on. (role:top)");
    idle.resolve(longReport("MIDDLE"));

    const { latest } = await woken.played;
    expect(client.api.of("leaf").map(({ latest }) => latest.includes("7341"))).toEqual([true, true]);
    expect(client.api.seen("middle")).toContain("LEAF-VERDICT");
    expect(latest).toMatch(/<summary>Background task completed.*MIDDLE-VERDICT/s);
    expect(latest + client.api.seen("middle")).not.toContain("-DETAIL");
    expect(sandbox.read(pathIn(latest))).toBe(longReport("MIDDLE"));
    const { delegations } = JSON.parse(await sandbox.subrief(["log", "--json"]));
    expect(delegations.map(({ description }) => description)).toEqual(["middle", "leaf"]);
    expect(JSON.parse(await sandbox.subrief(["stats", "--session", "--json"]))).toMatchObject({
      session: session.id,
      reports: { digested: 2 },
      briefs: { count: 2, arrived: 2 },
    });
    // The person's first message is in the root's archive, which the nested delegation has not replaced.
    const archive = /\/\S+archive\.txt/.exec(client.api.seen("middle"))![0];
    expect(sandbox.read(archive)).toContain("(role:top)");
  });

  test("a report is sent back once, to the same agent and model, and its path arrives whatever the answer", async () => {
    const roles = ["obeys", "repeats", "fails"];
    const session = await client.open(
      {
        guard: [roles.map((role) => delegate(role, "Look.", { subagent_type: "explore" }))],
        obeys: [longReport("OBEYS"), "SHORT-ANSWER"],
        repeats: [longReport("REPEATS", 20_000), longReport("REPEATS", 20_000)],
        fails: [longReport("FAILS"), API_ERROR],
      },
      strict,
    );
    await session.say("Go on. (role:guard)");

    const results = client.api
      .of("guard")[1]
      .body.messages.filter(({ role }) => role === "tool")
      .map(textOf);
    expect(results[0]).toContain("SHORT-ANSWER");
    expect(results.join()).not.toContain("-DETAIL");
    for (const [index, role] of roles.entries()) {
      const [first, second, ...more] = client.api.of(role);
      expect(second.latest).toContain("was not delivered");
      expect([second.body.model, second.body.tools, more]).toEqual(["small", first.body.tools, []]);
      expect(sandbox.read(pathIn(results[index]))).toBe(
        longReport(role.toUpperCase(), role === "repeats" ? 20_000 : 12_000),
      );
    }
  });

  test("a background report that was sent back is answered, although the person wrote in the meantime", async () => {
    const [idle, shortened] = [Promise.withResolvers<string>(), Promise.withResolvers<string>()];
    const [sentBack, woken] = [watched(() => shortened.promise), watched("Seen.")];
    const session = await client.open(
      {
        chatty: [delegate("slow", "Look.", { background: true }), "Waiting.", "Still waiting.", woken.play],
        slow: [() => idle.promise, sentBack.play],
      },
      strict,
    );
    await session.say("Go on. (role:chatty)");
    idle.resolve(longReport("SLOW"));
    await sentBack.played;
    await session.say("Any news?");
    shortened.resolve("SHORT-AT-LAST");

    const { latest, text } = await woken.played;
    expect(latest).toContain("SHORT-AT-LAST");
    expect(text).not.toContain("-DETAIL");
    expect(sandbox.read(pathIn(latest))).toBe(longReport("SLOW"));
  });

  test("an interrupt stops an agent that was sent back, and the next prompt names its report", async () => {
    const sentBack = watched(hang);
    const session = await client.open(
      { hasty: [delegate("stopped", "Look.")], stopped: [longReport("STOPPED"), sentBack.play] },
      strict,
    );
    const turn = session.say("Go on. (role:hasty)");
    const stopped = hang(await sentBack.played);
    await session.post("abort");
    await Promise.all([turn, stopped]);
    await session.say("What did it find?");
    await session.say("And now?");

    const [, next, later] = client.api.of("hasty");
    expect(next.text).not.toContain("-DETAIL");
    expect(sandbox.read(pathIn(next.latest))).toBe(longReport("STOPPED"));
    expect(later.latest).toBe("And now?");
  });

  test("a subagent that is resumed after an interrupt is told of its own subagent's report", async () => {
    const sentBack = watched(hang);
    const session = await client.open(
      {
        boss: [delegate("chief", "Lead.", { subagent_type: "lead" })],
        chief: [delegate("hand", "Look.")],
        hand: [longReport("HAND"), sentBack.play],
      },
      strict,
    );
    const turn = session.say("Go on. (role:boss)");
    const stopped = hang(await sentBack.played);
    await session.post("abort");
    await Promise.all([turn, stopped]);
    const [chief] = await client.request(strict, `/session/${session.id}/children`);
    client.api.script.boss = [delegate("chief", "Go on.", { subagent_type: "lead", task_id: chief.id })];
    await session.say("Try again.");

    expect(sandbox.read(pathIn(client.api.of("chief")[1].latest))).toBe(longReport("HAND"));
    expect(client.api.seen("boss")).not.toContain("full-report");
  });

  test("audit, run while the client does, counts what the mock sent once, through a fork and a compaction", async () => {
    const project = sandbox.addProject("audited");
    await sandbox.subrief(["disable", "--project"], project);
    sandbox.write(join(project, "pool.conf"), "ledger_pool_size = 7341\n");
    const [idle, woken] = [Promise.withResolvers<string>(), watched("Seen.")];
    const session = await client.open(
      {
        past: [
          read("pool.conf"),
          [
            delegate("a", "Check ledger_pool_size.", { subagent_type: "explore" }),
            delegate("b", "Look.", { background: true }),
            delegate("c", "Fail."),
          ],
          "Waiting.",
          woken.play,
        ],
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
    await session.post("summarize", { providerID: "mock", modelID: "large" });
    await session.say("After the compaction.");
    await session.post("fork");
    expect(client.api.seen("a")).not.toContain("subrief");

    const audit = JSON.parse(await sandbox.subrief(["audit", "--json"], project));
    // The summary is one more request that read the report.
    const readers = (tag: string) =>
      client.api.of("past").filter(({ text }) => text.includes(`${tag}-DETAIL`)).length + 1;
    expect(audit.items).toMatchObject([
      { agentType: "explore", route: "foreground", tokens: 3000, laterRequests: readers("A") },
      { agentType: "general", route: "notification", tokens: 2000, laterRequests: readers("B") },
    ]);
    expect(audit.delegations).toMatchObject({ count: 3, withContract: 0 });
    expect(audit.files).toMatchObject({ count: 5, unreadable: [] });
  });

  test("preview, run by an agent, reads that agent's own session", async () => {
    const command = `${BINARY} preview --host opencode --task 'Check ledger_pool_size.' --json`;
    const session = await client.open({ previewer: [call("bash", { command, description: "Preview" })] });
    await session.say("See the file. (role:previewer)", {
      type: "file",
      mime: "text/plain",
      filename: "pool.conf",
      url: `file://${sandbox.project}/pool.conf`,
    });
    const { transcript, foundBy, tasks } = JSON.parse(client.api.of("previewer")[1].latest);
    expect([transcript, foundBy]).toEqual([`${sandbox.dataDir}/opencode.db#${session.id}`, "session"]);
    expect(tasks[0].brief).toContain("ledger_pool_size = 7341");
  });

  test("no hook has failed, and no other host's folder has been made", async () => {
    expect(sandbox.ledger("error")).toEqual([]);
    expect(readdirSync(sandbox.config)).toEqual([]);
    expect(existsSync(join(sandbox.home, ".codex"))).toBe(false);
    expect(await sandbox.subrief(["doctor"])).toContain("executable answered");
  });
});
