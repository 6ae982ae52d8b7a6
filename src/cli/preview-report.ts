import { resolve } from "node:path";
import type { Config } from "../config/load-config.ts";
import type { Host } from "../hosts/host.ts";
import {
  decide,
  type Fate,
  isReplacedUnder,
  measure,
  ownBudgetOf,
  termsFor,
  WHOLE_UP_TO_BUDGETS,
  type WholeBecause,
  withBudget,
} from "../report/decide.ts";
import { digestOf } from "../report/digest/digest.ts";
import { summaryFooter } from "../report/wording.ts";
import { errorCode, errorMessage } from "../system/errors.ts";
import { readBytes } from "../system/files.ts";
import { countTokens, formatCount } from "../system/text.ts";
import type { Flags } from "./command.ts";
import { countWithNoun, paragraph, screen } from "./layout.ts";
import { plainLines, print, printable, printJson } from "./terminal.ts";

const LARGEST_REPORT_BYTES = 64 * 1024 * 1024;
const LAST_RESORT = "A parent would get that only if it had no room for the whole report.";
/** These options say how a brief is made, and mean nothing for a report. */
const BRIEF_OPTIONS = ["transcript", "mode", "grep"];

/** Shows what would become of the report in a file, and its short form: its own summary, or else a digest. */
export function previewReport(
  file: string,
  flags: Flags,
  { config, agentType, host }: { config: Config; agentType: string; host: Host },
): number {
  const stray = BRIEF_OPTIONS.find((name) => flags.has(name));
  if (stray) throw new Error(`--${stray} is for a brief, and cannot be used with --report.`);
  if (flags.texts("task").length > 1) throw new Error("A report answers one task: give --task once.");
  const [path, task] = [resolve(file), flags.text("task") ?? ""];
  // With subrief off altogether, a preview shows what turning it on would do.
  const told = termsFor({ ...config, settings: { ...config.settings, enabled: true } }, agentType, host.can);
  const terms = withBudget(told, ownBudgetOf(task) ?? flags.count("budget"));
  const report = readReport(path);
  const size = measure(report, terms);
  const canReplace = isReplacedUnder(terms, host.can);
  const fate = decide(size, terms, { canReplace, canSendBack: true, cutAt: host.can.cutAt });
  const [budget, reportTokens] = [terms.passTokens, size.tokens];
  const digest = digestOf({ report, task, path, budget });
  const summary =
    terms.overflow === "summary" && size.ending.kind === "summary"
      ? `${size.ending.text}\n\n${summaryFooter(reportTokens, path)}`
      : null;
  const [name, short] = summary === null ? ["Digest", digest] : ["Summary", summary];

  const isLastResort = summary === null && fate.kind !== "digest";

  if (flags.has("json")) {
    const passesWhole = fate.kind !== "whole" ? null : fate.because === "fits" ? "short" : fate.because;
    const sizes = { budget, reportTokens, digestTokens: countTokens(digest) };
    printJson({ formatVersion: 1, report: path, ...sizes, fate: fate.kind, passesWhole, summary, digest });
  } else if (!flags.has("print")) {
    const sizes = [
      `Report  ${countWithNoun(reportTokens, "token")}`,
      `${name.padEnd(7)} ${countWithNoun(countTokens(short), "token")}, of a budget of ${formatCount(budget)}`,
    ];
    print(
      screen(
        [printable(path), ...sizes],
        [
          paragraph(outcomeOf(fate, canReplace)),
          `Add --print to read the ${name.toLowerCase()}.`,
          ...(isLastResort ? [LAST_RESORT] : []),
        ],
      ),
    );
  } else if (process.stdout.isTTY) print(plainLines(short));
  // A pipe gets exactly what the parent would, so not even a last line feed.
  else process.stdout.write(short);
  return 0;
}

function outcomeOf(fate: Fate, canReplace: boolean): string {
  if (fate.kind === "send-back")
    return `The hook would save this report and send it back once, ${fate.asks === "summary" ? "for a summary" : "to be shortened"}.`;
  if (fate.kind !== "whole") return `The hook would save this report and deliver the ${fate.kind}.`;
  const reasons: Record<WholeBecause, string> = {
    fits: canReplace ? `it is within ${WHOLE_UP_TO_BUDGETS} times the budget` : "it is within the budget",
    exempt: "this agent type's reports are not held to a budget",
    json: "it is one JSON value, which a cut would break",
    marked: "it ends with <report-whole/>",
    stands: "it cannot be sent back",
  };
  return `The hook would let this report pass whole: ${reasons[fate.because]}.`;
}

function readReport(path: string): string {
  const refusal = (reason: string): Error =>
    new Error(`${printable(reason)}. Name a text file with --report.`);
  let bytes: Buffer | undefined;
  try {
    bytes = readBytes(path, LARGEST_REPORT_BYTES);
  } catch (error) {
    throw refusal(errorCode(error) ? `Cannot read ${path}: ${errorMessage(error)}` : errorMessage(error));
  }
  if (bytes === undefined) throw refusal(`Cannot read ${path}: there is no such file`);
  // Git tells a binary file in the same way. A stray NUL far into a report is only quoted output.
  if (bytes.subarray(0, 8000).includes(0)) throw refusal(`${path} is not UTF-8 text`);
  return bytes.toString("utf8");
}
