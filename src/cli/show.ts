import { readFileSync } from "node:fs";
import { reportsNamed, type SavedReport, savedReportsIn } from "../report/listing.ts";
import { countTokens } from "../system/text.ts";
import { type Command, currentWorkspace, JSON_OPTION } from "./command.ts";
import { reportFolders } from "./reports.ts";
import { oneLine, plainLines, printJson } from "./terminal.ts";

export const SHOW: Command = {
  usage: "show <id>",
  summary: "Print a saved report, by its id or `last`",
  options: [{ flag: "--raw", help: "Print it byte for byte, control sequences too" }, JSON_OPTION],
  examples: ["subrief show last", "subrief show a41c659e --raw > report.md"],
  async run([wanted = ""], flags, host) {
    const workspace = currentWorkspace(host);
    const report = choose(
      wanted,
      savedReportsIn(await reportFolders(host, workspace)),
      workspace.projectRoot,
    );
    const bytes = readFileSync(report.path);
    const text = bytes.toString();
    if (flags.has("json")) printJson({ formatVersion: 1, ...report, tokens: countTokens(text), text });
    else if (flags.has("raw")) process.stdout.write(bytes);
    else process.stdout.write(plainLines(text) + (process.stdout.isTTY && !text.endsWith("\n") ? "\n" : ""));
    return 0;
  },
};

function choose(wanted: string, reports: readonly SavedReport[], projectRoot: string): SavedReport {
  const newest = reports.find(({ project }) => project === projectRoot) ?? reports[0];
  if (newest === undefined)
    throw new Error("No report has been saved. subrief saves one when it is over the budget.");
  const [match, ...others] = wanted === "last" ? [newest] : reportsNamed(wanted, reports);
  if (match === undefined) {
    throw new Error(`No saved report is called "${oneLine(wanted)}". \`subrief reports --all\` lists them.`);
  }
  if (others.length === 0) return match;
  const ids = [match, ...others].slice(0, 6).map(({ id }) => id);
  throw new Error(
    `"${oneLine(wanted)}" fits ${others.length + 1} reports. Name one, such as: ${ids.join(", ")}`,
  );
}
