/** The format of `subrief.json` that this release writes. */
export const CONFIG_FORMAT_VERSION = 1;

export const OVERFLOWS = ["summary", "digest", "send-back"] as const;

/** What can differ from one agent type to the next. */
export interface AgentSettings {
  enabled: boolean;
  /** The switch for the way up. */
  reports: boolean;
  /** The switch for the way down. */
  briefs: boolean;
  passTokens: number;
  fileTokens: number;
  reportDir: string;
  contextBudget: number;
  /** What takes the place of a long report. */
  overflow: (typeof OVERFLOWS)[number];
  /** Whether a brief holds only what its task needs, or fills `contextBudget`. */
  briefStyle: "lean" | "full";
  /** Whether the parent is asked to give each report's gist in one line. */
  gist: boolean;
}

export interface Settings extends AgentSettings {
  /** A transcript with fewer chunks gives no brief. */
  minChunks: number;
  /** Whether a call that starts work on another machine gets a brief. */
  createSession: boolean;
  ranker: "local" | "jev";
  jevMode: "hier" | "flat";
  jevBaseUrl: string | undefined;
  jevCloudflareUrl: string | undefined;
  jevModel: string | undefined;
  jevWindowTokens: number;
  jevMaxQuestions: number | undefined;
  jevMaxBodyBytes: number | undefined;
  jevDeadlineSeconds: number;
}

/** The default of `reportDir` is the host's. */
export const DEFAULT_SETTINGS: Readonly<Omit<Settings, "reportDir">> = {
  enabled: true,
  reports: true,
  briefs: true,
  passTokens: 1000,
  fileTokens: 2500,
  contextBudget: 20_000,
  overflow: "summary",
  briefStyle: "lean",
  gist: false,
  minChunks: 1,
  createSession: false,
  ranker: "local",
  jevMode: "hier",
  jevBaseUrl: undefined,
  jevCloudflareUrl: undefined,
  jevModel: undefined,
  jevWindowTokens: 27_000,
  jevMaxQuestions: undefined,
  jevMaxBodyBytes: undefined,
  jevDeadlineSeconds: 15,
};

/** The longest deadline that still ends inside the registered hook's timeout. */
const MAX_JEV_DEADLINE_SECONDS = 25;

export type Thresholds = Pick<Settings, "passTokens" | "fileTokens">;

export const PRESETS = {
  default: { passTokens: DEFAULT_SETTINGS.passTokens, fileTokens: DEFAULT_SETTINGS.fileTokens },
  strict: { passTokens: 800, fileTokens: 2000 },
  loose: { passTokens: 1500, fileTokens: 3500 },
  // The report-cap hook's 300 characters, with no middle tier.
  terse: { passTokens: 75, fileTokens: 75, overflow: "send-back", gist: true },
} as const satisfies Record<string, Thresholds & Partial<Settings>>;

export type PresetName = keyof typeof PRESETS;

export const PRESET_NAMES = Object.keys(PRESETS) as readonly PresetName[];

/** What one config key accepts, and where it may be set. */
interface Rule {
  expected: string;
  accepts(value: unknown): boolean;
  /** `agent`: anywhere, also per agent type. `global`: it sends text off the machine, so no project may set it. */
  reach: "agent" | "project" | "global";
}

type Check = Pick<Rule, "expected" | "accepts">;

const BOOLEAN: Check = { expected: "true or false", accepts: (value) => typeof value === "boolean" };
const COUNT: Check = {
  expected: "a whole number above 0",
  accepts: (value) => typeof value === "number" && Number.isSafeInteger(value) && value > 0,
};
const NOT_BLANK: Check = {
  expected: "text that is not blank",
  accepts: (value) => typeof value === "string" && value.trim() !== "" && !value.includes("\0"),
};
const ADDRESS: Check = {
  expected: "an http or https URL",
  accepts: (value) => typeof value === "string" && /^https?:\/\//.test(value) && URL.canParse(value),
};
const DEADLINE: Check = {
  expected: `a number of seconds above 0, at most ${MAX_JEV_DEADLINE_SECONDS}`,
  accepts: (value) => typeof value === "number" && value > 0 && value <= MAX_JEV_DEADLINE_SECONDS,
};

function oneOf(...choices: string[]): Check {
  return {
    expected: choices.map((choice) => `"${choice}"`).join(" or "),
    accepts: (value) => typeof value === "string" && choices.includes(value),
  };
}

export const RULES: Readonly<Record<keyof Settings, Rule>> = {
  enabled: { ...BOOLEAN, reach: "agent" },
  reports: { ...BOOLEAN, reach: "agent" },
  briefs: { ...BOOLEAN, reach: "agent" },
  passTokens: { ...COUNT, reach: "agent" },
  fileTokens: { ...COUNT, reach: "agent" },
  reportDir: { ...NOT_BLANK, reach: "agent" },
  contextBudget: { ...COUNT, reach: "agent" },
  overflow: { ...oneOf(...OVERFLOWS), reach: "agent" },
  briefStyle: { ...oneOf("lean", "full"), reach: "agent" },
  gist: { ...BOOLEAN, reach: "agent" },
  minChunks: { ...COUNT, reach: "project" },
  createSession: { ...BOOLEAN, reach: "global" },
  ranker: { ...oneOf("local", "jev"), reach: "global" },
  jevMode: { ...oneOf("hier", "flat"), reach: "global" },
  jevBaseUrl: { ...ADDRESS, reach: "global" },
  jevCloudflareUrl: { ...ADDRESS, reach: "global" },
  jevModel: { ...NOT_BLANK, reach: "global" },
  jevWindowTokens: { ...COUNT, reach: "global" },
  jevMaxQuestions: { ...COUNT, reach: "global" },
  jevMaxBodyBytes: { ...COUNT, reach: "global" },
  jevDeadlineSeconds: { ...DEADLINE, reach: "global" },
};

export function isSettingKey(key: string): key is keyof Settings {
  return Object.hasOwn(RULES, key);
}
