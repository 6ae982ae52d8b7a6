// Reads a request to `subrief setup`, by a table of English and Russian phrases. Most are agent-return's, and so are
// the rules for a tie. It acts only on words that are all in the table; the set-up skill takes care of any others.

import type { PresetName } from "../config/settings.ts";
import { PRESETS } from "../config/settings.ts";
import type { Choices, Mode } from "./plan.ts";
import type { ScopeName } from "./registrar.ts";

type SpokenMode = Mode | "status";

/** Each meaning with its phrases, which `|` parts. A mode's own name comes first. */
const MODES: Readonly<Record<SpokenMode, string>> = {
  status: "status|check|show|статус|проверь|покажи|что стоит",
  install: "install|set up|поставь|установи|установить|включи бюджет ответа",
  upgrade: "upgrade|update|refresh|обнови|обновить|перевыстави|после обновления плагина",
  enable: "enable|turn on|switch on|resume|включи|включить|включи обратно|верни|сними с паузы|сними паузу",
  disable: "disable|turn off|switch off|pause|выключи|выключить|отключи|отключить|паузу|поставь на паузу",
  uninstall: "uninstall|remove|убери|сними|удали|удалить|удали хук",
  purge: "purge|wipe|remove everything|вычисти всё|удали полностью|убери совсем|снеси",
};
const SCOPES: Readonly<Record<ScopeName | "both", string>> = {
  global:
    "global|globally|everywhere|all projects|all my projects|глобально|везде|всех проектов|всех проектах",
  project: "project|repo|repository|проект|проекта|проекте|проекту",
  local: "local|locally|локально|локальный",
  both: "both|оба|обоих",
};
const BUDGETS: Readonly<Record<PresetName, string>> = {
  default: "default|defaults|по умолчанию",
  strict: "strict|строго|строгий",
  loose: "loose|мягко|мягкий|свободный",
  terse: "terse|кратко|краткий",
};
const OTHERS = {
  dryRun: "dry run|dryrun",
  and: "and|и",
  later: "then|потом|затем",
  /** It is understood only where modes tie, and the user is asked which one they meant. */
  or: "or|или",
  /** These say what an install's numbers are. */
  budget: "with|a|budget|preset|tokens|pass|file|passtokens|filetokens|с|со|бюджет|бюджетом|пресет|токенов",
  /** These lead to the scope of a removal. After any other order they would name a source. */
  from: "from|из",
  /** `yes` means nothing, because only the flag confirms a plan. */
  nothing:
    "please|now|yes|the|this|my|in|for|to|at|scope|hooks|пожалуйста|сейчас|его|в|во|на|для|этом|этого|хуки",
};

/** A phrase that was found. A number or an unknown word is its own phrase. */
interface Hit {
  meaning: SpokenMode | ScopeName | PresetName | keyof typeof OTHERS | "both" | "number" | "unknown";
  phrase: string;
}

/** Splits a request into phrases. A word belongs to the longest phrase that starts there. */
function hitsIn(text: string): Hit[] {
  const plain = (words: string): string => words.normalize("NFC").toLowerCase().replaceAll("ё", "е");
  const known = Object.entries({ ...MODES, ...SCOPES, ...BUDGETS, ...OTHERS })
    .flatMap(([meaning, phrases]) => phrases.split("|").map((phrase) => ({ meaning, phrase }) as Hit))
    .sort((a, b) => b.phrase.length - a.phrase.length);
  // Without these words, "turn it back on" and "set subrief up" read as the phrases that they are.
  const tokens = plain(text).match(/[\p{L}\p{N}]+(?:['’]\p{L}+)?|[,;.?？]/gu) ?? [];
  const words = tokens.filter((word) => !["it", "subrief", "back"].includes(word));
  const hits: Hit[] = [];
  while (words[0] !== undefined) {
    const meaning = /^\d/.test(words[0]) ? "number" : /^[,;.]/.test(words[0]) ? "later" : "unknown";
    const hit = known.find(({ phrase }) => `${words.join(" ")} `.startsWith(`${plain(phrase)} `));
    hits.push(hit ?? { meaning, phrase: words[0] });
    words.splice(0, hit?.phrase.split(" ").length ?? 1);
  }
  return hits;
}

/** Returns the distinct hits whose meanings are in `table`. */
function among<Meaning extends string>(
  hits: readonly Hit[],
  table: Readonly<Record<Meaning, string>>,
): { meaning: Meaning; phrase: string }[] {
  const distinct = [...new Map(hits.map((hit) => [hit.phrase, hit])).values()];
  return distinct.flatMap(({ meaning, phrase }) =>
    meaning in table ? { meaning: meaning as Meaning, phrase } : [],
  );
}

interface SpokenRequest {
  /** More than one if the user has to choose. */
  modes: SpokenMode[];
  /** Why it is not safe to act on the words, as a clause. */
  doubt: string | undefined;
  /** The other modes that the words name. */
  undone: SpokenMode[];
  dryRun: boolean;
  /** Each match, as `"turn off" → disable`. */
  matched: string[];
}

/** Finds the mode that the words ask for. Words that name none ask for the status. */
export function readRequest(text: string): SpokenRequest {
  const hits = hitsIn(text);
  const pair =
    numbersOf(text).length === 2 ? [{ meaning: "install", phrase: numbersOf(text).join(" ") } as const] : [];
  const all = [...among(hits, MODES), ...pair];
  const named = all.filter(({ meaning, phrase }) => meaning === phrase);
  const groups = [...Map.groupBy(named.length > 0 ? named : all, ({ meaning }) => meaning)];
  const most = Math.max(...groups.map(([, own]) => own.length));
  const tied = groups.filter(([, own]) => own.length === most).map(([mode]) => mode);
  const mustAsk = tied.includes("purge") || (tied.includes("install") && tied.includes("uninstall"));
  const modes = mustAsk ? tied : [tied.includes("status") ? "status" : (tied[0] ?? "status")];
  return {
    modes,
    doubt: modes.some((mode) => mode !== "status") ? findDoubt(hits, modes) : undefined,
    undone: [...new Set(all.map(({ meaning }) => meaning))].filter(
      (mode) => !modes.includes(mode) && mode !== "status",
    ),
    dryRun: hits.some(({ meaning }) => meaning === "dryRun"),
    matched: [...all, ...among(hits, { ...SCOPES, ...BUDGETS })].map(
      ({ phrase, meaning }) => `"${phrase}" → ${meaning}`,
    ),
  };
}

/** Says why the words might not be the plain order that they resemble, as a clause. */
function findDoubt(hits: readonly Hit[], modes: readonly SpokenMode[]): string | undefined {
  const isOutOfPlace = ({ meaning }: Hit): boolean =>
    meaning === "unknown" ||
    (meaning === "or" && modes.length === 1) ||
    (meaning === "from" && !modes.includes("uninstall") && !modes.includes("purge")) ||
    ((meaning === "number" || meaning === "budget" || meaning in BUDGETS) && !modes.includes("install"));
  const unknown = [...new Set(hits.filter(isOutOfPlace).map(({ phrase }) => `"${phrase.slice(0, 40)}"`))];
  if (unknown.length > 0)
    return `setup does not understand ${unknown.slice(0, 5).join(", ")} here, and will not guess`;
  if (modes.length > 1) return undefined;

  const clauses: Hit[][] = [[]];
  for (const hit of hits)
    hit.meaning === "and" || hit.meaning === "later" ? clauses.push([]) : clauses.at(-1)?.push(hit);
  const modesIn = (some: readonly Hit[]): SpokenMode[] => [
    ...new Set(among(some, MODES).map(({ meaning }) => meaning)),
  ];
  // In "check the install" the second mode is a subject, and in "check globally and disable" the scope is not the order's.
  const isMixed = (clause: Hit[]): boolean =>
    modesIn(clause).length > 1 ||
    (among(clause, SCOPES).length > 0 && modesIn(clause).some((mode) => mode !== modes[0]));
  const has = (...some: SpokenMode[]): boolean => modesIn(hits).some((mode) => some.includes(mode));
  if (has("enable", "install") && has("disable", "uninstall", "purge"))
    return "those words turn it both on and off";
  return clauses.some(isMixed) ? "those words mix two orders, and setup does one thing at a time" : undefined;
}

/** Finds the scopes that the words name. Throws if they could be meant in another way. */
export function scopesIn(text: string): ScopeName[] {
  const hits = hitsIn(text);
  const meanings = [...new Set(among(hits, SCOPES).map(({ meaning }) => meaning))];
  const named = meanings.filter((meaning) => meaning !== "both");
  const places = hits.flatMap(({ meaning }, at) => (meaning in SCOPES ? at : []));
  const isList = hits.slice(places[0], places.at(-1)).some(({ meaning }) => meaning === "and");
  if (meanings.length < 2) return meanings[0] === "both" ? ["global", "project"] : named;
  if (named.length > 1 && isList) return named;
  // As in "locally in this project", which must not touch the settings that get committed.
  if (named.length > 1 && !named.includes("global")) return ["local"];
  throw new Error("Those words leave the scope in doubt. Name it: --global, --project or --local.");
}

/** Finds the budget that the words name. Throws if it is not one preset or one clear pair. */
export function budgetIn(text: string): Choices {
  const numbers = numbersOf(text);
  const presets = [...new Set(among(hitsIn(text), BUDGETS).map(({ meaning }) => meaning))];
  if (numbers.length === 0 && presets.length < 2) return presets[0] ? PRESETS[presets[0]] : {};
  if (
    presets.length > 0 ||
    numbers.length !== 2 ||
    !numbers.every((number) => /^[1-9]\d{0,14}$/.test(number))
  ) {
    const given = [...presets, ...numbers].join(" ");
    throw new Error(
      `"${given}" is not a budget. Name one preset, or two whole numbers above 0, as in: install 800 2000`,
    );
  }
  const isFileFirst = /\bfile(?:Tokens)?\W{0,3}\d.*\bpass(?:Tokens)?\W{0,3}\d/is.test(text);
  const [passTokens, fileTokens] = (isFileFirst ? numbers.toReversed() : numbers).map(Number);
  return { passTokens, fileTokens };
}

/** Lists the numbers as typed, so that `1.7`, `-5` and `12abc` can be refused. `1,500` is one number and `800,2000` is two. */
function numbersOf(text: string): string[] {
  const tokens = text.match(/(?<![\p{L}\d.])-?\d+(?:[.,]\d+)*\p{L}*/gu) ?? [];
  return tokens.flatMap((token) =>
    /^\d{1,2}(,\d{3})+$/.test(token) ? token.replaceAll(",", "") : token.split(","),
  );
}
