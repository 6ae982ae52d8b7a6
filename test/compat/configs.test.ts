import { expect, test } from "bun:test";
import { join } from "node:path";
import { Conversation, FACT, reportOf, reportPathIn, TASK } from "./conversation.ts";
import { describeEachRelease } from "./fixture.ts";
import { Machine } from "./machine.ts";

describeEachRelease("the configs", (release) => {
  function restore(name, machine) {
    const { env, values } = release.restore(`configs/${name}`, machine);
    Object.assign(machine.env, env);
    return values;
  }

  test.each(["every-key", "disabled", "variables", "agent-return"])(
    "status shows the same values and sources for %s, and no problem",
    async (name) => {
      using machine = new Machine();
      const values = restore(name, machine);
      expect(await machine.json("status")).toMatchObject({ values, configProblems: [] });
    },
  );

  test.each([
    ["every-key", "general-purpose", 200, "kept"],
    ["every-key", "Plan", 200, "kept"],
    ["every-key", "Explore", 50, "project/explored"],
    ["variables", "general-purpose", 120, ".claude/projects"],
    ["agent-return", "general-purpose", 150, "project/old"],
  ])(
    "under %s, a report of %s passes up to %d tokens and is saved in %s",
    async (name, type, limit, folder) => {
      using machine = new Machine();
      restore(name, machine);
      expect(await savedPath(machine, type, limit)).toBeUndefined();
      expect(await savedPath(machine, type, limit + 1)).toStartWith(`${join(machine.home, folder)}/`);
    },
  );

  test.each([
    ["every-key", "general-purpose", { briefed: true, guarded: true }],
    ["every-key", "code-reviewer", { briefed: false, guarded: true }],
    ["every-key", "verbose", { briefed: true, guarded: false }],
    ["every-key", "exempt", { briefed: false, guarded: false }],
    ["disabled", "general-purpose", { briefed: false, guarded: false }],
  ])("under %s, an agent of type %s is %j", async (name, type, expected) => {
    using machine = new Machine();
    restore(name, machine);
    const briefed = await isBriefed(machine, type);
    expect({ briefed, guarded: (await savedPath(machine, type, 6000)) !== undefined }).toEqual(expected);
  });

  test.each([
    ["every-key", "general-purpose", 7000],
    ["every-key", "Explore", 3000],
    ["variables", "general-purpose", 4000],
  ])("under %s, a brief for %s has a budget of %d and needs two chunks", async (name, type, budget) => {
    using machine = new Machine();
    restore(name, machine);
    const chat = new Conversation(machine);
    const preview = async (outputs) => {
      chat.writeTranscript("agent", outputs);
      return (await machine.json("preview", "--transcript", chat.transcript, "--task", TASK, "--agent", type))
        .tasks[0];
    };
    expect(await preview([FACT])).toMatchObject({ budget, skipped: null });
    expect(await preview([])).toMatchObject({ skipped: "too-few-chunks" });
  });

  test("CONTEXT_FILTER_LOG gets a line for a brief", async () => {
    using machine = new Machine();
    restore("variables", machine);
    await isBriefed(machine, "Explore");
    expect(JSON.parse(machine.read(machine.env.CONTEXT_FILTER_LOG))).toMatchObject({ tool: "Agent" });
  });

  test("SUBRIEF=0 turns both directions off", async () => {
    using machine = new Machine();
    restore("every-key", machine);
    machine.env.SUBRIEF = "0";
    expect(await isBriefed(machine, "Explore")).toBe(false);
    expect(await savedPath(machine, "Explore", 6000)).toBeUndefined();
  });
});

/** Where a report of this size is saved, or undefined if it passes. */
async function savedPath(machine, agentType, tokens) {
  const chat = Object.assign(new Conversation(machine), { agentType });
  await chat.start(`of${tokens}`);
  return reportPathIn(await chat.stop(`of${tokens}`, reportOf(tokens, "The pool leaks.")));
}

async function isBriefed(machine, agentType) {
  const chat = Object.assign(new Conversation(machine), { agentType });
  chat.writeTranscript("briefed");
  return (await chat.delegate("briefed")).updatedInput?.prompt.includes(FACT) ?? false;
}
