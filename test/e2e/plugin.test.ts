import { describe, expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_ROOT } from "../../build/compile.ts";
import { HAS_SYSTEM_COPY } from "../setup/support.ts";
import { prepareClient } from "../support/client/client.ts";
import { summarisedReport } from "../support/client/replies.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { delegateOnce, expectBothDirections, expectNeitherDirection } from "./delegate-once.ts";
import { FACT, savedCopy, timesSentBack } from "./story.ts";

const PLUGIN = join(PROJECT_ROOT, "plugin");
const WITH_PLUGIN = { args: ["--plugin-dir", PLUGIN] };

/** The executable is where install.sh puts it, which is not on PATH, and nothing is registered or configured. */
function sandboxWithExecutable() {
  const box = new Sandbox();
  mkdirSync(join(box.home, ".local/bin"), { recursive: true });
  symlinkSync(BINARY, join(box.home, ".local/bin/subrief"));
  return box;
}

async function runClientCommand(box: Sandbox, args: string[]) {
  using launch = prepareClient(box, {});
  // Without the closing `--permission-mode <mode>`, which only a conversation takes.
  return await box.spawn([...launch.command.slice(0, -2), ...args], { env: launch.env });
}

describe.skipIf(process.platform === "win32")("the plugin", () => {
  test.each([PLUGIN, PROJECT_ROOT])("the client validates %s", async (path) => {
    using box = new Sandbox();
    const { stdout, code } = await runClientCommand(box, ["plugin", "validate", path]);
    expect(stdout).toEndWith("Validation passed\n");
    expect(code).toBe(0);
  });

  test("--plugin-dir alone turns both directions on, and lists the skill", async () => {
    using box = sandboxWithExecutable();
    const api = await delegateOnce(box, { ...WITH_PLUGIN, mode: "auto" });
    expectBothDirections(box, api);
    expect(api.seen("main")).toContain("subrief-delegate");
  });

  test("installed from the marketplace it works, and status and doctor know of it", async () => {
    using box = sandboxWithExecutable();
    expect(await runClientCommand(box, ["plugin", "marketplace", "add", PROJECT_ROOT])).toMatchObject({
      code: 0,
    });
    expect(await runClientCommand(box, ["plugin", "install", "subrief@subrief"])).toMatchObject({ code: 0 });

    expectBothDirections(box, await delegateOnce(box));
    expect((await box.run(["status"])).stdout).toContain("plugin");
    expect(JSON.parse((await box.run(["status", "--json"])).stdout).effective).toBe(true);
    expect(await box.run(["doctor"])).toMatchObject({ code: 0, stdout: expect.stringContaining("plugin") });
  });

  test("beside hooks in the settings, it has the effect of once", async () => {
    using box = sandboxWithExecutable();
    await box.run(["install", "--global", "--yes"]);
    const api = await delegateOnce(box, WITH_PLUGIN);
    expectBothDirections(box, api);
    expect(box.ledger("brief")).toHaveLength(1);
  });

  test("under a client that rejects the mod, its command hooks still act", async () => {
    using box = sandboxWithExecutable();
    const api = await delegateOnce(box, { ...WITH_PLUGIN, client: "previous" });
    expect(api.seen("worker")).toContain(FACT);
    expect(timesSentBack(api, "worker")).toBe(1);
    expect(api.seen("main")).not.toContain("POOL-DETAIL");
    expect(api.seen("main")).toContain(savedCopy(box, "POOL", summarisedReport("POOL")));
  });

  test("a config turns it off", async () => {
    using box = sandboxWithExecutable();
    box.write(".claude/subrief.json", { enabled: false });
    expectNeitherDirection(await delegateOnce(box, WITH_PLUGIN));
  });

  test.skipIf(HAS_SYSTEM_COPY)("without the executable, each hook exits 0 in silence", async () => {
    using box = new Sandbox();
    const { hooks } = await Bun.file(join(PLUGIN, "hooks/hooks.json")).json();
    const commands = Object.values<any>(hooks).flatMap((groups) =>
      groups.map((group) => group.hooks[0].command),
    );
    expect(commands.length).toBeGreaterThanOrEqual(5);
    for (const command of commands) {
      expect(await box.spawn(["/bin/sh", "-c", command], { stdin: "{}" })).toEqual({
        code: 0,
        stdout: "",
        stderr: "",
      });
    }
  });
});
