// Each test lets the real client decide, and checks that `status` had said so beforehand.

import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { REJECTED, TOLERATED } from "../setup/settings-samples.ts";
import { IS_WINDOWS, SetupBox } from "../setup/support.ts";
import { type ClientOptions, prepareClient } from "../support/client/client.ts";
import { delegate } from "../support/client/replies.ts";

const CAN_MOUNT =
  process.platform === "linux" &&
  Bun.spawnSync(["sh", "-c", "unshare -m true"], { stderr: "ignore" }).success;
const script = {
  main: [delegate("scout", "Look around.", { run_in_background: false }), "Done."],
  scout: ["Nothing."],
};

async function whatActs(box: SetupBox, options: ClientOptions = {}, cwd = box.project) {
  using launch = prepareClient(box, { script, ...options });
  await box.spawn([...launch.command, "-p", "Go on."], { env: launch.env, cwd });
  const fired = (event: string) => existsSync(join(box.config, "subrief/fired", event));
  return { hooks: fired("UserPromptSubmit"), mod: fired("ModSpawn") };
}

async function whatStatusExpects(box: SetupBox, cwd = box.project) {
  const { effective, caveats } = await box.status({ cwd });
  return { hooks: effective, mod: effective && !caveats.some(({ check }) => check === "route") };
}

describe.skipIf(IS_WINDOWS)("status agrees with the real client", () => {
  const samples = [
    ...REJECTED.map(([, settings]) => [settings, false]),
    ...TOLERATED.map((settings) => [settings, true]),
  ];
  test.each(samples as [any, boolean][])("that %j is loaded: %p", async (settings, isLoaded) => {
    using box = new SetupBox();
    const mark = join(box.root, "loaded");
    const SessionStart = [{ hooks: [{ type: "command", command: `: >"${mark}"` }] }];
    box.write(box.settings.global, { ...settings, hooks: { ...settings.hooks, SessionStart } });
    using launch = prepareClient(box, { args: ["--init-only"] });
    await box.spawn(launch.command, { env: launch.env });
    expect([existsSync(mark), (await box.status()).global.settings.ignored === null]).toEqual([
      isLoaded,
      isLoaded,
    ]);
  });

  test.each([
    ["project", { hooks: false, mod: false }],
    ["local", { hooks: true, mod: false }],
    ["global", { hooks: true, mod: true }],
  ])("on the %s scope, from a subfolder of the repository", async (scope, acts) => {
    using box = new SetupBox();
    await box.spawn(["git", "init", "-q"]);
    await box.ok(`install --${scope}`);
    const cwd = join(box.project, "sub");
    mkdirSync(cwd);
    expect([await whatStatusExpects(box, cwd), await whatActs(box, {}, cwd)]).toEqual([acts, acts]);
  });

  test.skipIf(!CAN_MOUNT).each([
    [{ allowManagedHooksOnly: true }, false],
    [{ strictPluginOnlyCustomization: ["hooks"] }, false],
    [{ strictPluginOnlyCustomization: ["skills"] }, true],
    [{ strictKnownMarketplaces: [] }, true],
    [{ blockedMarketplaces: [{ source: "skills-dir" }] }, true],
    [
      { pluginConfigs: { "cc-plugin-sec-default@builtin": { options: { allowManagedModsOnly: true } } } },
      true,
    ],
  ])("that the managed settings %j shut out the mod, and leave the hooks: %p", async (policy, hooks) => {
    using box = new SetupBox();
    await box.ok("install --global");
    box.write(join(box.managed, "managed-settings.json"), policy);
    // The client alone sees the sandbox's folder as /etc.
    const wrapper = [
      Bun.which("unshare")!,
      "-m",
      "/bin/sh",
      "-c",
      'mount --bind "$0" /etc && exec "$@"',
      dirname(box.managed),
    ];
    const acts = { hooks, mod: false };
    expect([await whatStatusExpects(box), await whatActs(box, { wrapper })]).toEqual([acts, acts]);
  });

  test("afterwards, where the client skipped the hooks for a reason that no file shows", async () => {
    using box = new SetupBox();
    await box.ok("install --project");
    await whatActs(box, { args: ["--setting-sources", "user"] });
    expect(await box.status()).toMatchObject({
      effective: false,
      reason: expect.stringContaining("no hook fired"),
    });
    await whatActs(box);
    expect(await box.status()).toMatchObject({ effective: true, confirmed: true, caveats: [] });
    expect(await box.ok("doctor")).toContain("Faults: 0. Warnings: 0.");
  });
});
