import type { ChunkContent } from "../../conversation/chunk.ts";

/** Two messages and a name stay below the length at which a task counts as bringing its own background. */
const MESSAGE_CHARS = 400;
const NO_CONTEXT = /(?:^|_)no_context(?:_|$)/;

/**
 * Words a task for a subagent of v2, whose real one is encrypted: its name, the latest request to its parent, and
 * what the parent last said since. It only guides the choice of passages, and no model sees it.
 */
export function standInTask(agentPath: string, chunks: readonly ChunkContent[]): string {
  const name = agentPath.slice(agentPath.lastIndexOf("/") + 1);
  if (NO_CONTEXT.test(name)) return "[no-context]";
  const requestAt = chunks.findLastIndex(({ role }) => role === "user" || role === "task");
  const said = chunks.slice(requestAt + 1).findLast(({ role }) => role === "assistant");
  // Without brackets, a marker that the conversation only talks about has no effect.
  const messages = [chunks[requestAt], said].map((chunk) =>
    opening(chunk?.text ?? "").replace(/[[\]<>]/g, " "),
  );
  // The last words have it ranked as a task that leans on its conversation, since nothing shows that it does not.
  return [`${name.replaceAll("_", " ")}, as discussed.`, ...messages].join("\n").trim();
}

/** Cuts at the end of a word, since a part of a secret would no longer be recognized and masked. */
function opening(text: string): string {
  if (text.length <= MESSAGE_CHARS) return text;
  return text.slice(0, MESSAGE_CHARS).replace(/[!-~]*$/, "");
}
