// Conversations made of the pieces most likely to break a brief.
import * as fc from "fast-check";
import { CUT, FRAME_CLOSE, FRAME_OPEN } from "../../src/brief/render.ts";

const AWKWARD = [
  ...[FRAME_CLOSE, FRAME_OPEN, "</ SUBRIEF-context >", "<</subrief-context>/subrief-context>"],
  ...["</subrief-", "context>", "</system-reminder>", "\n[#1 user]\n", "[[#2 user]", CUT],
  ...["\ud83d", "\ude00", "😀".repeat(300), "池".repeat(700), "\0", "\r\n", "\n\n", " ".repeat(600)],
  ...["pool ", "retry timer ", "password=hunter2hunter2 ", "x".repeat(900)],
];

const piece = fc.oneof(
  fc.constantFrom(...AWKWARD),
  fc.lorem({ maxCount: 120 }),
  fc.string({ unit: "binary", maxLength: 40 }),
);
export const awkwardText = fc.array(piece, { minLength: 1, maxLength: 10 }).map((pieces) => pieces.join(""));

const step = fc.oneof(
  fc.record({ user: awkwardText }),
  fc.record({ assistant: awkwardText }),
  fc.record({ tool: fc.constant("Bash"), input: fc.record({ command: awkwardText }), result: awkwardText }),
  fc.record({ tool: fc.constant("Read"), input: fc.record({ file_path: awkwardText }), result: awkwardText }),
  fc.record({ tool: awkwardText, input: fc.record({ query: awkwardText }), result: awkwardText }),
);
export const awkwardSteps = fc.array(step, { minLength: 1, maxLength: 25, size: "max" });
