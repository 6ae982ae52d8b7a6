import { resolve } from "node:path";
import type { AgentSettings } from "../config/settings.ts";
import { isOneJsonValue, WHOLE_UP_TO_BUDGETS } from "../report/budget.ts";
import { digestOf } from "../report/digest/digest.ts";
import { errorCode, errorMessage } from "../system/errors.ts";
import { readBytes } from "../system/files.ts";
import { countTokens, formatCount } from "../system/text.ts";
import type { Flags } from "./command.ts";
import { countWithNoun, paragraph, percent, screen } from "./layout.ts";
import { plainLines, print, printable, printJson } from "./terminal.ts";

const LARGEST_REPORT_BYTES = 64 * 1024 * 1024;
/** These options say how a brief is made, and mean nothing for a digest. */
const BRIEF_OPTIONS = ["transcript", "mode", "grep"];

interface ReportPreview {
  report: string;
  budget: number;
  reportTokens: number;
  digestTokens: number;
  /** Why the hook would let the report pass whole, or null if it would deliver the digest. */
  passesWhole: "short" | "json" | null;
  digest: string;
}

/** Shows the digest that a report in a file would get, and whether the hook would use it. */
export function previewReport(file: string, flags: Flags, settings: AgentSettings): number {
  const stray = BRIEF_OPTIONS.find((name) => flags.has(name));
  if (stray) throw new Error(`--${stray} is for a brief, and cannot be used with --report.`);
  if (flags.texts("task").length > 1) throw new Error("A report answers one task: give --task once.");
  const budget = flags.count("budget") ?? settings.passTokens;
  const path = resolve(file);
  const report = readReport(path);
  const digest = digestOf({ report, task: flags.text("task") ?? "", path, budget });

  if (flags.has("print") && !flags.has("json")) {
    // A pipe gets exactly what the parent would, so not even a last line feed.
    if (process.stdout.isTTY) print(plainLines(digest));
    else process.stdout.write(digest);
    return 0;
  }
  const [reportTokens, digestTokens] = [countTokens(report), countTokens(digest)];
  const passesWhole =
    reportTokens <= budget * WHOLE_UP_TO_BUDGETS ? "short" : isOneJsonValue(report) ? "json" : null;
  const preview: ReportPreview = { report: path, budget, reportTokens, digestTokens, passesWhole, digest };
  if (flags.has("json")) printJson({ formatVersion: 1, ...preview });
  else print(reportScreen(preview));
  return 0;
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

function reportScreen({ report, budget, reportTokens, digestTokens, passesWhole }: ReportPreview): string {
  const share = percent(digestTokens / reportTokens);
  const outcome = {
    short: `The hook would let this report pass whole: it is within ${WHOLE_UP_TO_BUDGETS} times the budget.`,
    json: "The hook would let this report pass whole: it is one JSON value, which a cut would break.",
    digest: `The hook would save this report and deliver the digest, ${share} of its size.`,
  }[passesWhole ?? "digest"];
  return screen(
    [
      printable(report),
      `Report  ${countWithNoun(reportTokens, "token")}`,
      `Digest  ${countWithNoun(digestTokens, "token")}, of a budget of ${formatCount(budget)}`,
    ],
    [paragraph(outcome), "Add --print to read the digest."],
  );
}
