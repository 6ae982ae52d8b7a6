// The briefs that the real delegations in some transcripts would have got. They have no labelled facts.

import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { selectBrief } from "../../../src/brief/compose.ts";
import { loadSource } from "../../../src/brief/load-source.ts";
import { allowanceFor } from "../../../src/brief/markers.ts";
import { DEFAULT_SETTINGS } from "../../../src/config/settings.ts";
import { blocksOf } from "../../../src/hosts/claude/audit/scan.ts";
import { findTranscripts } from "../../../src/hosts/claude/audit/transcripts.ts";
import { isAgentTool } from "../../../src/hosts/claude/report-framing.ts";
import { openTranscript } from "../../../src/hosts/claude/transcript/read-chunks.ts";
import { findWorkspace } from "../../../src/hosts/claude/workspace.ts";
import { asObject, asString, parseObject } from "../../../src/system/json.ts";
import { formatCount } from "../../../src/system/text.ts";
import { median } from "./score.ts";

export async function printDelegations(folder: string, dataDir: string): Promise<void> {
  const workspace = { ...findWorkspace({}, dataDir), dataDir };
  const settings = { ...DEFAULT_SETTINGS, reportDir: workspace.defaults.reportDir };
  const sizes: { task: number; budget: number; tokens: number }[] = [];
  for (const { path } of findTranscripts([folder]).files) {
    const lines = readFileSync(path, "utf8").split("\n");
    const transcriptPath = join(dataDir, basename(path));
    const { archivePath } = openTranscript(join("/home/user/.claude/projects/project", basename(path)));
    for (const [index, line] of lines.entries()) {
      for (const task of promptsIn(line)) {
        writeFileSync(transcriptPath, `${lines.slice(0, index + 1).join("\n")}\n`);
        const { budget, style } = allowanceFor(task, settings);
        const source = loadSource(openTranscript(transcriptPath), {});
        const { brief } = await selectBrief(source, {
          task,
          budget,
          style,
          archivePath,
          settings,
          env: {},
          workspace,
        });
        sizes.push({ task: task.length, budget, tokens: brief.tokens });
      }
    }
  }
  console.log("\nReal delegations, each with its transcript up to the call");
  const byBudget = [...Map.groupBy(sizes, ({ budget }) => `budget ${formatCount(budget)}`)];
  for (const [name, group] of [["all", sizes] as const, ...byBudget]) {
    const [task, brief] = [median(group.map(({ task }) => task)), median(group.map(({ tokens }) => tokens))];
    console.log(
      `  ${name}: ${group.length} calls; median task ${formatCount(task)} characters, brief ${formatCount(brief)} tokens`,
    );
  }
}

function promptsIn(line: string): string[] {
  const record = line.includes('"prompt"') ? parseObject(line) : undefined;
  const calls = record?.type === "assistant" ? blocksOf(record, "tool_use") : [];
  return calls.flatMap(({ name, input }) =>
    isAgentTool(name) ? (asString(asObject(input)?.prompt) ?? []) : [],
  );
}
