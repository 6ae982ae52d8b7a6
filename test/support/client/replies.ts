// What a scripted model can say.

export type Block = { type: "text"; text: string } | { type: "tool_use"; name: string; input: unknown };
export type Reply = string | Block | (string | Block)[];

/** One request that the client made. */
export interface Turn {
  role: string;
  body: any;
  /** Every piece of text in the conversation so far, tool results included. */
  text: string;
  /** The text that came since the model last spoke. */
  latest: string;
}

/** A reply, or a function that decides on one. A function that returns nothing is skipped. */
export type Step = Reply | ((turn: Turn) => Reply | undefined | Promise<Reply | undefined>);

/** The steps of each model, by role. `main` is the root conversation. */
export type Script = Record<string, Step[]>;

/** In the place of a reply: the request fails. */
export const API_ERROR = "(the API refuses this request)";

export function call(name: string, input: unknown): Block {
  return { type: "tool_use", name, input };
}

/** An Agent call whose subagent plays `script[role]`. */
export function delegate(role: string, task: string, input: Record<string, unknown> = {}) {
  const prompt = `${task} (role:${role})`;
  return call("Agent", { description: role, prompt, subagent_type: "general-purpose", ...input });
}

/** Delivers a report in the way that this agent has to: by hand-back where it has the tool. */
export function report(message: string): Step {
  return ({ body }) =>
    body.tools.some((tool) => tool.name === "SubagentHandback")
      ? call("SubagentHandback", { message })
      : message;
}

/** Opens the brief file that subrief named, if it named one. */
export const openBrief: Step = ({ text }) => {
  const path = /read (\S.*?[\\/]subrief[\\/]\w+\.md)/i.exec(text)?.[1];
  return path === undefined ? undefined : call("Read", { file_path: path });
};

/** Resumes the first agent that this model started. */
export const resume: Step = ({ text }) =>
  call("SendMessage", { to: /agentId: (\w+)/.exec(text)?.[1], summary: "more", message: "More." });

/** A long report that ends with its author's summary, which alone holds `<tag>-SUMMARY`. */
export function summarisedReport(tag: string, length?: number) {
  return `${longReport(tag, length)}\n\n<report-summary>\n${summaryOf(tag)}\n</report-summary>`;
}

export function summaryOf(tag: string) {
  return `${tag}-SUMMARY: release the socket at src/pool.ts:41.`;
}

/** A report of exactly `length` characters, with `<tag>-VERDICT` first, and `<tag>-DETAIL` far down in a line that no digest wants. */
export function longReport(tag: string, length = 12_000) {
  const head = `${tag}-VERDICT: the cause is at src/pool.ts:41 (café, →).\n`;
  const steps = (from, count) =>
    Array.from({ length: count }, (_, n) => `- Checked src/step${from + n}.ts:${n + 1} as well.\n`).join("");
  const tail = `\n- Checked src/step1.ts:1 as well, ${"and so on ".repeat(20)}${tag}-DETAIL${" and so on".repeat(20)}\n${steps(9000, 6)}That is all.`;
  return head + steps(1, length / 25).slice(0, length - head.length - tail.length) + tail;
}
