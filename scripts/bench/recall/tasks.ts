import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { list, readJson, shape, TEXT, TEXTS } from "../../../src/system/shape.ts";

export interface Fact {
  what: string;
  /** The fact is found if any of these is in the brief. */
  any: string[];
}

export interface Task {
  id: string;
  kind: string;
  /** Relative to the transcripts folder. */
  transcript: string;
  repository: string;
  language: string;
  task: string;
  facts: Fact[];
}

/** Kana before Han, which Japanese uses too. */
const LANGUAGES: [string, RegExp][] = [
  ["Japanese", /[\p{sc=Hiragana}\p{sc=Katakana}]/u],
  ["Korean", /\p{sc=Hangul}/u],
  ["Chinese", /\p{sc=Han}/u],
  ["Russian", /\p{sc=Cyrillic}/u],
];

const TASK = shape({
  id: TEXT,
  kind: TEXT,
  task: TEXT,
  transcript: TEXT,
  facts: list(shape({ what: TEXT, any: TEXTS })),
});

export function readTasks(path: string): Task[] {
  const lines = readFileSync(path, "utf8").split("\n");
  return lines.flatMap((line, index) => {
    if (line.trim() === "") return [];
    const { id = `line-${index + 1}`, kind = "other", task, transcript, facts } = readJson(TASK, line);
    if (task === undefined || transcript === undefined)
      throw new Error(`${path}:${index + 1} must be a JSON object with "task" and "transcript".`);
    return {
      id,
      kind,
      transcript,
      repository: basename(dirname(transcript)),
      language: LANGUAGES.find(([, script]) => script.test(task))?.[0] ?? "English",
      task,
      facts: facts.map(({ what = "", any }) => ({ what, any })),
    };
  });
}

/** The facts that `text` lacks. Runs of white space count as one space; case counts. */
export function missedFacts({ facts }: Task, text: string): Fact[] {
  const collapsed = collapse(text);
  return facts.filter((fact) => !fact.any.some((wording) => collapsed.includes(collapse(wording))));
}

function collapse(text: string): string {
  return text.replace(/\s+/g, " ");
}
