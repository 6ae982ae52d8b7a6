import { readdirSync } from "node:fs";
import { join } from "node:path";
import { sameAgentType } from "../../config/load-config.ts";
import type { Workspace } from "../../config/workspace.ts";
import { readSmallFile } from "../../system/files.ts";
import { asObject, type JsonObject } from "../../system/json.ts";

/** A custom agent, from the front matter of its Markdown file. */
interface AgentDefinition {
  path: string;
  /** Undefined when it inherits every tool. */
  tools: string[] | undefined;
  disallowedTools: string[];
  maxTurns: number | undefined;
}

/** The agents under `agents/`, by name. A project's definition hides a global one. */
export function findAgentDefinitions(
  workspace: Pick<Workspace, "globalDir" | "projectDir">,
): Map<string, AgentDefinition> {
  const folders = [join(workspace.globalDir, "agents"), join(workspace.projectDir, "agents")];
  const definitions = new Map<string, AgentDefinition>();
  for (const path of folders.flatMap(markdownFilesUnder)) {
    const { name, tools, disallowedTools, maxTurns } = frontMatter(readSmallFile(path) ?? "");
    if (typeof name !== "string") continue;
    definitions.set(name, {
      path,
      tools: toolNames(tools),
      disallowedTools: toolNames(disallowedTools) ?? [],
      maxTurns: positiveInteger(maxTurns),
    });
  }
  return definitions;
}

/** False only if the agent's definition is found and gives it no tool that opens a file. */
export function canReadFiles(agentType: string, workspace: Workspace): boolean {
  const { tools, disallowedTools = [] } = definitionOf(agentType, workspace) ?? {};
  const isAllowed = (tool: string): boolean =>
    tools === undefined || tools.includes("*") || tools.includes(tool);
  return ["Read", "Bash"].some((tool) => isAllowed(tool) && !disallowedTools.includes(tool));
}

/** Returns the number of turns after which the client stops this agent, if its definition sets one. */
export function maxTurnsOf(agentType: string, workspace: Workspace): number | undefined {
  return definitionOf(agentType, workspace)?.maxTurns;
}

function definitionOf(agentType: string, workspace: Workspace): AgentDefinition | undefined {
  return [...findAgentDefinitions(workspace)].find(([name]) => sameAgentType(name, agentType))?.[1];
}

function markdownFilesUnder(folder: string): string[] {
  try {
    const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
    return names.filter((name) => name.endsWith(".md")).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** Field by field, since many descriptions are not valid YAML and the client loads those agents all the same. */
function frontMatter(text: string): JsonObject {
  const block = /^\uFEFF?---[ \t]*\r?\n([\s\S]*?)\n---/.exec(text)?.[1] ?? "";
  const fields = block
    .split(/\r?\n(?=\w)/)
    .filter((field) => /^(?:name|tools|disallowedTools|maxTurns):/.test(field));
  return Object.assign({}, ...fields.map(parseField));
}

function parseField(field: string): JsonObject | undefined {
  try {
    return asObject(Bun.YAML.parse(field));
  } catch {
    return undefined;
  }
}

function toolNames(value: unknown): string[] | undefined {
  if (typeof value !== "string" && !Array.isArray(value)) return undefined;
  return String(value).split(/[\s,]+/);
}

function positiveInteger(value: unknown): number | undefined {
  const number = Number.parseInt(String(value), 10);
  return number > 0 ? number : undefined;
}
