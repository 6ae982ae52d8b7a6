// The English and Russian phrases that `subrief setup` acts on, and how they are found in a request.

import type { PresetName } from "../../config/settings.ts";
import type { Mode } from "../plan.ts";
import type { ScopeName } from "../registrar.ts";

export type SpokenMode = Mode | "status";

/** Beside each mode's own name. Most are agent-return's words, which its users know. */
export const MODE_PHRASES: Readonly<Record<SpokenMode, readonly string[]>> = {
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

export const SCOPE_PHRASES: Readonly<Record<ScopeName | "both", readonly string[]>> = {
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

export const PRESET_PHRASES: Readonly<Record<PresetName, readonly string[]>> = {
  default: ["default", "defaults", "по умолчанию"],
  strict: ["strict", "строго", "строгий"],
  loose: ["loose", "мягко", "мягкий", "свободный"],
  terse: ["terse", "кратко", "краткий"],
};

export const DRY_RUN_PHRASES: readonly string[] = ["dry run", "dryrun"];

export const CONJUNCTIONS: readonly string[] = ["and", "и"];

/** A phrase that was found, and the word at which it starts. */
export interface Hit<Meaning> {
  meaning: Meaning;
  phrase: string;
  at: number;
}

// So that "turn it off" and "set subrief up" read as the phrases that they are.
const FILLERS = new Set(["it", "subrief", "back"]);

export function wordsOf(text: string): string[] {
  const words =
    text
      .normalize("NFC")
      .toLowerCase()
      .replaceAll("ё", "е")
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !FILLERS.has(word));
}

/** Finds each occurrence of a phrase. A word belongs to the longest phrase that starts there. */
export function scan<Meaning extends string>(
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
