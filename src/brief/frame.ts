import { ROLES } from "../conversation/chunk.ts";

const TAG = "subrief-context";
export const FRAME_OPEN: string = `<${TAG}>`;
export const FRAME_CLOSE: string = `</${TAG}>`;

/** Stands where subrief's own text, or an imitation of it, was taken out of a chunk. */
export const CUT = "[…]";

// The client's reminder tag is here because a brief is read inside the client's own messages.
const FORGERY = new RegExp(
  `<(?=[\\s/]{0,8}(?:${TAG}|system-reminder))|\\[(?=#\\d{1,12} (?:${ROLES.join("|")})\\b)|\\0+`,
  "gi",
);

/**
 * Cuts the bracket from anything that could pass for the frame or for a label, so that text can neither
 * close the brief nor pose as the user. NUL goes too: grep would take the archive for a binary file.
 */
export function defuse(text: string): string {
  return text.replace(FORGERY, CUT).toWellFormed();
}

/** Where a whole brief lies in `text`. */
export function findFrame(text: string): { start: number; end: number } | undefined {
  const start = text.indexOf(`${FRAME_OPEN}\n[subrief]`);
  const close = start < 0 ? -1 : text.indexOf(FRAME_CLOSE, start);
  return close < 0 ? undefined : { start, end: close + FRAME_CLOSE.length };
}
