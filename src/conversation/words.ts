// Text as hashed word stems, and the keywords of a task. Hashing runs over a whole conversation, so it makes no strings.

/** Scripts in which each character counts as a word, and meaning lies in pairs: Chinese, Japanese, Korean, Thai. */
const DENSE_RANGES = "\u0e01-\u0e4e\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3";
const DENSE_SCRIPT = new RegExp(`[${DENSE_RANGES}]`);

const GAP = 1;
const LOWER = 2;
const UPPER = 3;
const DIGIT = 4;
const DENSE = 5;

/** By UTF-16 code unit, filled as characters are met; 0 until then. */
const kinds = new Uint8Array(0x10000);
const lowered = new Uint16Array(0x10000);

let units = new Uint16Array(0);
let unitBytes = Buffer.alloc(0);
let shared = new Int32Array(0);

/**
 * The words of `text` in order. `parseHTTPHeaders` and `parse_http_header` give the same three.
 * The result is overwritten by the next call.
 */
export function hashWords(text: string): Int32Array {
  if (text.length >= units.length) {
    units = new Uint16Array(2 * text.length + 1);
    unitBytes = Buffer.from(units.buffer);
    shared = new Int32Array(units.length);
  }
  // An array is read several times faster than a string. The 0 ends the last word.
  unitBytes.write(text, "utf16le");
  units[text.length] = 0;
  return shared.subarray(0, scan(units, text.length, shared));
}

function scan(codes: Uint16Array, length: number, hashes: Int32Array): number {
  const [kindOf, lower] = [kinds, lowered];
  let count = 0;
  let at = 0;
  while (at < length) {
    const code = codes[at] as number;
    const kind = (kindOf[code] as number) || classify(code);
    const start = at++;
    if (kind === GAP) continue;
    if (kind !== DENSE) {
      let run = kind;
      for (;;) {
        const nextCode = codes[at] as number;
        const next = (kindOf[nextCode] as number) || classify(nextCode);
        if (next === run) at++;
        else if (run !== UPPER || next !== LOWER) break;
        else if (at - start <= 2) run = LOWER;
        else {
          at--;
          break;
        }
      }
    }
    const end = at - start > 3 ? stemEnd(codes, start, at) : at;
    let hash = 0x11c9dc5;
    for (let letter = start; letter < end; letter++)
      hash = Math.imul(hash ^ (lower[codes[letter] as number] as number), 0x1000193);
    hashes[count++] = hash;
  }
  return count;
}

/** One hash for two words in a row. */
export function hashPair(first: number, second: number): number {
  return (Math.imul(first, 0x2c1b3c6d) + second + 1) | 0;
}

function classify(code: number): number {
  const character = String.fromCharCode(code);
  const lower = character.toLowerCase();
  let kind = GAP;
  if (code >= 0x30 && code <= 0x39) kind = DIGIT;
  else if (lower !== character) kind = UPPER;
  else if (code < 0x80) kind = code >= 0x61 && code <= 0x7a ? LOWER : GAP;
  else if (DENSE_SCRIPT.test(character)) kind = DENSE;
  else if (character.toUpperCase() !== character || isCaselessLetter(code)) kind = LOWER;
  lowered[code] = lower === "ё" ? 0x435 : lower.charCodeAt(0);
  kinds[code] = kind;
  return kind;
}

/** Combining marks, and the alphabets from Hebrew to Sinhala. */
function isCaselessLetter(code: number): boolean {
  return (code >= 0x300 && code <= 0x36f) || (code >= 0x5d0 && code <= 0xdff);
}

const STEM_LETTERS = 6;
const CYRILLIC_STEM_LETTERS = 5;
const CYRILLIC_ENDINGS = "аеёиоуыэюяйьАЕЁИОУЫЭЮЯЙЬ";
const SHORTEST_STEM = 3;

const D = 0x64;
const E = 0x65;
const G = 0x67;
const I = 0x69;
const N = 0x6e;
const S = 0x73;
const Y = 0x79;
const LOWER_CASE = 0x20;

/**
 * Where the stem of a word ends. English and Russian endings come off; then a long word is cut short,
 * which stems well enough in any language that adds endings. Numbers stay whole.
 */
function stemEnd(codes: Uint16Array, start: number, wordEnd: number): number {
  let end = wordEnd;
  const final = codes[end - 1] as number;
  if (end - start <= SHORTEST_STEM || final <= 0x39) return end;
  if (final >= 0x401 && final <= 0x451) {
    end = Math.min(end, start + CYRILLIC_STEM_LETTERS);
    while (
      end - start > SHORTEST_STEM &&
      CYRILLIC_ENDINGS.includes(String.fromCharCode(codes[end - 1] as number))
    )
      end--;
    return end;
  }
  if ((final | LOWER_CASE) === S && letter(codes, end - 2) !== S) end--;
  let last = letter(codes, end - 1);
  if (last === G && end - start > 5 && letter(codes, end - 2) === N && letter(codes, end - 3) === I) end -= 3;
  else if (last === D && end - start > 4 && letter(codes, end - 2) === E) end -= 2;
  else if (last === E && end - start > SHORTEST_STEM) end--;
  // So that `retry` meets `retries`, and `stop` meets `stopped`.
  last = letter(codes, end - 1);
  if (end - start > SHORTEST_STEM && (last === Y || last === I || last === letter(codes, end - 2))) end--;
  return end - start > STEM_LETTERS ? start + STEM_LETTERS : end;
}

function letter(codes: Uint16Array, at: number): number {
  return (codes[at] as number) | LOWER_CASE;
}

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
export interface Keyword {
  hash: number;
  /** The hashes of its one or two words. */
  words: number[];
  /** Two words that are keywords themselves. */
  isPhrase: boolean;
}

/** One character of a dense script, or a word or identifier of any other. */
const TOKEN = new RegExp(`([${DENSE_RANGES}])|[^${DENSE_RANGES}\\s,.;:!?()'’"«»-]+`, "g");
const HIRAGANA = /[\u3041-\u309f]/;

/** The keywords of a text, with repeats. */
export function keywordsOf(text: string): Keyword[] {
  const keywords: Keyword[] = [];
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
      if (!isDense) keywords.push({ hash, words: [hash], isPhrase: false });
      if (previous !== undefined)
        keywords.push({ hash: hashPair(previous, hash), words: [previous, hash], isPhrase: !isDense });
      previous = hash;
    }
  }
  return keywords;
}
