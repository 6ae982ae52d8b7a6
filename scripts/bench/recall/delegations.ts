// The briefs that the real delegations in some transcripts would have got. They have no labelled facts.

import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { selectBrief } from "../../../src/brief/compose.ts";
import { loadSource } from "../../../src/brief/load-source.ts";
import { allowanceFor } from "../../../src/brief/task.ts";
import { DEFAULT_SETTINGS } from "../../../src/config/settings.ts";
import { isAgentTool } from "../../../src/hosts/claude/report-framing.ts";
import { findTranscripts } from "../../../src/hosts/claude/transcript/history.ts";
import { openTranscript } from "../../../src/hosts/claude/transcript/read.ts";
import { blocksOf, RECORD } from "../../../src/hosts/claude/transcript/record.ts";
import { findWorkspace } from "../../../src/hosts/claude/workspace.ts";
import { parseObject } from "../../../src/system/json.ts";
import { read, TEXT } from "../../../src/system/shape.ts";
import { row, sizeCells } from "./table.ts";

export async function printDelegations(folder: string, dataDir: string): Promise<void> {
  const workspace = { ...findWorkspace({}, dataDir), dataDir };
  const settings = { ...DEFAULT_SETTINGS, reportDir: workspace.defaults.reportDir };
  const sizes: { kind: string; tokens: number }[] = [];
  for (const { path } of findTranscripts([folder]).files) {
    const lines = readFileSync(path, "utf8").split("\n");
    const transcriptPath = join(dataDir, basename(path));
    const { archivePath } = openTranscript(join("/home/user/.claude/projects/project", basename(path)));
    for (const [index, line] of lines.entries()) {
      for (const task of promptsIn(line)) {
        writeFileSync(transcriptPath, `${lines.slice(0, index + 1).join("\n")}\n`);
        const { budget, style } = allowanceFor(task, settings);
        const source = loadSource(openTranscript(transcriptPath), {});
        const { brief, ranking } = await selectBrief(source, {
          task,
          budget,
          style,
          archivePath,
          settings,
          env: {},
          workspace,
        });
        sizes.push({ kind: ranking ? "dependent" : "self-contained", tokens: brief.tokens });
      }
    }
  }
  if (sizes.length === 0) return;
  console.log(`\n${row("Real delegations, with no budget given", ["calls", "median", "mean", "largest"])}`);
  for (const [name, group] of [["all", sizes] as const, ...Map.groupBy(sizes, ({ kind }) => kind)])
    console.log(row(`  ${name}`, [String(group.length), ...sizeCells(group.map(({ tokens }) => tokens))]));
}

function promptsIn(line: string): string[] {
  const record = line.includes('"prompt"') ? parseObject(line) : undefined;
  const calls = record?.type === "assistant" ? blocksOf(read(RECORD, record)) : [];
  return calls.flatMap(({ name, input }) => (isAgentTool(name) ? (read(TEXT, input?.prompt) ?? []) : []));
}
