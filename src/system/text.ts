export const CHARS_PER_TOKEN = 4;

/** Han, kana, Hangul, and the punctuation and full-width forms that go with them. */
const CJK_RUN =
  /[\u1100-\u11ff\u3000-\u30ff\u3130-\u318f\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff00-\uffef]+/g;

/** Estimates the tokens in a text, as every budget does: a quarter of its weight, rounded up. */
export function countTokens(text: string): number {
  return Math.ceil(weightOf(text) / CHARS_PER_TOKEN);
}

/** Measures a text in quarters of a token: one for each UTF-16 unit, but four for a Chinese, Japanese or Korean character. */
export function weightOf(text: string): number {
  return text.length + (text.length - text.replace(CJK_RUN, "").length) * (CHARS_PER_TOKEN - 1);
}

/** `12345` as `12,345`. Not `Intl`, whose start-up costs more than a whole hook. */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** The calendar day of a moment in this machine's time zone, as `2026-03-09`. */
export function localDay(time: number | string): string {
  const date = new Date(time);
  const two = (part: number): string => String(part).padStart(2, "0");
  return `${String(date.getFullYear()).padStart(4, "0")}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

/** An id from outside as one short file name: itself if it is plain, else a fingerprint of it. */
export function safeName(id: string): string {
  return /^[\w-]{1,80}$/.test(id) ? id : `x${fingerprint(id)}`;
}

/** A short fingerprint that tells texts apart. Not for secrets. */
export function fingerprint(text: string): string {
  return Bun.hash(text).toString(36);
}

/** The known word that `typed` was most likely meant to be, if one is close. */
export function suggest(typed: string, known: readonly string[]): string | undefined {
  const word = typed.toLowerCase().slice(0, 64);
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const candidate of known) {
    const distance = editDistance(word, candidate.toLowerCase());
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (let i = 0; i < from.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < to.length; j++) {
      const swap = (row[j] ?? 0) + (from[i] === to[j] ? 0 : 1);
      next.push(Math.min(swap, (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[to.length] ?? 0;
}

export function shellQuote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** A model counts about this many tokens for each that subrief estimates. */
export const REAL_PER_ESTIMATED = 1.5;

/** Returns a pattern that finds a text however it is spaced. */
export function loosePattern(text: string, flags: string): RegExp {
  return new RegExp(text.trim().split(/\s+/).map(RegExp.escape).join("\\s+"), flags);
}
