import { expect, test } from "bun:test";
import { JevDouble } from "../rank/jev/double.ts";
import { Conversation, TASK } from "./conversation.ts";
import { describeEachRelease } from "./fixture.ts";
import { HIDDEN_FACT, jevPlaceholders, MODEL } from "./jev-setup.ts";
import { brokenFields } from "./json-fields.ts";
import { Machine } from "./machine.ts";

describeEachRelease("the Jev config and scores", (release) => {
  // This double needs no key and scores everything low, so only a stored score can bring the fact in.
  const startDouble = () => JevDouble.start({ mode: "ollama", score: () => 0.1 });
  const preview = (machine, task) =>
    machine.json("preview", "--transcript", new Conversation(machine).transcript, "--task", task);

  test("the stored scores decide a brief, and preview keeps its fields", async () => {
    using machine = new Machine();
    using double = await startDouble();
    const { previewFields } = release.restore("jev", machine, jevPlaceholders(double.url));
    const output = await preview(machine, TASK);
    expect(output.tasks[0]).toMatchObject({ ranker: "jev", brief: expect.stringContaining(HIDDEN_FACT) });
    expect(double.requests).toEqual([]);
    expect(brokenFields(previewFields, output)).toEqual([]);
  });

  test("every key is known, and a new task is asked at the configured address, model and size", async () => {
    using machine = new Machine();
    using double = await startDouble();
    release.restore("jev", machine, jevPlaceholders(double.url));
    expect((await machine.json("status")).configProblems).toEqual([]);
    expect((await preview(machine, "Why is the pool slow?")).tasks[0].ranker).toBe("jev");
    expect(Math.max(...double.requests.map(({ state }) => Object.keys(state.items).length))).toBe(4);
    expect(JSON.parse(double.requests[0].text).model).toBe(MODEL);
  });

  test("variables can name the address, the model and the mode instead", async () => {
    using machine = new Machine();
    using double = await startDouble();
    release.restore("jev", machine, jevPlaceholders(double.url));
    machine.write(machine.globalConfig, { ranker: "jev", contextBudget: 600 });
    Object.assign(machine.env, {
      TYPESAFE_BASE_URL: double.url,
      TYPESAFE_DEFAULT_MODEL: MODEL,
      CONTEXT_FILTER_MODE: "flat",
    });
    expect((await preview(machine, TASK)).tasks[0].brief).toContain(HIDDEN_FACT);
    expect(double.requests).toEqual([]);
  });
});
