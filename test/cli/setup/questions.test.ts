import { describe, expect, test } from "bun:test";
import { commandHook, IS_WINDOWS, SetupBox } from "../../setup/support.ts";
import { converse, KEYS } from "./terminal.ts";

describe.skipIf(IS_WINDOWS)("in a terminal", () => {
  test("a bare subrief offers to install, and asks for the scope", async () => {
    using box = new SetupBox();
    await converse(box, [], {
      answers: [
        ["Install it now?", KEYS.enter],
        ["Where should", KEYS.down + KEYS.enter],
        ["Go ahead?", KEYS.enter],
      ],
    });
    expect((await box.status()).scopes.map(({ state }) => state)).toEqual(["absent", "installed", "absent"]);
  });

  test("removal confirms once, and neither Enter nor Ctrl-C is a yes", async () => {
    using box = new SetupBox();
    await box.ok("install --global --project");
    const before = box.snapshot();
    const purge = (keys: string) =>
      converse(box, ["purge", "--global", "--project"], { answers: [["Go ahead?", keys]] });
    for (const keys of [KEYS.enter, KEYS.interrupt]) expect((await purge(keys)).code).toBe(1);
    expect(box.snapshot()).toEqual(before);
    expect((await purge("y")).code).toBe(0);
    expect((await box.status()).reason).toBe("it is not installed");
  });

  test("migration asks about Jev and create_session, and no is the default", async () => {
    using box = new SetupBox();
    box.write("context_hook.py", 'budget = os.environ.get("CONTEXT_FILTER_BUDGET")');
    box.write(box.settings.global, {
      hooks: { PreToolUse: [commandHook("python3 context_hook.py", "Agent")] },
    });
    await converse(box, ["install", "--global"], {
      answers: [
        ["Keep ranking with Jev", KEYS.enter],
        ["Keep briefs for", "y"],
        ["Go ahead?", "y"],
      ],
    });
    expect((await box.status()).values).toMatchObject({
      ranker: { value: "local" },
      createSession: { value: true },
    });
  });

  test("words that tie are asked about", async () => {
    using box = new SetupBox();
    const { raw } = await converse(box, ["setup", "wipe or check"], {
      answers: [["Which did you mean?", KEYS.down + KEYS.enter]],
    });
    expect(raw).toContain("Mode: status");
  });

  test("there is colour, unless NO_COLOR is set", async () => {
    using box = new SetupBox();
    const isColoured = async (env) => {
      const { raw } = await converse(box, [], { env, answers: [["Install it now?", "n"]] });
      return raw
        .split("\x1b[")
        .slice(1)
        .some((sequence) => /^[\d;]+m/.test(sequence));
    };
    expect([await isColoured({}), await isColoured({ NO_COLOR: "1" })]).toEqual([true, false]);
  });
});
