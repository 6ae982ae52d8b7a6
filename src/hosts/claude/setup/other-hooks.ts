import { join, resolve } from "node:path";
import type { Workspace } from "../../../config/workspace.ts";
import { type PredecessorHook, recognizePredecessor } from "../../../predecessors/hooks.ts";
import { type RegisteredHook, registeredHooks } from "../../../setup/hook-file.ts";
import { type Finding, warning } from "../../../setup/registrar.ts";
import { readBytes } from "../../../system/files.ts";
import { asObject, asString, type JsonObject, listOf } from "../../../system/json.ts";
import { readJsonFile } from "../../../system/json-file.ts";
import type { MergedSettings } from "./settings.ts";

interface Source {
  path: string;
  content: JsonObject;
  pluginRoot?: string;
}

/** Warns of other hooks that may rewrite Agent calls, since the last to finish wins. It reads them and runs none. */
export function checkOtherHooks(client: MergedSettings, workspace: Workspace): Finding[] {
  const sources: Source[] = [...client.loaded, ...pluginSources(client, workspace)];
  return sources.flatMap(({ path, content, pluginRoot }) => {
    const legacy = predecessorHooks(content).map(({ command }) => command);
    const variables = {
      HOME: workspace.home,
      CLAUDE_PROJECT_DIR: workspace.projectRoot,
      CLAUDE_PLUGIN_ROOT: pluginRoot,
    };
    return registeredHooks(content).flatMap(({ event, matcher, command, launcher }) => {
      if (event !== "PreToolUse" || launcher || legacy.includes(command) || !matchesAgentCalls(matcher))
        return [];
      const rewrites = [command, ...scriptsOf(command, variables)].some((text) =>
        /updated_?input/i.test(text),
      );
      // A hook on every tool is most often a logger or a guard.
      if (!rewrites && !/Agent|Task/.test(matcher ?? "")) return [];
      const message = `A hook in ${path} ${rewrites ? "rewrites" : "may rewrite"} Agent calls: ${command}`;
      return [
        warning(
          "other-hooks",
          message,
          "Only the last rewrite counts, so a brief can be lost: keep Agent out of that hook's matcher.",
        ),
      ];
    });
  });
}

function pluginSources({ plugins }: MergedSettings, { globalDir }: Workspace): Source[] {
  const installed = asObject(
    readJsonFile(join(globalDir, "plugins", "installed_plugins.json"), "json").content.plugins,
  );
  return plugins.flatMap((id) => {
    const pluginRoot = asString(asObject(listOf(installed?.[id]).at(-1))?.installPath);
    return pluginRoot
      ? [{ ...readJsonFile(join(pluginRoot, "hooks", "hooks.json"), "json"), pluginRoot }]
      : [];
  });
}

/** The text of each small file that a command names. */
function scriptsOf(command: string, variables: Record<string, string | undefined>): string[] {
  const words = command.match(/(?:"[^"]*"|'[^']*'|[^\s"';&|])+/g) ?? [];
  return words.flatMap((word) => {
    const path = word
      .replace(/["']/g, "")
      .replace(/^~/, "$HOME")
      .replace(/\$\{?(\w+)\}?/g, (whole, name: string) => variables[name] ?? whole);
    try {
      return readBytes(resolve(variables.CLAUDE_PROJECT_DIR ?? "", path))?.toString() ?? [];
    } catch {
      return [];
    }
  });
}

/** Finds the hooks of the tools that subrief replaces. */
export function predecessorHooks(settings: JsonObject): (RegisteredHook & PredecessorHook)[] {
  return registeredHooks(settings).flatMap((hook) => {
    const isOnDelegation = hook.event === "PreToolUse" && matchesAgentCalls(hook.matcher);
    const moment = isOnDelegation ? "delegation" : /^Subagent(Start|Stop)$/.test(hook.event) && "run";
    const found = moment && !hook.launcher && recognizePredecessor(hook.command, moment);
    return found ? { ...hook, ...found } : [];
  });
}

function matchesAgentCalls(matcher: string | undefined): boolean {
  if (matcher === undefined || matcher === "*") return true;
  try {
    const pattern = new RegExp(/^[\w|]+$/.test(matcher) ? `^(${matcher})$` : matcher);
    return pattern.test("Agent") || pattern.test("Task");
  } catch {
    return false;
  }
}
