// Reads the mode, the scopes and the budget from a request to `subrief setup` that is made in words.

import { PRESETS, type Thresholds } from "../../config/settings.ts";
import type { ScopeName } from "../registrar.ts";
import {
  CONJUNCTIONS,
  DRY_RUN_PHRASES,
  type Hit,
  MODE_PHRASES,
  PRESET_PHRASES,
  SCOPE_PHRASES,
  type SpokenMode,
  scan,
  wordsOf,
} from "./phrases.ts";

interface Resolution {
  /** More than one if the user has to choose. */
  modes: SpokenMode[];
  /** Each match, as `"turn off" → disable`. */
  matched: string[];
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
