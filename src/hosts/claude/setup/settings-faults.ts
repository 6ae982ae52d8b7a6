// The values over which Claude Code silently ignores a whole settings file, hooks and all. They were found by giving
// version 2.1.358 wrong values. A key that is absent here was either tolerated or never tried.

import type { JSONPath } from "jsonc-parser";
import * as v from "valibot";
import type { SettingsFault } from "../../../setup/registrar.ts";
import type { JsonObject } from "../../../system/json.ts";
import { isObject } from "../../../system/json.ts";
import type { JsonFile } from "../../../system/json-file.ts";
import { nodeAt, parse, positionOf } from "../../../system/jsonc.ts";

/** Finds the first reason for which the host would ignore a settings file. A certain one comes before a doubtful one. */
export function findSettingsFault({ content, text, fault }: JsonFile): SettingsFault | undefined {
  if (fault) return { clause: fault };
  const stated = Object.entries(content).filter(([key, value]) => value !== null || !NULLABLE.includes(key));
  const issues = v.safeParse(SETTINGS, Object.fromEntries(stated)).issues ?? [];
  const misfits = issues.map(
    ({ path = [], message, type, input }): Misfit => ({
      path: path.map(({ key }) => key as string | number),
      demand: message,
      // A later version may know a word that is not in the list.
      isDoubtful: type === "picklist" && typeof input === "string",
    }),
  );
  const misfit = [
    ...misfits.filter(({ isDoubtful }) => !isDoubtful),
    ...strayGuards(content, []),
    ...misfits,
  ][0];
  if (misfit === undefined) return undefined;
  const { path, demand, isDoubtful } = misfit;
  const tree = parse(text);
  const offset = (nodeAt(tree, path) ?? nodeAt(tree, path.slice(0, -1)))?.offset ?? 0;
  return { clause: `"${path.join(".")}" at ${positionOf(text, offset)} ${demand}`, isDoubtful };
}

interface Misfit {
  path: JSONPath;
  /** What is wrong, as a predicate: "must be a string". */
  demand: string;
  isDoubtful?: boolean;
}

type Schema = v.GenericSchema;

const STRING = v.string("must be a string");
const BOOLEAN = v.boolean("must be a boolean");
const OBJECT = v.custom<JsonObject>(isObject, "must be an object");
const NUMBER = v.number("must be a number");
const number = (wanted: string, fits: (value: number) => boolean): Schema =>
  v.pipe(NUMBER, v.check(fits, `must be ${wanted}`));
const oneOf = (...words: string[]): Schema =>
  v.picklist(words, `must be ${words.length > 1 ? "one of " : ""}"${words.join('", "')}"`);
const arrayOf = (item: Schema): Schema => v.array(item, "must be an array");
const mapOf = (item: Schema): Schema => v.pipe(OBJECT, v.record(STRING, item));
/** A misfit is told in terms of the second schema. */
const either = (one: Schema, other: Schema): Schema => v.lazy((value) => (v.is(one, value) ? one : other));
/** Gives one schema to each of the keys in a text. */
const each = (schema: Schema, keys: string): Record<string, Schema> =>
  Object.fromEntries(keys.split(/\s+/).map((key) => [key, schema]));

/** Describes an object by its known keys. Any other key is let be. */
function fields(known: Record<string, Schema>, required: readonly string[] = []): Schema {
  const entries = Object.entries(known).map(([key, schema]) => [
    key,
    required.includes(key) ? schema : v.optional(schema),
  ]);
  return v.pipe(OBJECT, v.object(Object.fromEntries(entries), "is missing"));
}

const STRINGS = arrayOf(STRING);
const COUNT = number("a whole number above 0", (value) => Number.isInteger(value) && value > 0);
const COMMAND = { type: oneOf("command"), command: STRING };

const PROMPT_HOOK = fields({ prompt: STRING, model: STRING }, ["prompt"]);
const HOOK_TYPES: ReadonlyMap<string, Schema> = new Map([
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
        url: v.pipe(v.string("must be a URL"), v.url("must be a URL")),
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
const HOOK = v.lazy(
  (hook) => (v.is(ANY_HOOK, hook) && isObject(hook) && HOOK_TYPES.get(String(hook.type))) || ANY_HOOK,
);

/** The events whose hooks can forbid a call. A malformed hook of any other event costs only itself. */
const GUARD_EVENTS = ["PreToolUse", "PermissionRequest", "PreSkillShellCommand"];
const GUARDS = v.nullable(arrayOf(fields({ matcher: STRING, hooks: arrayOf(HOOK) }, ["hooks"])));

const PERMISSIONS = fields({
  // The host drops a single rule that it cannot read.
  ...each(arrayOf(v.unknown()), "allow ask deny"),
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
    deny: arrayOf(v.unknown()),
    ...each(STRINGS, "denyRead denyWrite"),
    ...each(BOOLEAN, "allowManagedReadPathsOnly disabled"),
  }),
  network: fields({
    ...each(BOOLEAN, "allowAllUnixSockets allowLocalBinding allowManagedDomainsOnly strictAllowlist"),
    ...each(STRINGS, "allowMachLookup allowUnixSockets allowedDomains deniedDomains trustGitOverSsh"),
    ...each(NUMBER, "httpProxyPort socksProxyPort"),
    allowLocalPorts: arrayOf(NUMBER),
    tlsTerminate: OBJECT,
  }),
});

const SETTINGS = fields({
  permissions: PERMISSIONS,
  sandbox: SANDBOX,
  hooks: v.lazy((hooks) => (isObject(hooks) ? fields(each(GUARDS, GUARD_EVENTS.join(" "))) : v.unknown())),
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
  statusLine: fields({ ...COMMAND, padding: NUMBER }, ["type", "command"]),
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
