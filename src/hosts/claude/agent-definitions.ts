// Custom agents, found and read by the rules that the host was seen to follow.

import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { sameAgentType } from "../../config/agent-types.ts";
import { repositoryRoot, startFolder, type Workspace } from "../../config/workspace.ts";
import { foldersUpFrom, isInside, listFolder } from "../../system/files.ts";
import { isObject, type JsonObject } from "../../system/json.ts";
import { readJsonFile } from "../../system/json-file.ts";
import { OBJECT, read, TEXT } from "../../system/shape.ts";
import { frontMatterOf, parseFields } from "../common.ts";

/** A custom agent: its Markdown file, and the fields of that file's front matter. */
interface AgentDefinition {
  path: string;
  fields: JsonObject;
}

const MEMORY_SCOPES: readonly unknown[] = ["user", "project", "local"];

/** False only if the agent's definition is found and gives it no tool that opens a file. */
export function canReadFiles(agentType: string, workspace: Workspace): boolean {
  const { tools, disallowedTools, memory } = definitionOf(agentType, workspace)?.fields ?? {};
  const granted = tools === undefined ? ["*"] : toolNames(tools);
  // An agent with a memory gets Read, to open it with.
  if (MEMORY_SCOPES.includes(memory)) granted.push("Read");
  const withheld = toolNames(disallowedTools);
  const openers = process.platform === "win32" ? ["Read", "Bash", "PowerShell"] : ["Read", "Bash"];
  return openers.some(
    (tool) => (granted.includes("*") || granted.includes(tool)) && !withheld.includes(tool),
  );
}

/** Returns the number of turns after which the host stops this agent, if its definition sets one. */
export function maxTurnsOf(agentType: string, workspace: Workspace): number | undefined {
  const value = definitionOf(agentType, workspace)?.fields.maxTurns;
  const turns = typeof value === "string" ? Number.parseInt(value, 10) : value;
  return typeof turns === "number" && Number.isInteger(turns) && turns > 0 ? turns : undefined;
}

/** Returns the tools in a list, without their patterns: `Read(src/**)` grants Read, or withholds all of it. */
function toolNames(value: unknown): string[] {
  const items = [value].flat().filter((item) => typeof item === "string");
  return items.flatMap((item) => item.replace(/\([^()]*\)/g, "").split(/[\s,]+/));
}

/** Finds the definition that the host would use for an agent type. A built-in type has none. */
export function definitionOf(agentType: string, workspace: Workspace): AgentDefinition | undefined {
  const own = findAgentDefinitions(workspace);
  const all = agentType.includes(":") ? new Map([...pluginAgents(agentType, workspace), ...own]) : own;
  if (all.has(agentType)) return all.get(agentType);
  // A built-in type is called by its exact name, so an agent that is spelled much like it does not stand in.
  if (workspace.defaults.agentTypes.includes(agentType)) return undefined;
  return all.entries().find(([name]) => sameAgentType(name, agentType))?.[1];
}

/**
 * Finds the user's and the project's agents, by name. The definition nearest to the project hides the others.
 * Today's host skips a file that has no description or is not YAML. Another version may load it, so such a
 * file counts where nothing else has its name.
 */
export function findAgentDefinitions(workspace: Workspace): Map<string, AgentDefinition> {
  const [sound, faulty] = [new Map<string, AgentDefinition>(), new Map<string, AgentDefinition>()];
  for (const path of configFolders(workspace).flatMap((folder) => markdownFilesAt(join(folder, "agents")))) {
    const block = frontMatterOf(path);
    const whole = parseFields(block);
    const fields = whole ?? parseFieldByField(block);
    const name = read(TEXT, fields.name);
    if (name && read(TEXT, whole?.description)) sound.set(name, { path, fields });
    else if (name && !workspace.defaults.agentTypes.includes(name)) faulty.set(name, { path, fields });
  }
  return new Map([...faulty, ...sound]);
}

/** Lists the user's config folder, and then each `.claude` from the repository's root down to where the host began. */
function configFolders(workspace: Workspace): string[] {
  const top = repositoryRoot(workspace) ?? workspace.projectRoot;
  const folders = foldersUpFrom(startFolder(workspace)).filter((folder) => isInside(top, folder));
  return [...new Set([workspace.globalDir, ...folders.reverse().map((folder) => join(folder, ".claude"))])];
}

/** Finds the agents of the plugin that `agentType` names, each as `plugin:subfolder:name`. */
function pluginAgents(agentType: string, workspace: Workspace): [string, AgentDefinition][] {
  return pluginFolders(workspace).flatMap(({ root, installedAs }) => {
    const manifest = readObject(join(root, ".claude-plugin", "plugin.json"));
    const plugin = read(TEXT, manifest.name) ?? installedAs;
    if (plugin === undefined || !sameAgentType(plugin, agentType.split(":", 1)[0] ?? "")) return [];
    // The paths in a manifest take the place of the usual folder.
    const places = [manifest.agents ?? "agents"].flat().filter((place) => typeof place === "string");
    return places
      .map((place) => resolve(root, place))
      .flatMap((place) =>
        markdownFilesAt(place).map((path): [string, AgentDefinition] => {
          const fields = parseFields(frontMatterOf(path)) ?? {};
          const subfolders = relative(place, path).split(sep).slice(0, -1);
          const name = read(TEXT, fields.name) || basename(path, ".md");
          return [[plugin, ...subfolders, name].join(":"), { path, fields }];
        }),
      );
  });
}

/** Lists the plugins that are installed for this project and not turned off, and the folders under `skills/`. */
function pluginFolders(workspace: Workspace): { root: string; installedAs?: string }[] {
  const configs = configFolders(workspace);
  const switches: JsonObject = Object.assign(
    {},
    ...configs
      .flatMap((folder) => [join(folder, "settings.json"), join(folder, "settings.local.json")])
      .map((path) => read(OBJECT, readObject(path).enabledPlugins)),
  );
  const { plugins } = readObject(join(workspace.globalDir, "plugins", "installed_plugins.json"));
  const installed = Object.entries(read(OBJECT, plugins) ?? {}).flatMap(([id, installs]) =>
    [installs]
      .flat()
      .filter(isObject)
      .flatMap(({ installPath, projectPath }) => {
        const isElsewhere = typeof projectPath === "string" && !isInside(projectPath, startFolder(workspace));
        if (typeof installPath !== "string" || isElsewhere || switches[id] === false) return [];
        return { root: installPath, installedAs: id.split("@", 1)[0] };
      }),
  );
  const skills = configs.flatMap((folder) =>
    listFolder(join(folder, "skills")).map((name) => ({ root: join(folder, "skills", name) })),
  );
  return [...skills.reverse(), ...installed];
}

function readObject(path: string): JsonObject {
  return readJsonFile(path, "json").content;
}

/** A link can lead to a folder of any size, and a hook must not search it all. */
const MOST_ENTRIES = 5000;

/** Lists a Markdown file, or those under a folder, the nearest first. Links are followed, unless they lead back. */
function markdownFilesAt(top: string): string[] {
  if (top.endsWith(".md")) return [top];
  const files: string[] = [];
  const queue = [top];
  const seen = new Set<string>();
  let entryCount = 0;
  for (const folder of queue) {
    for (const entry of entriesIn(folder, seen)) {
      if (++entryCount > MOST_ENTRIES) return files;
      if (entry.name.endsWith(".md") && !entry.isDirectory()) files.push(join(folder, entry.name));
      else if (!entry.isFile()) queue.push(join(folder, entry.name));
    }
  }
  return files;
}

/** Returns a folder's entries by name. A folder has none if it is unreadable, was seen, or holds the first one seen. */
function entriesIn(folder: string, seen: Set<string>): Dirent[] {
  try {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
    const real = realpathSync(folder);
    const [top] = seen;
    if (seen.has(real) || (top !== undefined && isInside(real, top))) return [];
    seen.add(real);
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

function parseFieldByField(block: string): JsonObject {
  const fields = block
    .split(/\r?\n(?=\S)(?!-)/)
    .filter((field) => /^(?:name|tools|disallowedTools|maxTurns|memory|isolation):/.test(field));
  return Object.assign({}, ...fields.map(parseFields));
}
