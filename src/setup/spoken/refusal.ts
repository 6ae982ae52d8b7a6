// Refuses a request to `subrief setup` whose words are not fully understood, and says what to type instead.

import { RULES } from "../../config/settings.ts";
import { commandFor } from "../registrar.ts";
import {
  CONJUNCTIONS,
  DRY_RUN_PHRASES,
  MODE_PHRASES,
  PRESET_PHRASES,
  SCOPE_PHRASES,
  type SpokenMode,
  scan,
  wordsOf,
} from "./phrases.ts";
import { resolveMode } from "./resolve.ts";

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
