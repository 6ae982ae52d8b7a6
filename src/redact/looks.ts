const SAMPLE_CHARS = 80;
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const VARIABLE = /^\\?\$(?:[({]|(?:[A-Z_][A-Z\d_]*|[a-z_]+(?:[A-Z][a-z]+)*|\d)(?:$|[:./-]))/;
const TEMPLATE =
  /^(?:[#%]\{\w|\{\{|\{[\w.[\]'"()!]*\}?$|%\(\w+\)s|(?:%[sdvq]:?)+$|%\w+%$|<%|<[\w /.|-]+(?:>|$)|\[[A-Za-z_ -]+\]?$)/;
const STAND_IN =
  /^(?:[^a-z\d]*|(?:[a-z\d]+[-_]){0,3}x{3}[x_.-]*|your[-_ ][a-z_ -]+|[a-z_ -]+[-_ ]here|.{0,12}(?:\.\.\.|…|\*{3})|\[?redacted.*|placeholder|null|nil|none|undefined|true|false)$/i;
const LOCATION = /^(?:(?:~|\.{1,2})?\/(?:[a-z._][a-z\d._-]+|Users)(?:\/|$)|[A-Z]:\\|[a-z]+:\/\/|arn:)/;

/** The words and numbers of a name, whether in snake, kebab or camel case. */
export function pieces(name: string): string[] {
  return name.match(PIECE) ?? [];
}

/** Whether a value reads as drawn by a machine, and not as words that a person put together. */
export function looksRandom(value: string): boolean {
  let count = 0;
  let length = 0;
  let numbers = 0;
  let unspeakable = 0;
  for (const piece of pieces(value.slice(0, SAMPLE_CHARS))) {
    if (piece.length >= 12 && /\d|[^aeiouy]{6}/i.test(piece)) return true;
    count++;
    length += piece.length;
    if (piece < "A") numbers++;
    else if (!/[aeiouy]/i.test(piece)) unspeakable++;
  }
  return count >= 4 && length / count < (numbers >= 3 ? 6 : numbers + unspeakable >= 2 ? 3.8 : 2.8);
}

/** Whether a value only stands for a secret: `$TOKEN`, `{{ password }}`, `<key>`, `****`, `your-key-here`. */
export function isPlaceholder(value: string): boolean {
  return VARIABLE.test(value) || (TEMPLATE.test(value) && !looksRandom(value)) || STAND_IN.test(value);
}

/** Whether a value is a path or an address, and so says only where a secret is kept. */
export function isLocation(value: string): boolean {
  return LOCATION.test(value);
}
