import { join } from "node:path";

const GLOBAL_KEYS = `
  // A comment, and trailing commas.
  "reports": true,
  "briefs": true,
  "reportDir": "~/kept",
  "contextBudget": 7000,
  "minChunks": 2,
  /* Every key that an agent type can have. */
  "agents": {
    "Explore": { "passTokens": 50, "fileTokens": 60, "contextBudget": 3000, "reportDir": "explored" },
    "Code Reviewer": { "briefs": false },
    "Plan": { "reports": true },
    "verbose": { "reports": false },
    "exempt": { "enabled": false },
  },`;

const ARRANGEMENTS = {
  async "every-key"(machine) {
    const flags = ["--pass", "300", "--file", "900", "--create-session", "--ranker", "local"];
    await installConfig(machine, "global", flags);
    machine.write(
      machine.globalConfig,
      machine.read(machine.globalConfig).replace("{", `\ufeff{${GLOBAL_KEYS}`),
    );
    await installConfig(machine, "project", ["--pass", "200", "--file", "400"]);
  },
  async disabled(machine) {
    await machine.succeed("install", "--global", "--yes");
    await machine.succeed("disable", "--global");
    await machine.succeed("uninstall", "--global", "--yes");
  },
  async variables(machine) {
    await installConfig(machine, "global", []);
    return {
      AGENT_RETURN_PASS: "120",
      AGENT_RETURN_FILE: "240",
      CONTEXT_FILTER_BUDGET: "4000",
      CONTEXT_FILTER_MIN_CHUNKS: "2",
      CONTEXT_FILTER_LOG: join(machine.home, "filter.log"),
    };
  },
  async "agent-return"(machine) {
    machine.write(".claude/agent-return.json", {
      enabled: true,
      passTokens: 150,
      fileTokens: 350,
      reportDir: "old",
    });
  },
};

/** Records each config with the values that the release took from it, leaving out defaults, which may change. */
export async function recordConfigs(release, newMachine) {
  for (const [name, arrange] of Object.entries(ARRANGEMENTS)) {
    using machine = newMachine();
    const env = (await arrange(machine)) ?? {};
    Object.assign(machine.env, env);
    const status = await machine.json("status");
    const values = Object.entries<any>(status.values).filter(([, { source }]) => source !== "default");
    release.save(`configs/${name}`, machine, { env, values: Object.fromEntries(values) });
  }
}

/** Has the release write and stamp a config, and takes the hooks and skills out again. */
async function installConfig(machine, scope, flags) {
  await machine.succeed("install", `--${scope}`, "--yes", ...flags);
  await machine.succeed("uninstall", `--${scope}`, "--yes");
}
