const guard = (hook: object, event = "PreToolUse") => ({
  hooks: { [event]: [{ matcher: "Bash", hooks: [hook] }] },
});
const COMMAND = { type: "command", command: "true" };

/** Settings that Claude Code ignores whole, each with the path of the value that is at fault. */
export const REJECTED: [string, object][] = [
  ["permissions.defaultMode", { permissions: { defaultMode: "allowAll" } }],
  ["permissions.disableBypassPermissionsMode", { permissions: { disableBypassPermissionsMode: true } }],
  ["permissions.additionalDirectories.0", { permissions: { additionalDirectories: [1] } }],
  ["cleanupPeriodDays", { cleanupPeriodDays: 0 }],
  ["feedbackSurveyRate", { feedbackSurveyRate: 5 }],
  ["spinnerTipsEnabled", { spinnerTipsEnabled: "false" }],
  ["model", { model: null }],
  ["autoUpdatesChannel", { autoUpdatesChannel: "nightly" }],
  ["statusLine.type", { statusLine: { command: "true" } }],
  ["spinnerVerbs.mode", { spinnerVerbs: { verbs: ["Brewing"] } }],
  ["attribution.commit", { attribution: { commit: false } }],
  ["enabledPlugins.a@b", { enabledPlugins: { "a@b": "true" } }],
  ["sandbox.network.allowedDomains", { sandbox: { network: { allowedDomains: "a.example" } } }],
  ["hooks.PreToolUse.0.hooks.0.timeout", guard({ ...COMMAND, timeout: 0 })],
  ["hooks.PreToolUse.0.hooks.0.type", guard({ type: "script", command: "true" })],
  ["hooks.PreToolUse.0.hooks.0.url", guard({ type: "http", url: "nowhere" })],
  ["hooks.PermissionRequest.0.hooks.0.prompt", guard({ type: "prompt" }, "PermissionRequest")],
  ["myTool.PreToolUse", { myTool: { PreToolUse: true } }],
  ["_hooks.PreToolUse", { _hooks: guard(COMMAND).hooks }],
];

/** Settings that look as wrong, and that it loads. */
export const TOLERATED: object[] = [
  {
    permissions: { defaultMode: "manual", allow: [1, "bash("] },
    effortLevel: "huge",
    theme: 3,
    unheardOf: [],
  },
  { env: { A: 1, PreToolUse: "x" }, attribution: false, enabledPlugins: { "a@b": ["1.0"] }, PreToolUse: [] },
  { enableAllProjectMcpServers: null, enabledMcpjsonServers: "one" },
  guard({ ...COMMAND, timeout: 0 }, "Stop"),
  guard({ ...COMMAND, timeout: 0.5, note: 1 }),
];
