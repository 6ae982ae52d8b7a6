import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PROJECT_ROOT } from "../../../build/compile.ts";

/** What each file held before the install. Only an origin record can bring back the blanks in them. */
const ORIGINALS = {
  global: '{\r\n\t"model": "opus",\r\n\t"hooks": {  }\r\n}',
  local: " \n",
  project:
    '{\n    "hooks": {\n        "SubagentStop": [ ],\n        "Stop": [{ "hooks": [{ "type": "command", "command": "true" }] }]\n    }\n}\n',
};

/** Records a settings file for each form of registered command, and the plugin's hooks. */
export async function recordSettings(release, newMachine) {
  for (const scope of ["global", "local", "project"]) {
    using machine = newMachine();
    await install(machine, scope);
    release.save(`settings/${scope}`, machine, { scope, original: ORIGINALS[scope] });
  }
  await recordHandWritten(release, newMachine);
  await recordPlugin(release, newMachine);
}

async function install(machine, scope) {
  machine.write(machine.settings[scope], ORIGINALS[scope]);
  await machine.succeed("install", `--${scope}`, "--yes", "--pass", "100", "--file", "200");
}

async function recordHandWritten(release, newMachine) {
  using machine = newMachine();
  await install(machine, "global");
  const { binary } = machine;
  const forms = [
    "subrief hook --event EVENT",
    `${binary} hook --event EVENT`,
    `"${binary}" hook --event=EVENT`,
    `'${binary}' hook --event EVENT --plugin`,
    `exec ${binary} hook --event EVENT`,
    '"$HOME/.local/bin/subrief" hook --event EVENT',
    "~/.local/bin/subrief hook --event EVENT",
    "  exec subrief  hook  --event EVENT ",
  ];
  let next = 0;
  const rewritten = machine
    .read(machine.settings.global)
    .replace(/"unset BUN_OPTIONS.*? --event (\w+).*?\|\| :"/g, (_, event) =>
      JSON.stringify(forms[next++ % forms.length].replace("EVENT", event)),
    );
  if (next < forms.length) throw new Error(`Only ${next} registered commands were found to rewrite.`);
  machine.write(machine.settings.global, rewritten);
  const env = { PATH: `${dirname(binary)}:${machine.env.PATH}` };
  release.save("settings/hand-written", machine, { scope: "global", original: ORIGINALS.global, env });
}

/** The plugin's hooks are not in the executable, so they are taken from this checkout. */
async function recordPlugin(release, newMachine) {
  using machine = newMachine();
  const read = (path) => JSON.parse(readFileSync(join(PROJECT_ROOT, "plugin", path), "utf8"));
  if (read(".claude-plugin/plugin.json").version !== release.version) {
    throw new Error(`plugin/ is not that of ${release.version}. Run this in a checkout of that release.`);
  }
  machine.write(machine.settings.global, { enabledPlugins: { "subrief@subrief": true } });
  release.save("settings/plugin", machine, { hooks: read("hooks/hooks.json").hooks });
}
