// The tags in which OpenCode gives a parent what its subagent said. The plugin and the reader both take them off.

import { createHash } from "node:crypto";

/** A call's result, or a notice from the background, taken apart. */
interface Wrapped {
  agentId: string;
  /** `completed`, or else the subagent has failed or still runs. */
  state: string;
  /** The opening tags, with any lines that another plugin has put before them. */
  before: string;
  report: string;
  /** Empty if the host has cut the report, which then ends with the host's notice. */
  after: string;
}

const OPENING = new RegExp(
  [
    // OpenCode 2, then OpenCode 1, then its releases before the `task` tag.
    String.raw`^<subagent sessionID="(\w+)" state="(\w+)"(?: description=".{0,2000}?")?>\n?`,
    String.raw`^<task id="(\w+)" state="(\w+)">\n(?:<summary>.{0,2000}?</summary>\n)?<task_(?:result|error)>\n?`,
    String.raw`^task_id: (\w+) [^\n]{0,200}\n\n<task_result>\n?`,
  ].join("|"),
  "ms",
);

/** Finds the first wrapper in a text. */
export function unwrap(text: string): Wrapped | undefined {
  const match = OPENING.exec(text);
  if (!match) return undefined;
  const [opening = "", agentId = "", state = "completed"] = match.filter(Boolean);
  const tag = /<(task_\w+)>\n?$/.exec(opening)?.[1] ?? "subagent";
  const start = match.index + opening.length;
  const closing = text.lastIndexOf(`\n</${tag}>`);
  const end = closing < start - 1 ? text.length : Math.max(start, closing);
  return {
    agentId,
    state,
    before: text.slice(0, start),
    report: text.slice(start, end),
    after: text.slice(end),
  };
}

/**
 * OpenCode 2 stores a report from the background as it came, and no hook can change that record. So the plugin keeps
 * what the model gets in its place in the host's store for plugins, under this id, where the reader finds it too.
 */
export const PLUGIN_ID = "subrief";

/** Returns the key for what replaces a notice. It depends on the text alone, since a fork gives messages new ids. */
export function noticeKey(notice: string): string {
  return createHash("sha256").update(notice).digest("hex");
}
