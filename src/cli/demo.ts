import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { findFrame } from "../brief/render.ts";
import type { DemoOutcome, DemoSample, Host } from "../hosts/host.ts";
import { temporaryFolder } from "../system/files.ts";
import { countTokens, formatCount } from "../system/text.ts";
import type { Command } from "./command.ts";
import { COLUMNS, clip, paint, print, wrap } from "./terminal.ts";

const SERVICES = ["cart", "catalog", "invoices", "mailer", "search", "shipping", "stock", "users"];

function lines(count: number, line: (service: string, index: number) => string): string {
  return Array.from({ length: count }, (_, index) =>
    line(SERVICES[index % SERVICES.length] ?? "", index),
  ).join("\n");
}

const TASK = "Find why the payment gateway times out. [context-budget: 200]";

const CONVERSATION: DemoSample["conversation"] = [
  { user: "Payments time out since Monday. Do not raise the timeout." },
  {
    command: "npm run lint",
    output: lines(120, (service, index) => `src/${service}/view${index}.ts: ${index % 4} style warnings`),
  },
  {
    command: "cat payment.env",
    output: "GATEWAY_POOL_SIZE=4\nGATEWAY_PASSWORD=not-a-real-one-7Qx2",
  },
  {
    command: "npm ls",
    output: lines(150, (service, index) => `+-- @shop/${service}-part${index}@1.${index % 9}.0`),
  },
  {
    command: "tail -1 payment.log",
    output: "gateway timeout after 5000 ms: 4 of 4 sockets in use",
  },
  {
    command: "git log --oneline",
    output: lines(
      80,
      (service, index) => `${(0x9e3779b * (index + 9)).toString(16).slice(-7)} Restyle ${service}`,
    ),
  },
];

const LONG_REPORT: string = [
  "## Callers of the gateway",
  lines(120, (service) => `The ${service} service takes a socket, and always gives it back.`),
  "",
  "## Conclusion",
  "A declined card never releases its socket, at src/pay/charge.ts:88.",
  "I could not run the load test, so the fix is not verified.",
  "",
  "<report-summary>",
  "A declined card never releases its socket (src/pay/charge.ts:88), so four",
  "declines empty the pool. Release it in a `finally`. All other callers are",
  "sound. I could not run the load test, so the fix is not verified.",
  "</report-summary>",
].join("\n");

const MAX_BRIEF_LINES = 12;
const MARGIN = "  │ ";

export const DEMO: Command = {
  usage: "demo",
  summary: "Show both directions on a built-in sample",
  options: [],
  examples: ["subrief demo"],
  async run(_args, _flags, host) {
    const { path, transcript, prompt, delivered, saved } = await play(host);
    const { start, end } = findFrame(prompt) ?? {};
    const brief = prompt.slice(start, end);
    const excerpts = brief.split("\n\n").slice(1).join("\n").split("\n").slice(0, -1);
    const quote = (text: string): string => wrap(text.replaceAll(dirname(dirname(path)), "…"), MARGIN);
    print(
      "A sample delegation, run through the real hooks in a temporary folder.",
      "",
      `${paint("bold", "Down.")} The parent has a transcript of ${tokens(transcript)}, and writes only:`,
      quote(TASK),
      `The subagent also gets a brief of ${tokens(brief)}, word for word but for secrets:`,
      ...excerpts.slice(0, MAX_BRIEF_LINES).map((line) => clip(MARGIN + line, COLUMNS)),
      "",
      `${paint("bold", "Up.")} The subagent is told to end a long report with a summary that stands alone.`,
      `Its report of ${tokens(saved)} is saved whole, and the parent gets ${tokens(delivered)}:`,
      quote(delivered),
      "",
      `Next: ${paint("cyan", "subrief audit")} sizes your own reports; ${paint("cyan", "subrief install")} turns this on.`,
    );
    return 0;
  },
};

/** Plays the sample in a folder that is then removed. `saved` is the text at the `path` that the summary's footer names. */
async function play(host: Host): Promise<DemoOutcome & { path: string; saved: string }> {
  using temporary = temporaryFolder("demo-");
  const folder = temporary.path;
  const sample = {
    conversation: CONVERSATION,
    task: TASK,
    reportBudget: 200,
    longReport: LONG_REPORT,
  };
  const outcome = await host.playDemo?.(sample, folder);
  if (outcome === undefined) throw new Error(`There is no demo for ${host.title}.`);
  const path = outcome.delivered.slice(outcome.delivered.indexOf(folder));
  return { ...outcome, path, saved: readFileSync(path, "utf8") };
}

function tokens(text: string): string {
  return `${formatCount(countTokens(text))} tokens`;
}
