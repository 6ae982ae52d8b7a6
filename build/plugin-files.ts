import { description, license, name, version } from "../package.json";
import { HOOK_TABLE, MOD_MODULE, modModule } from "../src/hosts/claude/setup/hook-table.ts";
import { REGISTRAR as CLAUDE } from "../src/hosts/claude/setup/registrar.ts";
import { REGISTRAR as CODEX, HOOK_TABLE as CODEX_HOOKS } from "../src/hosts/codex/setup/registrar.ts";
import { hookGroups } from "../src/setup/hook-file.ts";
import { skillsFor } from "../src/setup/registration.ts";
import readme from "./plugin-readme.md" with { type: "text" };

export const PLUGIN_FOLDER = "plugin";

/** The plugin and its marketplace manifest, by path from the project's root. Committed, since the host reads them from git. */
export function pluginFiles(): Map<string, string> {
  const author = { name };
  const summary = `${description}. Needs the subrief executable.`;
  const listing = { name, source: `./${PLUGIN_FOLDER}`, description: summary };
  const manifests: [string, unknown][] = [
    [
      ".claude-plugin/marketplace.json",
      { name, owner: author, metadata: { description }, plugins: [listing] },
    ],
    [`${PLUGIN_FOLDER}/.claude-plugin/plugin.json`, { name, version, description: summary, author, license }],
    [
      `${PLUGIN_FOLDER}/hooks/hooks.json`,
      { modules: [`./${MOD_MODULE}`], hooks: hookGroups(HOOK_TABLE, "plugin") },
    ],
    // Codex prefers a manifest of its own, and would refuse the hooks above for their `modules` key.
    [
      `${PLUGIN_FOLDER}/.codex-plugin/plugin.json`,
      { name, version, description: summary, hooks: "./codex/hooks.json", skills: "./codex/skills" },
    ],
    [`${PLUGIN_FOLDER}/codex/hooks.json`, { hooks: hookGroups(CODEX_HOOKS, "plugin") }],
  ];
  return new Map([
    ...skillsFor(CODEX, "codex").map(
      ({ path, content }) => [`${PLUGIN_FOLDER}/codex/${path}`, content] as const,
    ),
    ...manifests.map(([path, value]) => [path, `${JSON.stringify(value, null, 2)}\n`] as const),
    ...skillsFor(CLAUDE, undefined).map(
      ({ path, content }) => [`${PLUGIN_FOLDER}/${path}`, content] as const,
    ),
    [`${PLUGIN_FOLDER}/hooks/${MOD_MODULE}`, modModule("plugin")],
    [`${PLUGIN_FOLDER}/README.md`, readme],
  ]);
}
