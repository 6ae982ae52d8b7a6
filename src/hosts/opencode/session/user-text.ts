// Tells the user's own words from what an editor or a plugin has put into their message.

import { splitFrames } from "../../../conversation/frames.ts";

const REMINDER = /^<(system-reminder)()>/gm;
/** A plugin that writes in the user's place marks the whole message, with a comment or with its first words. */
const FROM_PLUGIN = /<!-- [A-Z_]{1,40}_INTERNAL_INITIATOR -->|^\s*\[SYSTEM (?:DIRECTIVE|REMINDER)\b/;
/** An editor that speaks the Agent Client Protocol sends a selection under a line with its file and line number. */
const SELECTION = /^\[((?:\/|[A-Za-z]:\/)[^\n]{1,1000}?)(?::\d+)?\]\n/m;

/** Splits a text of a user's message into their words, and the lines of any file that their editor added. */
export function splitUserText(text: string): { words: string; selection?: { path: string; lines: string } } {
  if (FROM_PLUGIN.test(text)) return { words: "" };
  const own = splitFrames(text, REMINDER).filter((piece) => typeof piece === "string");
  const words = own.length > 1 ? own.join("").trim() : text;
  const match = SELECTION.exec(words);
  if (!match) return { words };
  const [heading, path = ""] = match;
  const lines = words.slice(match.index + heading.length);
  return { words: words.slice(0, match.index).trim(), selection: { path, lines } };
}
