import { describe, expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { REJECTED, TOLERATED } from "../../setup/settings-samples.ts";
import { IS_WINDOWS, SetupBox } from "../../setup/support.ts";

async function installed(scope: string) {
  const box = new SetupBox();
  await box.ok(`install --${scope}`);
  return box;
}

/** Writes the transcript of a conversation that began a moment ago, after every file that is there now. */
function converse(box: SetupBox, record: object = {}) {
  box.age(...Object.keys(box.snapshot()), join(box.project, ".claude"));
  const timestamp = new Date(Date.now() - 5000).toISOString();
  const lines = ["user", "assistant"].map((type) => `${JSON.stringify({ type, timestamp, ...record })}\n`);
  box.write(
    join(box.config, "projects", box.project.replace(/[^a-zA-Z0-9]/g, "-"), "s1.jsonl"),
    lines.join(""),
  );
}

const problems = async (box: SetupBox, options = {}) =>
  JSON.parse((await box.cli("doctor --json", options)).stdout).findings.filter(({ level }) => level !== "ok");

describe.skipIf(IS_WINDOWS)("a settings file", () => {
  test.each(REJECTED)(
    "with a bad %s is not effective after install, and the value is named",
    async (path, settings) => {
      using box = new SetupBox();
      box.write(box.settings.project, settings);
      const { stdout, stderr } = await box.cli("install --project");
      expect(stdout + stderr).toContain(`"${path}" at line`);
      expect(await box.status()).toMatchObject({
        effective: false,
        reason: expect.stringContaining(`"${path}"`),
      });
    },
  );

  test.each(TOLERATED)("with %j is effective", async (settings) => {
    using box = new SetupBox();
    box.write(box.settings.project, settings);
    expect(await box.ok("install --project")).toContain("Effective: yes");
  });

  test("with a word that only a later client knows is believed once its hooks fire in a new conversation", async () => {
    using box = new SetupBox();
    box.write(box.settings.project, { permissions: { defaultMode: "later" } });
    expect(await box.ok("install --project")).toContain("Effective: no");
    await box.startSubagent(box.settings.project);
    expect((await box.cli("doctor")).code).toBe(1);
    converse(box);
    expect((await box.status()).effective).toBe(false);
    await box.startSubagent(box.settings.project);
    expect(await box.status()).toMatchObject({ effective: true, confirmed: true });
  });

  test("that looks sound is unconfirmed, then not effective after a silent conversation, until a hook fires", async () => {
    using box = await installed("project");
    expect(await box.ok("status")).toMatch(/Effective: yes.*\nNot yet confirmed/s);
    converse(box, { entrypoint: "sdk-ts" });
    expect((await box.status()).effective).toBe(true);
    converse(box);
    expect(await box.status()).toMatchObject({
      effective: false,
      reason: expect.stringContaining("no hook fired"),
    });
    expect(await problems(box)).toMatchObject([{ level: "fault", check: "activity" }]);
    await box.startSubagent(box.settings.project);
    expect(await box.status()).toMatchObject({ effective: true, confirmed: true });
  });

  test("that is edited gets a fresh chance, and needs a new confirmation", async () => {
    using box = await installed("global");
    await box.startSubagent(box.settings.global);
    converse(box);
    box.edit(box.settings.global, (settings) => Object.assign(settings, { unheardOf: 1 }));
    expect(await box.status()).toMatchObject({ effective: true, confirmed: false });
    expect(await problems(box)).toMatchObject([
      { level: "warning", message: expect.stringContaining("since the settings") },
    ]);
  });
});

describe.skipIf(IS_WINDOWS)("managed settings", () => {
  test("that forbid hooks make doctor fail, and a later drop-in overrides an earlier file", async () => {
    using box = await installed("global");
    const path = box.write(join(box.managed, "managed-settings.json"), { allowManagedHooksOnly: true });
    expect(await box.cli("doctor")).toMatchObject({ code: 1, stdout: expect.stringContaining(path) });
    expect(await box.ok("status")).not.toContain("sent back");
    box.write(join(box.managed, "managed-settings.d/10-allow.json"), { allowManagedHooksOnly: false });
    expect(await box.status()).toMatchObject({ effective: true, caveats: [] });
  });

  test("outrank a person's own, and doctor does not advise editing them", async () => {
    using box = await installed("global");
    box.write(join(box.managed, "managed-settings.json"), { disableAllHooks: true });
    box.write(box.settings.local, { disableAllHooks: false });
    expect((await box.status()).effective).toBe(false);
    expect((await problems(box))[0].remedy).toContain("whoever manages this machine");
  });

  test("that allow only plugins leave the plugin effective", async () => {
    using box = new SetupBox();
    box.placeBinary(join(box.home, ".local/bin/subrief"));
    box.write(box.settings.global, { enabledPlugins: { "subrief@any": true } });
    box.write(join(box.managed, "managed-settings.json"), { strictPluginOnlyCustomization: true });
    expect(await box.status()).toMatchObject({ effective: true, caveats: [] });
  });
});

test.each([
  ["Read(~/.claude/**)", "global", ["briefs", "report"]],
  ["Read(~/.*)", "project", ["briefs", "report"]],
  ["Read(/projects/**)", "global", ["briefs", "report"]],
  ["Read(//**/projects/**)", "project", ["briefs", "report"]],
  ["Read(//**/*.txt)", "global", ["briefs"]],
  ["Read", "local", ["briefs", "report"]],
  ["Read(*)", "global", ["briefs", "report"]],
  ["Read(.claude)", "global", []],
  ["Read(/.claude/**)", "project", []],
  ["Read(//**/full-report.md)", "global", ["report"]],
  ["Read(/projects/**)", "project", []],
  ["Read(~/*.md)", "global", []],
  ["Read(~/.claude/.credentials.json)", "global", []],
  ["Edit(~/.claude/**)", "global", []],
])("the deny rule %s in the %s settings covers %j", async (rule, scope, covered) => {
  using box = new SetupBox();
  box.write(box.settings[scope], { permissions: { deny: ["Read(.env)", rule] } });
  await box.ok("install --global");
  const { caveats } = await box.status();
  expect(caveats.map(({ message }) => /briefs|report/.exec(message)?.[0])).toEqual(covered);
  for (const { message } of caveats) expect(message).toContain(`${rule} in ${box.settings[scope]}`);
});

describe.skipIf(IS_WINDOWS)("started in a subfolder", () => {
  function below(box: SetupBox) {
    const cwd = join(box.project, "packages/api");
    mkdirSync(cwd, { recursive: true });
    return { cwd };
  }

  test("a project's hooks are not effective, and the advised personal install is", async () => {
    using box = await installed("project");
    const there = below(box);
    expect(await box.status(there)).toMatchObject({
      effective: false,
      reason: `Claude Code does not load ${box.settings.project} when it is started in ${there.cwd}`,
    });
    expect((await problems(box, there))[0]).toMatchObject({
      level: "fault",
      remedy: expect.stringContaining("install --local"),
    });
    await box.ok("install --local", there);
    expect(await box.status(there)).toMatchObject({
      effective: true,
      caveats: [{ message: expect.stringContaining("does not load the project's mod") }],
    });
    expect(JSON.stringify(await problems(box, there))).not.toContain("uninstall");
  });

  test("the root's shared settings switch nothing off", async () => {
    using box = await installed("global");
    box.write(box.settings.project, { disableAllHooks: true });
    expect(await box.status(below(box))).toMatchObject({ effective: true, caveats: [] });
  });

  test("with a .claude of its own, the root's local hooks count and its shared ones are named as missed", async () => {
    using box = await installed("project");
    const there = below(box);
    box.write(join(there.cwd, ".claude/settings.json"), {});
    expect(await box.ok("status", there)).toContain(`does not load ${box.settings.project}`);
    await box.ok("install --local");
    expect(await box.status(there)).toMatchObject({ effective: true, inherited: box.settings.local });
    box.edit(box.settings.local, ({ hooks }) => hooks.SubagentStop.pop());
    expect(await problems(box, there)).toContainEqual(
      expect.objectContaining({ level: "fault", check: "registration" }),
    );
  });

  test("a session that began at the root and changed folder keeps the project's hooks", async () => {
    using box = await installed("project");
    converse(box);
    await box.startSubagent(box.settings.project);
    expect((await box.status({ ...below(box), env: { CLAUDE_CODE_SESSION_ID: "s1" } })).effective).toBe(true);
  });
});

describe.skipIf(IS_WINDOWS)("doctor's advice in a team's project", () => {
  test.each(["global", "local", "global --local"])(
    "never removes the team's hooks beside --%s",
    async (scopes) => {
      using box = await installed(`project --${scopes}`);
      const output = await box.ok("doctor");
      expect(output).toContain("Double registration");
      expect(output.match(/uninstall --\w+/g) ?? []).toEqual(
        scopes.includes("local") ? ["uninstall --local"] : [],
      );
    },
  );

  test.each([{ enabled: false }, { reports: false, briefs: false }])(
    "cures %j without touching the team's files",
    async (values) => {
      using box = await installed("project");
      box.edit(box.configs.project, (config) => Object.assign(config, values));
      const before = box.read(box.configs.project);
      await box.ok(/For you alone: subrief ([^.]+)/.exec(await box.ok("doctor"))![1]);
      expect([(await box.status()).effective, box.read(box.configs.project)]).toEqual([true, before]);
    },
  );

  test("overrides the team's disableAllHooks in the person's own settings", async () => {
    using box = await installed("global");
    box.write(box.settings.project, { disableAllHooks: true });
    expect((await problems(box))[0].remedy).toContain(`to false in ${box.settings.local}`);
  });
});
