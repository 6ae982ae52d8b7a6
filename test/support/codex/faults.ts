// Files that Codex reads in one way or another. Quick tests hold subrief to each verdict, and the real client confirms it.

const handler = (fields: string) => `"Stop": [{ "hooks": [{ ${fields} }] }]`;
const command = (fields: string) => handler(`"type": "command", "command": "true", ${fields}`);
const tool = (fields: string) => handler(`"type": "mcp_tool", "server": "a", "tool": "b", ${fields}`);

/** Members of `hooks` that make Codex skip the whole file. */
export const VOIDING = [
  ...["15.0", "1e1", "-1", '"15"'].map((value) => command(`"timeout": ${value}`)),
  command('"async": null'),
  command('"onFailure": "ignore"'),
  command('"statusMessage": 1'),
  command('"statusMessage": "\\ud800"'),
  command('"commandWindows": []'),
  command('"additionalContextLimit": 1.5'),
  command('"command": "again"'),
  tool('"input": { "a": [{ "b": null }] }'),
  tool('"input": "a"'),
  handler('"type": "mcp_tool", "server": "a"'),
  handler('"type": "http", "url": "http://localhost/"'),
  handler('"type": "command"'),
  handler('"command": "true"'),
  '"Stop": [{ "matcher": 1 }]',
  '"Stop": [{ "hooks": null }]',
  '"Stop": [null]',
  '"Stop": {}',
  '"Stop": [], "Stop": []',
  '"PreModelRequest": null',
];

/** Members that look no better, and that it passes over. */
export const HARMLESS = [
  command('"timeout": null, "args": 1, "if": 1.0, "if": 2'),
  tool('"async": null, "input": { "a": [1.5, 2, { "b": true }] }'),
  handler('"type": "prompt", "timeout": "15"'),
  '"Stop": [{ "matcher": "(", "note": 1 }]',
  '"Notification": null, "Notification": 1',
];

export function withMember(hooksFile: string, member: string) {
  return hooksFile.replace('"hooks": {', () => `"hooks": { ${member},`);
}

const features = (line: string) => `[features]\n${line}\n`;
const [ON, OFF] = [features("hooks = true"), features("hooks = false")];

/** Configs by their place, with the words by which `status` names the switch. Without those, hooks run. */
export const SWITCHES: { files: Record<string, string>; reason?: string }[] = [
  { files: { user: features("codex_hooks = false") }, reason: "features.codex_hooks is false" },
  { files: { user: ON, project: features("codex_hooks = false") } },
  { files: { user: ON, project: OFF }, reason: "features.hooks is false" },
  { files: { user: OFF, project: ON } },
  { files: { "config.toml": OFF }, reason: "features.hooks is false" },
  { files: { "config.toml": OFF, user: ON } },
  { files: { "managed_config.toml": OFF, project: ON }, reason: "managed_config.toml" },
  { files: { "requirements.toml": features("codex_hooks = false"), user: ON }, reason: "requirements.toml" },
  { files: { "requirements.toml": "[feature_requirements]\nhooks = false" }, reason: "requirements.toml" },
  { files: { "requirements.toml": ON, user: OFF } },
  { files: { "requirements.toml": "allow_managed_hooks_only = true" }, reason: "allow_managed_hooks_only" },
  { files: { project: "a = =" }, reason: "cannot be read" },
];

const rules = (lines: string, name = "mine") => `[permissions.${name}.filesystem]\n${lines}\n`;
const NARROW = '":minimal" = "read"\n":workspace_roots" = "write"\n"/client" = "read"';

/** Definitions of the profile `mine`, and whether each hides a brief. `/client` stands for Codex's own executable. */
export const PROFILES: [string, boolean][] = [
  [rules(NARROW), true],
  [`[permissions.mine]\nextends = "base"\n${rules(NARROW, "base")}`, true],
  [rules('":root" = "read"\n"~/.codex" = "deny"\n"~/.codex/subrief" = "read"'), true],
  [rules('"/" = "read"\n"~/.codex/**/*.md" = "deny"'), true],
  [rules(`${NARROW}\n"~/.codex" = { subrief = "read" }`), false],
  [`${rules(NARROW)}[permissions.mine.workspace_roots]\n"~/.codex" = true`, false],
  [`[permissions.mine]\nextends = ":read-only"\n${rules('"~/.ssh" = "deny"')}`, false],
];
