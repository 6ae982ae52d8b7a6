import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { briefPathIn, Conversation, FACT, reportOf, reportPathIn } from "./conversation.ts";
import { describeEachRelease } from "./fixture.ts";
import { Machine } from "./machine.ts";

const LONG = reportOf(6000);

describeEachRelease("the settings", (release) => {
  function restore(form, machine) {
    const { scope, original, env } = release.restore(`settings/${form}`, machine);
    Object.assign(machine.env, env);
    return { scope, original, path: machine.settings[scope] };
  }

  for (const form of ["global", "local", "project", "hand-written"]) {
    test(`every ${form} command line runs and does its job`, async () => {
      using machine = new Machine();
      const { path } = restore(form, machine);
      await expectEveryEntryToWork(machine, JSON.parse(machine.read(path)).hooks);
    });

    test(`status recognises the ${form} hooks, and uninstall gives the original bytes back`, async () => {
      using machine = new Machine();
      const { scope, original, path } = restore(form, machine);
      const status = await statusOf(machine, scope);
      // A release that adds an entry may call these hooks incomplete.
      expect(status.state).not.toBe("absent");
      expect(status).toMatchObject({ binary: { found: true }, values: { passTokens: { value: 100 } } });

      await machine.succeed("uninstall", `--${scope}`, "--yes");
      expect(machine.read(path)).toBe(original);
      expect(existsSync(join(dirname(path), "skills/subrief-delegate/SKILL.md"))).toBe(false);
    });

    test(`upgrade makes the ${form} hooks current, and the original bytes still come back`, async () => {
      using machine = new Machine();
      const { scope, original, path } = restore(form, machine);
      await machine.succeed("upgrade", `--${scope}`, "--yes");
      expect(await statusOf(machine, scope)).toMatchObject({
        state: "installed",
        effective: true,
        stale: false,
        values: { passTokens: { value: 100 }, fileTokens: { value: 200 } },
      });

      await machine.succeed("uninstall", `--${scope}`, "--yes");
      expect(machine.read(path)).toBe(original);
    });
  }

  test("every command line of the plugin runs and does its job with no config, and status sees it", async () => {
    using machine = new Machine();
    await expectEveryEntryToWork(machine, release.restore("settings/plugin", machine).hooks);
    expect(await machine.json("status")).toMatchObject({
      effective: true,
      plugin: { id: "subrief@subrief" },
    });
  });
});

async function statusOf(machine, scope) {
  return (await machine.json("status")).scopes.find((status) => status.scope === scope);
}

/** Plays delegations in which each registered entry has something to do. */
async function expectEveryEntryToWork(machine, hooks) {
  const chat = new Conversation(machine, hooks);
  chat.writeTranscript("first");
  await chat.delegate("first", "plan");
  expect(await chat.open("first", briefPathIn(await chat.start("first")))).toContain(FACT);

  const endings = {
    first: () => chat.finish("first", "Done."),
    second: () => chat.notify("second", "Done."),
    third: () => chat.fail("third"),
  };
  let path;
  for (const [agent, end] of Object.entries(endings)) {
    if (agent !== "first") await chat.start(agent);
    path = reportPathIn(await chat.stop(agent, LONG));
    expect(machine.read(path)).toBe(LONG);
    expect(await end()).toContain(path);
  }
  await chat.readBack(path);
  expect((await machine.json("stats")).reports).toMatchObject({ sentBack: 3, readBacks: 1 });
}
