// Reads a request to `subrief setup` that is made in English or Russian words.

import { PRESETS, type PresetName, RULES, type Thresholds } from "../config/settings.ts";
import type { Mode } from "./plan.ts";
import { commandFor, type ScopeName } from "./registrar.ts";

export type SpokenMode = Mode | "status";

/** Beside each mode's own name. Most are agent-return's words, which its users know. */
const MODE_PHRASES: Readonly<Record<SpokenMode, readonly string[]>> = {
  status: ["check", "show", "статус", "проверь", "покажи", "что стоит"],
  install: ["set up", "поставь", "установи", "установить", "включи бюджет ответа"],
  upgrade: ["update", "refresh", "обнови", "обновить", "перевыстави", "после обновления плагина"],
  enable: [
    "turn on",
    "switch on",
    "resume",
    "включи",
    "включить",
    "включи обратно",
    "верни",
    "сними с паузы",
    "сними паузу",
    "убери паузу",
  ],
  disable: [
    "turn off",
    "switch off",
    "pause",
    "выключи",
    "выключить",
    "отключи",
    "отключить",
    "паузу",
    "поставь на паузу",
    "поставь паузу",
  ],
  uninstall: ["remove", "убери", "сними", "удали", "удалить", "удали хук"],
  purge: ["wipe", "remove everything", "вычисти всё", "удали полностью", "убери совсем", "снеси"],
};

const SCOPE_PHRASES: Readonly<Record<ScopeName | "both", readonly string[]>> = {
  global: [
    "global",
    "globally",
    "everywhere",
    "all projects",
    "all my projects",
    "all of my projects",
    "every project",
    "глобально",
    "глобальный",
    "везде",
    "всех проектов",
    "всех проектах",
  ],
  project: ["project", "repo", "repository", "проект", "проекта", "проекте", "проекту"],
  local: ["local", "locally", "локально", "локальный"],
  both: ["both", "оба", "обоих"],
};

const PRESET_PHRASES: Readonly<Record<PresetName, readonly string[]>> = {
  default: ["default", "defaults", "по умолчанию"],
  strict: ["strict", "строго", "строгий"],
  loose: ["loose", "мягко", "мягкий", "свободный"],
  terse: ["terse", "кратко", "краткий"],
};

const DRY_RUN_PHRASES: readonly string[] = ["dry run", "dryrun"];

/** Words that change nothing in a request's meaning. `yes` is one, because only the flag confirms a plan. */
const NEUTRAL_PHRASES: readonly string[] = [
  ..."please thanks now just only again yes the this my current in for on to at scope hook hooks all everything".split(
    " ",
  ),
  ..."пожалуйста спасибо сейчас только снова обратно его в во на для этом этот этого текущем хук хуки все".split(
    " ",
  ),
  ...["thank you", "i want to"],
];

/** Words that say what the numbers or the preset of an install are. */
const BUDGET_PHRASES: readonly string[] = [
  ..."with a budget preset thresholds tokens pass file passtokens filetokens".split(" "),
  ..."с со бюджет бюджетом пресет пресетом пороги порогами токенов".split(" "),
];

/** Words that lead to the scope of a removal. After any other order they would name a source. */
const REMOVAL_PHRASES: readonly string[] = ["from", "из"];

const ALTERNATIVES: readonly string[] = ["or", "или"];
const SEQUENCES: readonly string[] = ["then", "потом", "затем"];
const CONJUNCTIONS: readonly string[] = ["and", "и"];

interface Resolution {
  /** More than one if the user has to choose. */
  modes: SpokenMode[];
  /** Each match, as `"turn off" → disable`. */
  matched: string[];
}

/** Throws unless it is safe to act on these words as `modes`. Showing the status is safe whatever the words. */
export function assertUnderstood(text: string, modes: readonly SpokenMode[], hostFlag?: string): void {
  const doubt = modes.every((mode) => mode === "status") ? findUnheardWish(text) : findDoubt(text, modes);
  if (doubt === undefined) return;
  const lines = [
    `Nothing was changed: ${doubt}.`,
    `To change one setting: ${commandFor({ hostFlag }, suggestedCommand(text, modes))}`,
    `To see the settings: ${commandFor({ hostFlag }, "config list")}`,
    PLAIN_ORDERS,
  ];
  throw new Error(lines.join("\n"));
}

const PLAIN_ORDERS =
  "To act on all of subrief, say only: install, upgrade, enable, disable, uninstall or purge";

/** Says what the words may have asked for and `mode` does not do, so that nobody takes it as done. */
export function describeUndone(text: string, mode: SpokenMode): string[] {
  const words = wordsOf(text);
  if (words.length > 0 && resolveMode(text).matched.length === 0)
    return ["None of those words is an order, so nothing was changed.", PLAIN_ORDERS];
  const others = [...modesIn(words)].filter((other) => other !== mode && other !== "status");
  return others.length > 0 ? [`Not done: ${others.join(", ")}. setup does one thing at a time.`] : [];
}

/** Says why the words might not be the plain order that they resemble, as a clause. */
function findDoubt(text: string, modes: readonly SpokenMode[]): string | undefined {
  if (/[?？]/.test(text)) return "that is a question, and setup acts only on an order";
  const known = [
    ...Object.entries(MODE_PHRASES).flat(2),
    ...Object.values(SCOPE_PHRASES).flat(),
    ...[DRY_RUN_PHRASES, NEUTRAL_PHRASES, CONJUNCTIONS, SEQUENCES].flat(),
    ...(modes.includes("install") ? [...Object.values(PRESET_PHRASES).flat(), ...BUDGET_PHRASES] : []),
    ...(modes.includes("uninstall") || modes.includes("purge") ? REMOVAL_PHRASES : []),
    // Where modes tie, the user is asked which one they meant.
    ...(modes.length > 1 ? ALTERNATIVES : []),
  ];
  const words = wordsOf(text);
  const spans = scan(words, { known }).map(({ at, phrase }) => [at, at + wordsOf(phrase).length] as const);
  const unknown = words.filter(
    (word, index) =>
      !spans.some(([from, to]) => from <= index && index < to) &&
      !(modes.includes("install") && /^\d/.test(word)),
  );
  if (unknown.length > 0) {
    // A contraction is two words here, and is shown whole.
    const typed = text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+(?:['’]\p{L}+)?/gu) ?? [];
    const shown = typed.filter((word) => wordsOf(word).some((part) => unknown.includes(part)));
    const quoted = [...new Set(shown)].slice(0, 5).map((word) => `"${word.slice(0, 40)}"`);
    return `setup does not understand ${quoted.join(", ")} here, and will not guess`;
  }
  if (modes.length > 1) return undefined;
  const clauses = clausesOf(text);
  // In "check the install", the second mode is a subject and not an order.
  if (clauses.some((clause) => modesIn(clause).size > 1))
    return "one command's word is used to describe another";
  if (clauses.some((clause) => scopesAnotherMode(clause, modes)))
    return "the scope belongs to a second order, and setup does one thing at a time";
  return asksForOnAndOff(words) ? "those words turn it both on and off" : undefined;
}

const MODE_WORDS = Object.fromEntries(
  Object.entries(MODE_PHRASES).map(([mode, phrases]) => [mode, [mode, ...phrases]]),
);

/** Whether the words hold opposite orders, as "disable, then enable" and "turn it off and on again" do. */
function asksForOnAndOff(words: readonly string[]): boolean {
  const modes = modesIn(words);
  const isOn = modes.has("enable") || modes.has("install") || /\b(?:and|then) on\b/.test(words.join(" "));
  return isOn && (modes.has("disable") || modes.has("uninstall") || modes.has("purge"));
}

/** Whether a clause names a scope for a mode that is not the chosen one, as "check globally and disable" does. */
function scopesAnotherMode(clause: readonly string[], chosen: readonly string[]): boolean {
  return (
    [...modesIn(clause)].some((mode) => !chosen.includes(mode)) && scan(clause, SCOPE_PHRASES).length > 0
  );
}

function modesIn(words: readonly string[]): Set<string> {
  return new Set(scan(words, MODE_WORDS).map(({ meaning }) => meaning));
}

/** Splits a request at its punctuation and joining words, and returns the words of each part. */
function clausesOf(text: string): string[][] {
  const joiners = [...CONJUNCTIONS, ...SEQUENCES].join("|");
  return text.split(new RegExp(`[,;.]|\\s(?:${joiners})\\s`, "i")).map(wordsOf);
}

const DIRECTIONS = [
  ["briefs", /\bbrief|бриф|контекст/i],
  ["reports", /\breport|\bdigest|отч[её]т|дайджест|бюджет ответа/i],
] as const;

/** Notices a wish about one setting in words that name no mode, where showing the status would pass for an answer. */
function findUnheardWish(text: string): string | undefined {
  const words = wordsOf(text);
  const isAboutSetting =
    DIRECTIONS.some(([, named]) => named.test(words.join(" "))) ||
    Object.keys(RULES).some((key) => key !== "enabled" && words.includes(key.toLowerCase()));
  return isAboutSetting && resolveMode(text).matched.length === 0
    ? "setup does not change single settings"
    : undefined;
}

/** Returns the words of the `config` command that comes nearest to a request, or else of its general form. */
function suggestedCommand(text: string, [mode]: readonly SpokenMode[]): string {
  const words = wordsOf(text);
  // "don" is what is left of "don't".
  const isInDoubt = words.some((word) =>
    /^(?:not|don|dont|never|no|except|but|unless|не|нет|кроме|но)$/.test(word),
  );
  const isOff = mode === "disable" || words.includes("off");
  const [direction, second] = DIRECTIONS.filter(([, named]) => named.test(words.join(" "))).map(
    ([key]) => key,
  );
  const agent = agentFlag(text);
  const isPersonal = /(?:for me|для меня|local(?:ly)?|локально)(?: |$)/.test(words.join(" "));
  if (isInDoubt || !(isOff || mode === "enable") || !(direction || agent || isPersonal)) {
    return "config set KEY VALUE [--agent TYPE]";
  }
  const named = new Set(scan(words, SCOPE_PHRASES).map(({ meaning }) => meaning));
  const scopes = isPersonal ? ["local"] : (["global", "project"] as const).filter((name) => named.has(name));
  const flags = agent + scopes.map((name) => ` --${name}`).join("");
  return `config set ${(!second && direction) || "enabled"} ${!isOff}${flags}`;
}

/** Returns the `--agent` flag for the words after "for", unless they name a scope or the speaker. */
function agentFlag(text: string): string {
  const known = [
    ...NEUTRAL_PHRASES,
    ...Object.values(SCOPE_PHRASES).flat(),
    "me",
    "меня",
    "agents",
    "subagents",
  ];
  const isKnown = (word: string): boolean =>
    wordsOf(word).every((part) => known.some((phrase) => wordsOf(phrase).includes(part)));
  const [type, ...more] = (/(?:^|\s)(?:for|для)\s+(.*)/is.exec(text)?.[1] ?? "")
    .split(/\s+/)
    .map((word) => word.replace(/^["'`]|["'`.,!?]+$/g, ""))
    .filter((word) => !isKnown(word) && word !== "agent");
  if (type === undefined || /^\d|^an?$/.test(type)) return "";
  if (more.length > 0 || !/^[a-z*][\w:*-]*$/i.test(type)) return " --agent TYPE";
  // A plural such as "reviewers" stands for every type with that word in it.
  const glob = type.replace(/^([\w-]+[eo]r)s$/, "*$1*");
  return glob.includes("*") ? ` --agent '${glob}'` : ` --agent ${type}`;
}

export function asksForDryRun(text: string): boolean {
  return scan(wordsOf(text), { dryRun: DRY_RUN_PHRASES }).length > 0;
}

/** The mode that the words ask for. Words that name none ask for the status. */
export function resolveMode(text: string): Resolution {
  const words = wordsOf(text);
  const names = Object.fromEntries(Object.keys(MODE_PHRASES).map((mode) => [mode, [mode]]));
  const named = findPhrases(words, names as Record<SpokenMode, string[]>);
  const hits = named.length > 0 ? named : [...findPhrases(words, MODE_PHRASES), ...pairHit(text, words)];
  return {
    modes: winners(hits.sort((a, b) => a.at - b.at)),
    matched: hits.map(({ phrase, meaning }) => `"${phrase}" → ${meaning}`),
  };
}

function winners(hits: readonly Hit<SpokenMode>[]): SpokenMode[] {
  const byMode = [...Map.groupBy(hits, ({ meaning }) => meaning)];
  const most = Math.max(...byMode.map(([, own]) => own.length));
  const tied = byMode.filter(([, own]) => own.length === most).map(([mode]) => mode);
  if (tied.includes("purge") || (tied.includes("install") && tied.includes("uninstall"))) return tied;
  return [tied.includes("status") ? "status" : (tied[0] ?? "status")];
}

function pairHit(text: string, words: readonly string[]): Hit<SpokenMode>[] {
  const numbers = numbersOf(text);
  const at = words.findIndex((word) => /^\d/.test(word));
  return numbers.length === 2 ? [{ meaning: "install", phrase: numbers.join(" "), at }] : [];
}

/** The scopes that the words name, and each match. Throws if they could be meant in another way. */
export function resolveScopes(text: string): { scopes: ScopeName[]; matched: string[] } {
  const words = wordsOf(text);
  const hits = findPhrases(words, SCOPE_PHRASES);
  const [first = 0, last = 0] = [hits[0]?.at, hits.at(-1)?.at];
  const isList = words.slice(first, last).some((word) => CONJUNCTIONS.includes(word));
  const scopes = meant([...new Set(hits.map(({ meaning }) => meaning))], isList);
  if (scopes) return { scopes, matched: hits.map(({ phrase, meaning }) => `"${phrase}" → ${meaning}`) };
  throw new Error("Those words leave the scope in doubt. Name it: --global, --project or --local.");
}

function meant(meanings: readonly (ScopeName | "both")[], isList: boolean): ScopeName[] | undefined {
  const named = meanings.filter((meaning) => meaning !== "both");
  if (meanings.length === 1) return named.length === 1 ? named : ["global", "project"];
  if (named.length === 1) return undefined;
  if (named.length === 0 || isList) return named;
  // As in "locally in this project", which must not touch the settings that get committed.
  return named.includes("global") ? undefined : ["local"];
}

/** The thresholds that the words name, and the words that did. Throws if they are not one clear pair. */
export function resolveThresholds(text: string): { thresholds: Thresholds; matched: string } | undefined {
  const numbers = numbersOf(text);
  const presets = findPhrases(wordsOf(text), PRESET_PHRASES);
  const [preset] = presets;
  if (numbers.length === 0 && new Set(presets.map(({ meaning }) => meaning)).size < 2) {
    return preset && { thresholds: PRESETS[preset.meaning], matched: preset.phrase };
  }
  if (preset || numbers.length !== 2 || !numbers.every((number) => /^[1-9]\d{0,14}$/.test(number))) {
    const given = [...presets.map(({ phrase }) => phrase), ...numbers].join(" ");
    throw new Error(
      `"${given}" is not a budget. Name one preset, or two whole numbers above 0, as in: install 800 2000`,
    );
  }
  const isFileFirst = /\bfile(?:Tokens)?\W{0,3}\d.*\bpass(?:Tokens)?\W{0,3}\d/is.test(text);
  const [passTokens = 0, fileTokens = 0] = (isFileFirst ? numbers.toReversed() : numbers).map(Number);
  return { thresholds: { passTokens, fileTokens }, matched: numbers.join(" ") };
}

/** A phrase that was found, and the word at which it starts. */
interface Hit<Meaning> {
  meaning: Meaning;
  phrase: string;
  at: number;
}

// So that "turn it off" and "set subrief up" read as the phrases that they are.
const FILLERS = new Set(["it", "subrief", "back"]);

function wordsOf(text: string): string[] {
  const words =
    text
      .normalize("NFC")
      .toLowerCase()
      .replaceAll("ё", "е")
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !FILLERS.has(word));
}

/** As typed, so that `1.7`, `-5` and `12abc` can be refused. `1,500` is one number and `800,2000` is two. */
function numbersOf(text: string): string[] {
  const tokens = text.match(/(?<![\p{L}\d.])-?\d+(?:[.,]\d+)*\p{L}*/gu) ?? [];
  return tokens.flatMap((token) =>
    /^\d{1,2}(,\d{3})+$/.test(token) ? token.replaceAll(",", "") : token.split(","),
  );
}

/** Finds the distinct phrases that occur as whole words, in order. */
function findPhrases<Meaning extends string>(
  words: readonly string[],
  table: Readonly<Record<Meaning, readonly string[]>>,
): Hit<Meaning>[] {
  const seen = new Set<string>();
  return scan(words, table).filter(({ phrase }) => !seen.has(phrase) && seen.add(phrase));
}

/** Finds each occurrence of a phrase. A word belongs to the longest phrase that starts there. */
function scan<Meaning extends string>(
  words: readonly string[],
  table: Readonly<Record<Meaning, readonly string[]>>,
): Hit<Meaning>[] {
  const known = (Object.keys(table) as Meaning[])
    .flatMap((meaning) => table[meaning].map((phrase) => ({ meaning, phrase, parts: wordsOf(phrase) })))
    .sort((a, b) => b.parts.length - a.parts.length);
  const hits: Hit<Meaning>[] = [];
  for (let at = 0; at < words.length; ) {
    const found = known.find(({ parts }) => parts.every((part, offset) => words[at + offset] === part));
    if (found) hits.push({ meaning: found.meaning, phrase: found.phrase, at });
    at += found?.parts.length ?? 1;
  }
  return hits;
}
