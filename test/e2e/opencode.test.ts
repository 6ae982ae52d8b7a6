// Briefs, and each way of delegating, under the real OpenCode.
import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { watched } from "../support/opencode/client.ts";
import { API_ERROR, call, delegate, textOf } from "../support/opencode/mock-api.ts";
import {
  agentIn,
  archiveIn,
  pathIn,
  read,
  resultsIn,
  summarised,
  underEachVersion,
} from "../support/opencode/scene.ts";

const CHECK = "Check ledger_pool_size in pool.conf, as we discussed.";

underEachVersion("delegations", (scene) => {
  test("a fact that the parent read reaches the subagent, and the brief stays out of the parent's context", async () => {
    const { sandbox, client, api } = scene;
    sandbox.write(join(sandbox.home, "diary.txt"), "PRIVATE-WORDS");
    const session = await client.open({
      reader: [
        read("pool.conf"),
        ["As @~/diary.txt says, ledger_pool_size is too low.", delegate("checker", CHECK)],
      ],
      checker: [({ text }) => read(archiveIn(text)!), "It is fine."],
    });
    await session.say("Never restart the ledger pool. (role:reader)");

    const [first, second] = api.of("checker");
    expect(first.text).toContain("ledger_pool_size = 7341");
    expect(first.text).toContain("@~/diary.txt");
    expect(first.text).toContain("[subrief] Report budget");
    expect(second.latest).toContain("Never restart the ledger pool.");
    expect(JSON.stringify(second.body)).not.toMatch(/hunter2|PRIVATE-WORDS/);
    const system = first.body.messages.filter(({ role }) => role === "system");
    expect(system.map(textOf).join()).not.toContain("7341");
    expect(JSON.stringify(api.of("reader").at(-1)!.body)).not.toContain("<subrief-context>");
    expect(api.seen("reader")).toMatch(/It is fine\.\n(<\/\w+>\n)+context-filter: appended/);
    expect(sandbox.ledger("delivery")).toMatchObject([{ arrived: true }]);
    if (scene.version === 2) return;
    const [{ parts }] = await client.sessionAt(sandbox.project, agentIn(api.seen("reader"))!).messages();
    expect(parts).toMatchObject([{ text: `${CHECK} (role:checker)` }, { synthetic: true }]);
  });

  test("an agent gets no file that it is denied, and one at another provider gets no brief", async () => {
    scene.sandbox.write("data/customers.csv", "name,email\nPRIVATE_ANNA,anna@example.com\n");
    const task = "Import the customers and check ledger_pool_size, as we discussed.";
    const types = { open: "general", locked: "locked", abroad: "abroad", blind: "blind" };
    const session = await scene.client.open({
      importer: [
        [read("pool.conf"), read("data/customers.csv")],
        Object.entries(types).map(([role, type]) => delegate(role, task, { subagent_type: type })),
      ],
      locked: [read("data/customers.csv")],
    });
    await session.say("The import is due on Friday. (role:importer)");

    const has = (role: string) =>
      ["Friday", "7341", "PRIVATE_ANNA", "archive.txt"].filter((text) => scene.api.seen(role).includes(text));
    expect(has("open")).toEqual(["Friday", "7341", "PRIVATE_ANNA", "archive.txt"]);
    expect(has("locked")).toEqual(["Friday", "7341"]);
    expect(has("blind")).toEqual(["Friday"]);
    expect(has("abroad")).toEqual([]);
    expect(scene.api.seen("abroad")).toContain("[subrief] Report budget");
  });

  test("the parent reads each of several saved reports unasked, and another project's agent has to ask", async () => {
    const { sandbox, client, api } = scene;
    const session = await client.open({
      many: [[delegate("one", "Look."), delegate("two", "Look.")], ({ latest }) => read(pathIn(latest))],
      one: [summarised("ONE")],
      two: [summarised("TWO")],
    });
    await session.say("Go on. (role:many)");

    const [, arrived, reread] = api.of("many");
    const results = resultsIn(arrived);
    expect(results.map((text) => scene.savedIn(text))).toEqual([summarised("ONE"), summarised("TWO")]);
    expect(reread.latest).toContain("ONE-DETAIL");
    const path = pathIn(results[0]);
    expect(path).toStartWith(join(sandbox.project, ".git", "subrief"));
    expect(sandbox.ledger("read-back")).toMatchObject([{ path }]);
    expect(readdirSync(sandbox.project).sort()).toEqual([".git", "data", "pool.conf"]);
    expect(await askedFor(path, sandbox.addProject("other"))).toEqual(["external_directory"]);
  });

  test("outside a repository no archive is named, and a report lies where every agent has to ask", async () => {
    const folder = join(scene.sandbox.home, "plain");
    mkdirSync(folder);
    const session = await scene.client.open(
      { loose: [delegate("stray", CHECK)], stray: [summarised("STRAY")] },
      folder,
    );
    await session.say("Never restart the ledger pool. (role:loose)");
    expect(scene.api.seen("stray")).toContain("Never restart");
    expect(archiveIn(scene.api.seen("stray"))).toBeUndefined();
    expect(scene.savedIn(scene.api.seen("loose"))).toBe(summarised("STRAY"));
    expect(readdirSync(folder)).toEqual([]);
    expect(await askedFor(pathIn(scene.api.seen("loose")), scene.sandbox.project)).toEqual([
      "external_directory",
    ]);
  });

  /** Has an agent of a project read a file, and returns the permissions for which the person is then asked. */
  async function askedFor(path: string, project: string) {
    const session = await scene.client.open({ nosy: [read(path)] }, project);
    let isOver = false;
    const turn = session.say("Go on. (role:nosy)").finally(() => (isOver = true));
    let questions: string[] = [];
    while (!isOver && questions.length === 0) questions = await Bun.sleep(50).then(session.questions);
    await session.interrupt();
    await turn;
    return questions;
  }

  test.if(scene.version === 1)(
    "a toast tells the person of a summary, and its command prints the whole report",
    async () => {
      const { toast } = await scene.client.awaitToast();
      const session = await scene.client.open({
        host: [delegate("guest", "Look.")],
        guest: [summarised("GUEST")],
      });
      await session.say("Go on. (role:host)");
      const words = /\(subrief (show \w+)\)/.exec((await toast).message)![1].split(" ");
      expect((await scene.sandbox.run(words)).stdout.trim()).toBe(summarised("GUEST"));
      expect(scene.api.seen("host")).not.toContain("subrief show");
    },
  );

  test("a resumed agent gets the contract again, no second brief, and a saved report of its own", async () => {
    const session = await scene.client.open({
      resumer: [
        read("pool.conf"),
        delegate("twice", CHECK),
        ({ latest }) => delegate("twice", "Check pool.conf again.", { task_id: agentIn(latest) }),
      ],
      twice: [summarised("FIRST"), summarised("SECOND")],
    });
    await session.say("Go on. (role:resumer)");

    expect(scene.api.of("twice")[1].latest).toMatch(
      /^Check pool.conf again. \S+\n+\[subrief\] Report budget/,
    );
    expect(scene.api.seen("resumer")).not.toContain("-DETAIL");
    const saved = scene.api
      .of("resumer")
      .slice(2)
      .map(({ latest }) => scene.savedIn(latest));
    expect(saved).toEqual([summarised("FIRST"), summarised("SECOND")]);
  });

  test("an agent that is resumed after it failed is still held to its budget", async () => {
    const session = await scene.client.open({
      patient: [
        delegate("flaky", "Look."),
        ({ latest }) => delegate("flaky", "Try again.", { task_id: agentIn(latest) }),
      ],
      flaky: [API_ERROR, summarised("FLAKY")],
    });
    await session.say("Go on. (role:patient)");
    expect(scene.api.seen("patient")).not.toContain("-DETAIL");
    expect(scene.savedIn(scene.api.seen("patient"))).toBe(summarised("FLAKY"));
  });

  // OpenCode 2 lets only its own parent resume an agent.
  test.if(scene.version === 1)(
    "an agent that a fork of its parent resumes is held to its budget there",
    async () => {
      const session = await scene.client.open({
        forker: [
          delegate("shared", "Look."),
          "Done.",
          ({ text }) => delegate("shared", "Look again.", { task_id: agentIn(text) }),
        ],
        shared: ["Nothing yet.", summarised("SHARED")],
      });
      await session.say("Go on. (role:forker)");
      await (await session.fork()).say("Ask it again.");
      expect(scene.api.seen("forker")).not.toContain("-DETAIL");
      expect(scene.savedIn(scene.api.seen("forker"))).toBe(summarised("SHARED"));
    },
  );

  test("a command that runs as a subtask is a delegation", async () => {
    const told = watched("Seen.");
    const session = await scene.client.open({
      asker: [read("pool.conf"), "Read.", told.play],
      errand: [summarised("ERRAND")],
    });
    await session.say("Go on. (role:asker)");
    await session.command("errand", "ledger_pool_size in pool.conf, as we discussed");
    const { text } = await told.played;
    expect(scene.api.seen("errand")).toContain("7341");
    expect(text).not.toContain("-DETAIL");
    expect(scene.savedIn(text)).toBe(summarised("ERRAND"));
  });

  test("after a compaction the saved reports are listed once, and a brief still draws on what came before", async () => {
    const session = await scene.client.open({
      lister: [read("pool.conf"), delegate("listed", "Look."), "Done.", "Much.", delegate("later", CHECK)],
      listed: [summarised("LISTED")],
    });
    await session.say("Go on. (role:lister)");
    const path = pathIn(scene.api.seen("lister"));
    await session.compact();
    await session.say("What did it find? (role:lister)");
    await session.say("And now?");
    const [next, later] = scene.api.of("lister").slice(-3);
    expect(next.latest).toContain(`The newest:\n${path}`);
    expect(later.latest).toBe("And now?");
    expect(scene.api.seen("later")).toMatch(/tool read \S*pool\.conf\]\n.*ledger_pool_size = 7341/s);
  });

  test("a parent that is compacted in the middle of its turn gets that list with its next result", async () => {
    const { api } = scene;
    const fillUp = () => {
      api.inputTokens.busy = 199_000;
      api.script.client = [summarize];
      return read("pool.conf");
    };
    const summarize = () => {
      api.inputTokens.busy = 1000;
      return "## Objective\n- A summary. (role:busy)";
    };
    const session = await scene.client.open({
      busy: [delegate("early", "Look."), fillUp, call("bash", { command: "true" })],
      early: [summarised("EARLY")],
    });
    await session.say("Go on. (role:busy)");
    expect(api.of("busy").at(-1)!.latest).toContain(`The newest:\n${pathIn(api.of("busy")[1].latest)}`);
  });

  test("a background agent's own subagent is briefed from it, and log and stats show both", async () => {
    const { sandbox, client, api } = scene;
    const [idle, woken] = [Promise.withResolvers<string>(), watched("Seen.")];
    const session = await client.open({
      top: [delegate("middle", "Lead.", { subagent_type: "lead", background: true }), "Waiting.", woken.play],
      middle: [read("pool.conf"), delegate("leaf", CHECK), () => idle.promise],
      leaf: [({ text }) => read(archiveIn(text)!), summarised("LEAF")],
    });
    await session.say("Go on. (role:top)");
    idle.resolve(summarised("MIDDLE"));

    const { latest } = await woken.played;
    expect(api.of("leaf").map(({ latest }) => latest.includes("7341"))).toEqual([true, true]);
    expect(api.seen("middle")).toContain("LEAF-SUMMARY");
    expect(latest).toContain("MIDDLE-SUMMARY");
    expect(latest + api.seen("middle")).not.toContain("-DETAIL");
    expect(scene.savedIn(latest)).toBe(summarised("MIDDLE"));
    const { delegations } = JSON.parse(await sandbox.subrief(["log", "--json"]));
    expect(delegations.map(({ description }) => description)).toEqual(["middle", "leaf"]);
    expect(JSON.parse(await sandbox.subrief(["stats", "--session", "--json"]))).toMatchObject({
      session: session.id,
      reports: { summarised: 2 },
      briefs: { count: 2, arrived: 2 },
    });
    // The person's first message is in the root's archive, which the nested delegation has not replaced.
    expect(sandbox.read(archiveIn(api.seen("middle"))!)).toContain("(role:top)");
  });

  test("doctor reaches the executable, and no other host's folder has been made", async () => {
    const { sandbox } = scene;
    expect(readdirSync(sandbox.config)).toEqual([]);
    expect(existsSync(join(sandbox.home, ".codex"))).toBe(false);
    expect(await sandbox.subrief(["doctor"])).toContain("executable answered");
  });
});
