// What a task tells its agent not to look at.

import { proseOf } from "./task.ts";

/** The rest of a sentence, with the list that it introduces. */
const CLAUSE = String.raw`((?:[^.;。\n]|\.(?=\S)){0,300}(?<=:)(?:[ \t]*\n+[ \t]{0,8}(?:[-*]|\d{1,2}[.)]) [^\n]{1,200}){1,30}|(?:[^.;。\n]|\.(?=\S)|(?<=:)\n){1,300})`;
const NOT = `(?:(?:do|must|should|may|can)(?: ?not|n?['’]?t)|never|avoid|no|refrain from|(?:not (?:allowed|permitted)|forbidden) to)`;
const LOOK = `(?:(?:read|open|look|access|consult|inspect|search|grep|view|peek|brows|explor|examin)(?:e|ing)?|go into|rely on)`;
/** A path that is the verb's own object. "Ignore whitespace in a.ts" forbids nothing. */
const OBJECT = String.raw`(?! (?!(?:any|every)thing|files?\b|the (?:files|contents))(?:[a-z]+ ){1,3}(?:in|of|for|to|from|on|when) )${CLAUSE}`;
const FORBIDDING = [
  String.raw`\b${NOT}(?:, [\w ]{1,30},)?\s+(?:\w+(?:,| or) ){0,3}(?:or )?${LOOK}\b(?! an? (?:PR|pull|merge|issue|ticket)\b)${CLAUSE}`,
  // After another negation, "without reading" demands the reading.
  String.raw`\bwithout(?<!\b${NOT} [^.\n]{0,100}) ${LOOK}\b${CLAUSE}`,
  String.raw`\b(?:(?:stay|keep) (?:out of|away from)\b|(?:forbidden|off[- ]limits)(?: paths| files)?:)${CLAUSE}`,
  String.raw`(?<!\S)(\S{1,200}(?: folder| directory)?) (?:(?:is|are) (?:off[- ]limits|out of bounds|forbidden)|${NOT} be (?:read|opened|consulted))`,
  String.raw`(?<!\S)(\S{1,200}) (?:is|are|holds|has|contains) [^.\n]{1,80}[;,.:–—-] *(?:so )?${NOT} ${LOOK}(?: at| in)? (?:it|them)\b`,
  `(?:(?:不要|禁止|不得|别)(?:读|看|查看|打开|访问)|не (?:читай|открывай|смотри|заглядывай)|(?:lies|öffne) nicht|no (?:leas|abras)|ne lis(?:ez)? pas)${CLAUSE}`,
  `([!-~]{1,200}) ?(?:配下|以下|フォルダ|ディレクトリ|폴더)?(?:は|を|[은는을를]) ?(?:読まない|見ない|開かない|参照しない|읽지|보지)`,
].map((source) => new RegExp(source, "gi"));
const NOT_USING = new RegExp(String.raw`\b(?:${NOT}|without) us(?:e|ing)\b${OBJECT}`, "gi");
/** These words often mean only that a path needs no work. */
const PASSING_OVER = new RegExp(
  String.raw`\b(?<!\b${NOT} )(?:ignore|exclude|skip|(?:every|any)(?:where|thing) except)\b${OBJECT}`,
  "gi",
);
/** Where a sentence turns from what is forbidden to what is wanted. */
const TURN =
  /\b(?:but|instead|except|only|unless|just|rather|outside|beyond|other than)\b|, (?:and )?(?:read|use|look|focus|review|check)\b|\band (?:read|focus|review|check|keep|put|leave|make|write)\b|(?<=\S) [-–—] /i;
const PATH =
  /[\w@.*-]*\/[\w@./*-]*|[\w@*-]*\.[a-z][\w.-]*|\b(?!the )[\w-]+(?=`? (?:folder|directory))|(?<=(?:folder|directory) `)[\w-]+(?=`)/gi;

const OBJECT_WORDS = 5;

interface Forbidden {
  /** Patterns of the paths that may not be read. A path not to be changed may still be read. */
  paths: string[];
  /** Patterns of those that are only to be skipped or ignored. */
  passedOver: string[];
  /** The first words after each order not to read or use something, which can be another agent's report too. */
  objects: string[];
}

/** Reads what a task forbids. `isFile` tells a file's bare name from a word such as `console.log`. */
export function forbiddenBy(task: string, isFile: (name: string) => boolean): Forbidden {
  const prose = proseOf(task).replace(/(\*{1,2}|_{1,2})(\p{L}[\p{L}'’ ]{0,40}:?)\1(?!\w)/gu, "$2");
  const clausesOf = (pattern: RegExp): string[] =>
    Array.from(prose.matchAll(pattern), ([, clause = ""]) => untilTurn(clause));
  const [unread, unused, skipped] = [
    FORBIDDING.flatMap(clausesOf),
    clausesOf(NOT_USING),
    clausesOf(PASSING_OVER),
  ];
  const wordsIn = (clauses: readonly string[]): string[] =>
    clauses.flatMap((clause) => clause.match(PATH) ?? []);
  const isPath = (word: string): boolean =>
    !/^[^/]*\.\w+$/.test(word.replace(/\.+$/, "")) || isFile(word.replace(/\.+$/, ""));
  return {
    paths: patternsIn([...wordsIn(unread), ...wordsIn(unused).filter(isPath)]),
    passedOver: patternsIn(wordsIn(skipped).filter(isPath)),
    objects: [...unread, ...unused].map((clause) => clause.trim().split(/\s+/, OBJECT_WORDS).join(" ")),
  };
}

/** Cuts a clause where it turns. A turn in a list's item ends only that item. */
function untilTurn(clause: string): string {
  const lines = clause.split("\n");
  return lines
    .slice(0, TURN.test(lines[0] ?? "") ? 1 : undefined)
    .map((line) => line.split(TURN, 1)[0])
    .join("\n");
}

function patternsIn(words: readonly string[]): string[] {
  return words
    .map((path) => path.replace(/^(?:\.\.?\/)+|(?:\/\**)?\.*$/g, ""))
    .filter((path) => path.length > 2)
    .flatMap((path) => [path, path.replace(/^\//, "")]); // People write `/docs` for the project's docs too.
}
