import { DENSE_RANGES, hashPair, hashWords } from "../../conversation/words.ts";

const ENGLISH = `a about after all also an and any are as at be been before being both but by can could did do does
  done each for from had has have here how i if in into is it its just may me must my no not of on one only or our out
  please s should so some still t than that the their them then there these they this those to up us was we were what
  when where whether which who why will with without would you your add give make say short sure tell write`;

const RUSSIAN = `а без бы был была были было в во вот все вы где да для до если есть же за и из или их к как какие
  какой когда ли мне мы на надо не нет но нужно о об он она они от по пожалуйста при с со так то только у уже что
  чтобы это эти этот я добавь напиши сделай скажи`;

/** Particles and endings. Hiragana are all treated so, and need no listing. */
const CHINESE = "的了是在和与及或把被将请我你他它们这那个一也都就还吗呢吧";
const KOREAN = "은는을를의에와줘해했하";

/** Words that say nothing about what a task needs: grammar, and the verbs of asking. */
const STOP_WORDS: ReadonlySet<string> = new Set([
  ...`${ENGLISH} ${RUSSIAN}`.split(/\s+/),
  ...CHINESE,
  ...KOREAN,
]);

/** Something to search for: a word, or two words in a row, which is how identifiers and phrases are found. */
export interface Term {
  hash: number;
  /** The hashes of its one or two words. */
  words: number[];
  /** Two words that are terms themselves. */
  isPhrase: boolean;
}

/** One character of a dense script, or a word or identifier of any other. */
const TOKEN = new RegExp(`([${DENSE_RANGES}])|[^${DENSE_RANGES}\\s,.;:!?()'’"«»-]+`, "g");
const HIRAGANA = /[\u3041-\u309f]/;

/** The terms of a text, with repeats. */
export function termsOf(text: string): Term[] {
  const terms: Term[] = [];
  let previous: number | undefined;
  let previousEnd = 0;
  let wasDense = false;
  for (const { 0: token, 1: dense, index } of text.matchAll(TOKEN)) {
    const isDense = dense !== undefined;
    if (isDense !== wasDense || (isDense && index > previousEnd)) previous = undefined;
    [wasDense, previousEnd] = [isDense, index + token.length];
    if (STOP_WORDS.has(token.toLowerCase()) || HIRAGANA.test(token)) {
      previous = undefined;
      continue;
    }
    for (const hash of hashWords(token)) {
      if (!isDense) terms.push({ hash, words: [hash], isPhrase: false });
      if (previous !== undefined)
        terms.push({ hash: hashPair(previous, hash), words: [previous, hash], isPhrase: !isDense });
      previous = hash;
    }
  }
  return terms;
}
