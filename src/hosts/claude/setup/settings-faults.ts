// The values over which Claude Code silently ignores a whole settings file, hooks and all. They were found by giving
// version 2.1.358 wrong values. A key that is absent here was either tolerated or never tried.

import type { JSONPath } from "jsonc-parser";
import {
  ANYTHING,
  arrayOf,
  BOOLEAN,
  each,
  either,
  fields,
  type Misfit,
  mapOf,
  number,
  OBJECT,
  oneOf,
  type Shape,
  STRING,
  satisfying,
} from "../../../setup/shapes.ts";
import { asObject } from "../../../system/json.ts";
import type { JsonFile } from "../../../system/json-file.ts";
import { nodeAt, parse, positionOf } from "../../../system/jsonc.ts";

export interface SettingsFault {
  /** Why the client ignores the file, as a clause. */
  clause: string;
  /** A later client may accept the file. */
  isDoubtful: boolean;
}

/** Finds the first reason for which the client would ignore a settings file. A certain one comes before a doubtful one. */
export function findSettingsFault({ content, text, fault }: JsonFile): SettingsFault | undefined {
  if (fault) return { clause: fault, isDoubtful: false };
  const stated = Object.entries(content).filter(([key, value]) => value !== null || !NULLABLE.includes(key));
  const misfits = [...SETTINGS(Object.fromEntries(stated), []), ...strayGuards(content, [])];
  const misfit = misfits.find(({ isUnknownWord }) => !isUnknownWord) ?? misfits[0];
  if (misfit === undefined) return undefined;
  const { path, demand, isUnknownWord = false } = misfit;
  const tree = parse(text);
  const offset = (nodeAt(tree, path) ?? nodeAt(tree, path.slice(0, -1)))?.offset ?? 0;
  return {
    clause: `"${path.join(".")}" at ${positionOf(text, offset)} ${demand}`,
    isDoubtful: isUnknownWord,
  };
}

const STRINGS = arrayOf(STRING);
const COUNT = number("a whole number above 0", (value) => Number.isInteger(value) && value > 0);
const COMMAND = { type: oneOf("command"), command: STRING };

const PROMPT_HOOK = fields({ prompt: STRING, model: STRING }, ["prompt"]);
const HOOK_TYPES: ReadonlyMap<string, Shape> = new Map([
  [
    "command",
    fields(
      {
        command: STRING,
        args: STRINGS,
        shell: oneOf("bash", "powershell"),
        ...each(BOOLEAN, "async asyncRewake"),
      },
      ["command"],
    ),
  ],
  ["prompt", PROMPT_HOOK],
  ["agent", PROMPT_HOOK],
  [
    "http",
    fields(
      {
        url: satisfying("a URL", (value) => typeof value === "string" && URL.canParse(value)),
        headers: mapOf(STRING),
        allowedEnvVars: STRINGS,
      },
      ["url"],
    ),
  ],
  ["mcp_tool", fields({ server: STRING, tool: STRING, input: OBJECT }, ["server", "tool"])],
]);
const ANY_HOOK = fields(
  {
    type: oneOf(...HOOK_TYPES.keys()),
    timeout: number("a number above 0", (value) => value > 0),
    once: BOOLEAN,
    ...each(STRING, "if statusMessage"),
  },
  ["type"],
);
const HOOK: Shape = (value, path) => [
  ...ANY_HOOK(value, path),
  ...(HOOK_TYPES.get(String(asObject(value)?.type))?.(value, path) ?? []),
];

/** The events whose hooks can forbid a call. A malformed hook of any other event costs only itself. */
const GUARD_EVENTS = ["PreToolUse", "PermissionRequest", "PreSkillShellCommand"];
const GUARDS = either(
  satisfying("null", (value) => value === null),
  arrayOf(fields({ matcher: STRING, hooks: arrayOf(HOOK) }, ["hooks"])),
);

const PERMISSIONS = fields({
  // The client drops a single rule that it cannot read.
  ...each(arrayOf(ANYTHING), "allow ask deny"),
  additionalDirectories: STRINGS,
  defaultMode: oneOf("default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"),
  ...each(oneOf("disable"), "disableAutoMode disableBypassPermissionsMode"),
  ...each(
    BOOLEAN,
    `blockFileToolReadsOutsideWorkingDirectories blockReadsOutsideWorkingDirectories
    blockWritesOutsideWorkingDirectories denyInsteadOfPrompting`,
  ),
});

const SANDBOX = fields({
  ...each(
    BOOLEAN,
    `allowAppleEvents allowManagedExcludedCommandsOnly allowNestedUserNamespaces allowUnsandboxedCommands
    autoAllowBashIfSandboxed enableWeakerNestedSandbox enableWeakerNetworkIsolation enabled
    failIfUnavailable`,
  ),
  ...each(OBJECT, "credentials windows"),
  excludedCommands: STRINGS,
  ignoreViolations: mapOf(STRINGS),
  ripgrep: fields({ command: STRING }, ["command"]),
  filesystem: fields({
    deny: arrayOf(ANYTHING),
    ...each(STRINGS, "denyRead denyWrite"),
    ...each(BOOLEAN, "allowManagedReadPathsOnly disabled"),
  }),
  network: fields({
    ...each(BOOLEAN, "allowAllUnixSockets allowLocalBinding allowManagedDomainsOnly strictAllowlist"),
    ...each(STRINGS, "allowMachLookup allowUnixSockets allowedDomains deniedDomains trustGitOverSsh"),
    ...each(number(), "httpProxyPort socksProxyPort"),
    allowLocalPorts: arrayOf(number()),
    tlsTerminate: OBJECT,
  }),
});

const SETTINGS = fields({
  permissions: PERMISSIONS,
  sandbox: SANDBOX,
  hooks: (value, path) => fields(each(GUARDS, GUARD_EVENTS.join(" ")))(asObject(value) ?? {}, path),
  ...each(
    BOOLEAN,
    `agentPushNotifEnabled allowClaudeInChromeWithManagedMcp allowManagedHooksOnly
    allowManagedMcpServersOnly allowManagedPermissionRulesOnly allowNestedModelAccessUnderForceLogin
    alwaysThinkingEnabled autoCompactEnabled autoDreamEnabled autoMemoryEnabled autoScrollEnabled
    awaySummaryEnabled axScreenReader bashEditDiffEnabled channelsEnabled disableAgentView
    disableAllHooks disableBundledSkills disableClaudeAiConnectors disableCommandPluginSources
    disableRemoteControl disableReplyCheck disableSideloadFlags disableSkillShellExecution
    disableWorkflows enableAllProjectMcpServers enableArtifact enforceAvailableModels fastMode
    fastModePerSessionOptIn fileCheckpointingEnabled forceRemoteSettingsRefresh idleCompaction
    includeCoAuthoredBy includeGitInstructions inputNeededNotifEnabled isolatePeerMachines
    precomputeCompactionEnabled prefersReducedMotion promptSuggestionEnabled remoteControlAtStartup
    respectGitignore showClearContextOnPlanAccept showMessageTimestamps showThinkingSummaries
    showTurnDuration skipAutoPermissionPrompt skipDangerousModePermissionPrompt skipWebFetchPreflight
    skipWorkflowUsageWarning spinnerTipsEnabled switchModelsOnFlag syntaxHighlightingDisabled
    terminalProgressBarEnabled terminalTitleFromRename todoFeatureEnabled
    totalTokensReminderAfterUserTurn useAutoModeDuringPlan verbose voiceEnabled
    wslInheritsWindowsSettings`,
  ),
  ...each(
    STRING,
    `$schema advisorModel agent apiKeyHelper attributionProject autoMemoryDirectory awsAuthRefresh
    awsCredentialExport claudeMd customHeadersHelper downloadsMirrorUrl gcpAuthRefresh language
    minimumVersion model modelCatalogPublicKey modelCatalogUrl otelHeadersHelper outputStyle
    plansDirectory pluginTrustMessage prUrlTemplate proxyAuthHelper requiredMaximumVersion
    requiredMinimumVersion`,
  ),
  ...each(
    STRINGS,
    `allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements fallbackModel httpHookAllowedEnvVars`,
  ),
  ...each(COUNT, "cleanupPeriodDays skillListingMaxDescChars totalTokensReminderBudget"),
  feedbackSurveyRate: number("a number from 0 to 1", (value) => value >= 0 && value <= 1),
  skillListingBudgetFraction: number("a number above 0 and at most 1", (value) => value > 0 && value <= 1),

  autoUpdatesChannel: oneOf("latest", "stable", "rc"),
  defaultShell: oneOf("bash", "powershell"),
  feedbackDrafts: oneOf("notify", "quiet", "off"),
  totalTokensReminder: oneOf("off", "infinite", "fixed", "countdown", "padded-countdown"),
  tui: oneOf("default", "fullscreen"),
  disableAutoMode: oneOf("disable"),
  disableDeepLinkRegistration: either(BOOLEAN, oneOf("disable")),
  ...each(oneOf("first-wins", "merge"), "managedSourcesBehavior parentSettingsBehavior"),

  ...each(OBJECT, "env remoteTools"),
  ...each(
    either(STRING, STRINGS),
    "allowedAdminConsoleOrgUUIDs disabledMcpjsonServers enabledMcpjsonServers forceLoginOrgUUID",
  ),
  ...each(arrayOf(fields({ source: STRING }, ["source"])), "blockedMarketplaces strictKnownMarketplaces"),
  allowedChannelPlugins: arrayOf(fields(each(STRING, "marketplace plugin"), ["marketplace", "plugin"])),
  attribution: either(BOOLEAN, fields({ commit: STRING, pr: STRING, sessionUrl: BOOLEAN })),
  autoMode: fields(each(STRINGS, "allow environment hard_deny soft_deny")),
  enabledPlugins: mapOf(either(STRINGS, BOOLEAN)),
  fileSuggestion: fields(COMMAND, ["type", "command"]),
  modelOverrides: mapOf(STRING),
  pluginConfigs: mapOf(OBJECT),
  remote: fields({ defaultEnvironmentId: STRING }),
  skillOverrides: mapOf(oneOf("on", "name-only", "user-invocable-only", "off")),
  spinnerVerbs: fields({ mode: oneOf("append", "replace"), verbs: STRINGS }, ["mode", "verbs"]),
  sshConfigs: arrayOf(fields(each(STRING, "id name sshHost"), ["id", "name", "sshHost"])),
  statusLine: fields({ ...COMMAND, padding: number() }, ["type", "command"]),
  voice: fields({ enabled: BOOLEAN, mode: oneOf("hold", "tap") }),
  worktree: fields({ baseRef: oneOf("fresh", "head"), ...each(STRINGS, "sparsePaths symlinkDirectories") }),
});

/** The keys for which null counts as no value. For any other it is a wrong type. */
const NULLABLE = `allowManagedHooksOnly allowManagedMcpServersOnly allowManagedPermissionRulesOnly
  blockedMarketplaces channelsEnabled disableAgentView disableAutoMode disableBundledSkills
  disableClaudeAiConnectors disableCommandPluginSources disableDeepLinkRegistration
  disableRemoteControl disableSideloadFlags disableSkillShellExecution disableWorkflows
  enableAllProjectMcpServers enableArtifact enforceAvailableModels fastModePerSessionOptIn
  feedbackDrafts fileCheckpointingEnabled isolatePeerMachines remoteControlAtStartup
  skipAutoPermissionPrompt skipDangerousModePermissionPrompt skipWebFetchPreflight
  skipWorkflowUsageWarning strictKnownMarketplaces useAutoModeDuringPlan`.split(/\s+/);

/** Objects whose keys are names that the user chose, so that an event's name means nothing there. */
const FREE_KEYS = [
  "env",
  "enabledPlugins",
  "pluginConfigs",
  "mcpServers",
  "skillOverrides",
  "modelOverrides",
  "extraKnownMarketplaces",
];
const MAX_DEPTH = 4;

/** Finds guard hooks in a place where they would never run, such as under a `hooks` key that was renamed. */
function strayGuards(value: unknown, path: JSONPath): Misfit[] {
  if (typeof value !== "object" || value === null || path.length >= MAX_DEPTH) return [];
  return Object.entries(value).flatMap(([key, inner]: [string, unknown]): Misfit[] => {
    const at = [...path, Array.isArray(value) ? Number(key) : key];
    if (path.length === 0 && FREE_KEYS.includes(key)) return [];
    if (!GUARD_EVENTS.includes(key)) return strayGuards(inner, at);
    const isEmpty = !inner || (typeof inner === "object" && Object.keys(inner).length === 0);
    return isEmpty || path.join() === "hooks"
      ? []
      : [{ path: at, demand: 'must stand directly under "hooks"' }];
  });
}
