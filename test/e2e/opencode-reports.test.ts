// A report's fate under the real OpenCode, from the foreground and from the background.
import { expect, test } from "bun:test";
import { dirname } from "node:path";
import { longReport } from "../support/client/replies.ts";
import { watched } from "../support/opencode/client.ts";
import {
  API_ERROR,
  call,
  delegate,
  OUT_OF_TOKENS,
  type Step,
  type Version,
} from "../support/opencode/mock-api.ts";
import { hang, pathIn, resultsIn, summarised, underEachVersion } from "../support/opencode/scene.ts";

const LONG = longReport("X");
const WHOLE = `${LONG}\n<report-whole/>`;
const HUGE = `${longReport("X", 90_000)}\n<report-whole/>`;
const JSON_REPORT = JSON.stringify({ findings: LONG });
const WORK = [call("write", { filePath: "made.txt", content: "Half." }), call("bash", { command: "exit 3" })];

interface Row {
  name: string;
  /** Each of these is one request to the subagent's model, and there are no others. */
  steps: Step[];
  gets: string[];
  /** What the parent is told the path of. It gets none of that report's detail, unless `gets` says so. */
  saved?: string;
  task?: string;
  only?: Version;
  /** What differs in the background. */
  background?: Pick<Row, "gets" | "saved">;
}

const FATES: Row[] = [
  {
    name: "a report within its budget arrives whole",
    steps: [longReport("X", 5900)],
    gets: [longReport("X", 5900)],
  },
  { name: "one JSON value arrives whole", steps: [JSON_REPORT], gets: [JSON_REPORT] },
  {
    name: "a task can name a larger budget",
    task: "Look. [report-budget: 5000]",
    steps: [LONG],
    gets: [LONG],
  },
  { name: "a report that is marked whole arrives whole", steps: [WHOLE], gets: [LONG] },
  {
    name: "a summary replaces its report",
    steps: [summarised("X")],
    gets: ["X-SUMMARY"],
    saved: summarised("X"),
  },
  {
    name: "a summary replaces a report that the host would cut",
    steps: [summarised("X", 90_000)],
    gets: ["X-SUMMARY"],
    saved: summarised("X", 90_000),
  },
  {
    name: "a report with neither tag is sent back once",
    steps: [LONG, "X-SHORT"],
    gets: ["X-SHORT"],
    saved: LONG,
  },
  { name: "a report that is still long arrives whole", steps: [LONG, LONG], gets: [LONG], saved: LONG },
  {
    name: "a report that cannot be asked for again arrives whole",
    steps: [LONG, API_ERROR],
    gets: ["X-VERDICT", "X-DETAIL"],
    saved: LONG,
  },
  {
    name: "a report becomes a digest only where the host would cut it",
    steps: [HUGE],
    gets: ["X-VERDICT", "is incomplete"],
    saved: HUGE,
    background: { gets: [HUGE.slice(0, -20)], saved: undefined },
  },
  {
    name: "an agent that failed is said not to have finished",
    steps: [...WORK, API_ERROR],
    gets: ["did not finish: it failed", "made.txt", "Its last command failed: exit 3", "To resume it"],
  },
  {
    name: "an agent that returned nothing says so",
    steps: [...WORK, ""],
    gets: ["ended without a report", "made.txt"],
  },
  {
    name: "an agent that ran out of tokens says so",
    // OpenCode 2 asks such an agent to go on.
    only: 1,
    steps: [["It began", OUT_OF_TOKENS]],
    gets: ["It began", "cut off"],
  },
];

underEachVersion("reports", (scene) => {
  for (const background of [false, true])
    for (const [index, fate] of FATES.entries())
      test.if((fate.only ?? scene.version) === scene.version)(
        `${fate.name}, in the ${background ? "background" : "foreground"}`,
        async () => {
          const { steps, gets, saved, task = "Look." } = { ...fate, ...(background && fate.background) };
          const [parent, child] = ["parent", "child"].map((role) => `${role}${index}${background}`);
          const [idle, told] = [Promise.withResolvers<void>(), watched("Seen.")];
          const first: Step = async () => {
            if (background) await idle.promise;
            return steps[0] as string;
          };
          const session = await scene.client.open({
            [parent]: [delegate(child, task, { background }), ...(background ? ["Waiting."] : []), told.play],
            [child]: [first, ...steps.slice(1)],
          });
          await session.say(`Go on. (role:${parent})`);
          idle.resolve();

          const { latest } = await told.played;
          for (const text of gets) expect(latest).toContain(text);
          expect(latest.includes("X-DETAIL")).toBe(gets.join().includes("X-DETAIL"));
          expect(latest.includes("full-report") ? scene.savedIn(latest) : undefined).toBe(saved);
          expect(scene.api.of(child)).toHaveLength(steps.length);
          expect(scene.api.of(parent)).toHaveLength(background ? 3 : 2);
        },
      );

  test("a parent that cannot open files gets a long report whole", async () => {
    const session = await scene.client.open({
      root: [delegate("sightless", "Lead.", { subagent_type: "blind" })],
      sightless: [delegate("finder", "Look.")],
      finder: [LONG],
    });
    await session.say("Go on. (role:root)");
    expect(scene.api.seen("sightless")).toContain(LONG);
    expect(scene.api.of("finder")).toHaveLength(1);
  });

  test("under the digest setting, each of several long reports becomes a digest with no further request", async () => {
    const reports = { near: longReport("NEAR"), cut: longReport("CUT", 90_000) };
    const session = await scene.client.open(
      {
        many: [[delegate("near", "Look."), delegate("cut", "Look further.")]],
        near: [reports.near],
        cut: [reports.cut],
      },
      scene.projectWith("digesting", { overflow: "digest" }),
    );
    await session.say("Go on. (role:many)");

    const digests = resultsIn(scene.api.of("many")[1]);
    for (const [index, [role, report]] of Object.entries(reports).entries()) {
      expect(digests[index]).toContain(report.slice(0, 30));
      expect(digests[index]).not.toContain("-DETAIL");
      expect(digests[index].length).toBeLessThan(6000);
      expect(scene.savedIn(digests[index])).toBe(report);
      expect(scene.api.of(role)).toHaveLength(1);
    }
    expect(dirname(pathIn(digests[0]))).not.toBe(dirname(pathIn(digests[1])));
  });

  test("a parent that is about to be compacted gets a small digest in place of a whole report", async () => {
    scene.api.inputTokens.full = scene.version === 1 ? 191_000 : 168_900;
    const session = await scene.client.open({
      full: [call("bash", { command: "true" }), delegate("late", "Look.")],
      late: [`${longReport("LATE", 40_000)}\n<report-whole/>`],
    });
    await session.say("Go on. (role:full)");
    const { latest } = scene.api.of("full").at(-1)!;
    expect(latest).toContain("LATE-VERDICT");
    expect(latest.length).toBeLessThan(1700);
  });

  test("under the two tiers, a report goes back to the same agent and model, and its path arrives whatever the answer", async () => {
    const roles = ["obeys", "repeats", "fails"];
    const session = await scene.client.open(
      {
        guard: [roles.map((role) => delegate(role, "Look.", { subagent_type: "explore" }))],
        obeys: [longReport("OBEYS"), "SHORT-ANSWER"],
        repeats: [longReport("REPEATS", 20_000), longReport("REPEATS", 20_000)],
        fails: [longReport("FAILS"), API_ERROR],
      },
      scene.projectWith("strict", { overflow: "send-back" }),
    );
    await session.say("Go on. (role:guard)");

    const results = resultsIn(scene.api.of("guard")[1]);
    expect(results[0]).toContain("SHORT-ANSWER");
    expect(results.join()).not.toContain("-DETAIL");
    for (const [index, role] of roles.entries()) {
      const [first, second, ...more] = scene.api.of(role);
      expect(second.latest).toContain("was not delivered");
      expect([second.body.model, second.body.tools, more]).toEqual(["small", first.body.tools, []]);
      expect(scene.savedIn(results[index])).toBe(
        longReport(role.toUpperCase(), role === "repeats" ? 20_000 : 12_000),
      );
    }
  });

  test("a background report that was sent back is answered although the person wrote meanwhile, and stays short in a fork", async () => {
    const [idle, shortened] = [Promise.withResolvers<string>(), Promise.withResolvers<string>()];
    const [sentBack, woken] = [watched(() => shortened.promise), watched("Seen.")];
    const session = await scene.client.open({
      chatty: [delegate("slow", "Look.", { background: true }), "Waiting.", "Still waiting.", woken.play],
      slow: [() => idle.promise, sentBack.play],
    });
    await session.say("Go on. (role:chatty)");
    idle.resolve(longReport("SLOW"));
    await sentBack.played;
    await session.say("Any news?");
    shortened.resolve(summarised("AGAIN"));

    expect((await woken.played).latest).toContain("AGAIN-SUMMARY");
    await session.say("Thanks.");
    await (await session.fork()).say("And in this fork?");
    const { text } = scene.api.of("chatty").at(-1)!;
    expect(text).toMatch(/AGAIN-SUMMARY.*this fork/s);
    expect(text).not.toContain("-DETAIL");
  });

  test("an interrupt stops an agent that was sent back, and the next prompt names its report", async () => {
    const sentBack = watched(hang);
    const session = await scene.client.open({
      hasty: [delegate("stopped", "Look.")],
      stopped: [longReport("STOPPED"), sentBack.play],
    });
    const turn = session.say("Go on. (role:hasty)");
    const stopped = hang(await sentBack.played);
    await session.interrupt();
    await Promise.all([turn, stopped]);
    await session.say("What did it find?");
    await session.say("And now?");

    const [, next, later] = scene.api.of("hasty");
    expect(next.text).not.toContain("-DETAIL");
    expect(scene.savedIn(next.latest)).toBe(longReport("STOPPED"));
    expect(later.latest).toBe("And now?");
  });

  test("a subagent that is resumed after an interrupt is told of its own subagent's report", async () => {
    const sentBack = watched(hang);
    const session = await scene.client.open({
      boss: [delegate("chief", "Lead.", { subagent_type: "lead" })],
      chief: [delegate("hand", "Look.")],
      hand: [longReport("HAND"), sentBack.play],
    });
    const turn = session.say("Go on. (role:boss)");
    const stopped = hang(await sentBack.played);
    await session.interrupt();
    await Promise.all([turn, stopped]);
    const { parentId } = scene.sandbox.ledger("report").findLast(({ fate }) => fate === "sent-back");
    scene.api.script.boss = [delegate("chief", "Go on.", { subagent_type: "lead", task_id: parentId })];
    await session.say("Try again.");

    expect(scene.savedIn(scene.api.of("chief")[1].latest)).toBe(longReport("HAND"));
    expect(scene.api.seen("boss")).not.toContain("full-report");
  });
});
