import * as fc from "fast-check";

/** Few cases from a fixed seed, unless `npm run fuzz` asks for more. */
export function fuzzRuns(count: number) {
  const { SUBRIEF_FUZZ_SCALE: scale = 1, SUBRIEF_FUZZ_SEED: seed = 1 } = process.env;
  return { seed: Number(seed), numRuns: count * Number(scale) };
}

/** The bytes with a few stretches cut, doubled, or replaced by one of `pieces` or by random bytes. */
export function damaged(bytes: fc.Arbitrary<Buffer>, pieces: string[]) {
  const insert = fc.oneof(
    fc.constantFrom("", ...pieces).map((piece) => Buffer.from(piece)),
    fc.uint8Array({ maxLength: 3 }),
    fc.constant("again"),
  );
  const edit = fc.record({ place: fc.nat(1e6), length: fc.oneof(fc.nat(1), fc.nat(60)), insert });
  return fc.tuple(bytes, fc.array(edit, { maxLength: 3 })).map(([original, edits]) =>
    edits.reduce((now, { place, length, insert }) => {
      const at = place % (now.length + 1);
      const [head, tail] = [now.subarray(0, at), now.subarray(at + length)];
      return Buffer.concat(
        insert === "again" ? [head, now.subarray(Math.max(0, at - length))] : [head, insert, tail],
      );
    }, original),
  );
}

/** What an interrupted writer leaves between two lines: a line ending, nothing, NUL bytes, or the start of a `line`. */
export function splice(line: fc.Arbitrary<string>) {
  const torn = fc.tuple(line, fc.nat(1e6)).map(([text, place]) => {
    const bytes = Buffer.from(text);
    return bytes.subarray(0, place % bytes.length);
  });
  const filler = fc.oneof(
    fc.constantFrom("\n", "", "\r"),
    fc.nat(600).map((count) => "\0".repeat(count)),
  );
  return fc
    .array(
      fc.oneof(
        torn,
        filler.map((text) => Buffer.from(text)),
      ),
      { maxLength: 2 },
    )
    .map((parts) => Buffer.concat(parts));
}
