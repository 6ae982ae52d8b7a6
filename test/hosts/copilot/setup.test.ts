import { expect, test } from "bun:test";
import { readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { CopilotSandbox } from "../../support/copilot/client.ts";
import { writeTranscript } from "./records.ts";

/** Every file in the home folder with its text, but for subrief's own state. */
function filesOf(sandbox: CopilotSandbox) {
  const paths = readdirSync(sandbox.home, { recursive: true, encoding: "utf8" })
    .map((name) => join(sandbox.home, name))
    .filter((path) => !path.startsWith(join(sandbox.config, "subrief/")) && statSync(path).isFile());
  return Object.fromEntries(paths.map((path) => [path, sandbox.read(path)]));
}

function editHooks(sandbox: CopilotSandbox, edit: (file: any) => unknown) {
  const file = JSON.parse(sandbox.read("../.copilot/hooks/subrief.json"));
  edit(file);
  sandbox.write("../.copilot/hooks/subrief.json", file);
}

test.each([
  ["global", "../.copilot", "hooks/subrief.json"],
  ["project", ".github", "hooks/subrief.json"],
  ["local", ".github", "hooks/subrief.local.json"],
])(
  "the %s scope gets one hook file and the skills, and purge leaves every byte as it was",
  async (scope, folder, file) => {
    using sandbox = new CopilotSandbox();
    sandbox.trust();
    sandbox.write(`${folder}/hooks/mine.json`, '{ "version":1,\t"hooks":{} }');
    const before = filesOf(sandbox);
    await sandbox.subrief("install", `--${scope}`, "--yes");
    expect(JSON.parse(sandbox.read(`${folder}/${file}`)).hooks).not.toHaveProperty("preToolUse");
    expect(sandbox.read(`${folder}/skills/subrief-delegate/SKILL.md`)).toContain("--host copilot");
    expect(await sandbox.json("status")).toMatchObject({ effective: true, caveats: [] });
    expect(await sandbox.subrief("doctor")).toContain("answered in a bare environment");
    await sandbox.subrief("purge", `--${scope}`, "--yes");
    expect(filesOf(sandbox)).toEqual(before);
  },
);

test("a project's hooks go to the root of its repository, run in PowerShell too, and are said to need trust", async () => {
  using sandbox = new CopilotSandbox();
  sandbox.write("lib/.github/CODEOWNERS", "");
  const args = ["install", "--project", "--yes", "--host", "copilot"];
  expect((await sandbox.run(args, { cwd: join(sandbox.project, "lib") })).stdout).toContain("trust");
  const [entry] = JSON.parse(sandbox.read(".github/hooks/subrief.json")).hooks.subagentStop;
  expect(entry.powershell).toContain("& $subrief hook --event subagentStop --host copilot");
  expect(JSON.stringify(entry)).not.toContain(sandbox.root);
});

test("COPILOT_HOME moves the global scope", async () => {
  using sandbox = new CopilotSandbox();
  sandbox.env.COPILOT_HOME = join(sandbox.home, "moved");
  await sandbox.subrief("install", "--global", "--yes");
  expect(readdirSync(join(sandbox.home, "moved", "hooks"))).toEqual(["subrief.json"]);
  expect(readdirSync(sandbox.config)).toEqual([]);
});

test.each<[string, string, (sandbox: CopilotSandbox) => unknown]>([
  [
    "the user's settings turn hooks off",
    "disableAllHooks",
    (sandbox) => sandbox.write("../.copilot/settings.json", '// Mine\n{ "disableAllHooks": true }'),
  ],
  [
    "a trusted project's settings for Claude Code do",
    "disableAllHooks",
    (sandbox) => sandbox.write(".claude/settings.local.json", { disableAllHooks: true }),
  ],
  [
    "an organisation allows only its own hooks",
    "allowManagedHooksOnly",
    (sandbox) => sandbox.write("../../managed/managed-settings.json", { allowManagedHooksOnly: true }),
  ],
  [
    "its own file is turned off",
    "disableAllHooks",
    (sandbox) => editHooks(sandbox, (file) => Object.assign(file, { disableAllHooks: true })),
  ],
  [
    "its own file lacks an event",
    "only 4 of 5",
    (sandbox) => editHooks(sandbox, (file) => file.hooks.subagentStop.pop()),
  ],
  [
    "a conversation has gone by without a hook",
    "no hook fired",
    (sandbox) => {
      for (const name of ["hooks/subrief.json", "subrief.json"]) utimesSync(join(sandbox.config, name), 1, 1);
      writeTranscript(sandbox, []);
    },
  ],
])("status does not say effective when %s", async (_, reason, prepare) => {
  using sandbox = await CopilotSandbox.installed();
  sandbox.trust();
  prepare(sandbox);
  expect(await sandbox.json("status")).toMatchObject({
    effective: false,
    reason: expect.stringContaining(reason),
  });
});

test("status names an untested release, and a list of disabled hooks that it cannot read", async () => {
  using sandbox = await CopilotSandbox.installed();
  writeTranscript(sandbox, [], "2.0.0");
  sandbox.write("../.copilot/settings.json", { disabledHooks: ["0f3a"] });
  const messages = (await sandbox.json("status")).caveats.map(({ message }) => message).join("\n");
  expect(messages).toContain("Copilot CLI 2.0.0 is untested");
  expect(messages).toContain("disabledHooks");
});
