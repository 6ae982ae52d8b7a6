import { PRESETS, type PresetName, type Thresholds } from "../config/settings.ts";
import type { Mode } from "./plan.ts";
import type { ScopeName } from "./registrar.ts";

export type SpokenMode = Mode | "status";

/** Beside each mode's own name. These are agent-return's words, which its users know. */
const MODE_PHRASES: Readonly<Record<SpokenMode, readonly string[]>> = {
  status: ["check", "show", "статус", "проверь", "покажи", "что стоит"],
  install: ["set up", "поставь", "установи", "включи бюджет ответа"],
  upgrade: ["update", "refresh", "обнови", "перевыстави", "после обновления плагина"],
  enable: ["turn on", "включи обратно", "верни"],
  disable: ["turn off", "выключи", "отключи", "паузу"],
  uninstall: ["убери", "сними", "удали хук"],
  purge: ["wipe", "remove everything", "вычисти всё", "удали полностью", "убери совсем", "снеси"],
};

const SCOPE_PHRASES: Readonly<Record<ScopeName | "both", readonly string[]>> = {
  global: [
    "global",
    "globally",
    "everywhere",
    "all projects",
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

// "don" is what is left of "don't".
const NEGATIONS: readonly string[] = ["not", "don", "except", "не", "кроме"];
const CONJUNCTIONS: readonly string[] = ["and", "и"];

interface Resolution {
  /** More than one if the user has to choose. */
  modes: SpokenMode[];
  /** Each match, as `"turn off" → disable`. */
  matched: string[];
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
  const isNegated = words.slice(0, last).some((word) => NEGATIONS.includes(word));
  const isList = words.slice(first, last).some((word) => CONJUNCTIONS.includes(word));
  const scopes = isNegated ? undefined : meant([...new Set(hits.map(({ meaning }) => meaning))], isList);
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

/** The distinct phrases that occur as whole words, in order. A word belongs to the longest phrase that starts there. */
function findPhrases<Meaning extends string>(
  words: readonly string[],
  table: Readonly<Record<Meaning, readonly string[]>>,
): Hit<Meaning>[] {
  const known = (Object.keys(table) as Meaning[])
    .flatMap((meaning) => table[meaning].map((phrase) => ({ meaning, phrase, parts: wordsOf(phrase) })))
    .sort((a, b) => b.parts.length - a.parts.length);
  const hits: Hit<Meaning>[] = [];
  for (let at = 0; at < words.length; ) {
    const found = known.find(({ parts }) => parts.every((part, offset) => words[at + offset] === part));
    if (found && !hits.some(({ phrase }) => phrase === found.phrase))
      hits.push({ meaning: found.meaning, phrase: found.phrase, at });
    at += found?.parts.length ?? 1;
  }
  return hits;
}
