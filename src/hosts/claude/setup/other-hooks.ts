import { join, resolve } from "node:path";
import type { Workspace } from "../../../config/workspace.ts";
import { type PredecessorHook, recognizePredecessor } from "../../../predecessors/hooks.ts";
import { type RegisteredHook, registeredHooks } from "../../../setup/hook-file.ts";
import { type Finding, warning } from "../../../setup/registrar.ts";
import { readSmallFile } from "../../../system/files.ts";
import type { JsonObject } from "../../../system/json.ts";
import type { JsonFile } from "../../../system/json-file.ts";
import { readJsonFile } from "../../../system/json-file.ts";
import type { Env } from "../../../system/process.ts";
import { list, OBJECT, read, shape, TEXT } from "../../../system/shape.ts";
import type { MergedSettings } from "./settings.ts";

/** Warns of other hooks that may rewrite Agent calls, since the last to finish wins. It reads them and runs none. */
export function checkOtherHooks(merged: MergedSettings, workspace: Workspace): Finding[] {
  const ofPlugins = merged.plugins
    .flatMap((id) => pluginRootOf(id, workspace) ?? [])
    .map((pluginRoot) => ({ ...readJsonFile(join(pluginRoot, "hooks", "hooks.json"), "json"), pluginRoot }));
  return [...merged.loaded, ...ofPlugins].flatMap(
    ({ path, content, pluginRoot }: JsonFile & { pluginRoot?: string }) => {
      const legacy = predecessorHooks(content, workspace).map(({ command }) => command);
      return registeredHooks(content).flatMap(({ event, matcher, command, launcher }) => {
        if (event !== "PreToolUse" || launcher || legacy.includes(command) || !matchesAgentCalls(matcher))
          return [];
        const rewrites = [command, ...scriptsOf(command, workspace, pluginRoot)].some((text) =>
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
    },
  );
}

export function pluginListOf({ globalDir }: Workspace): string {
  return join(globalDir, "plugins", "installed_plugins.json");
}

/** Finds the folder into which the host has installed a plugin. */
export function pluginRootOf(id: string, workspace: Workspace): string | undefined {
  const { plugins } = readJsonFile(pluginListOf(workspace), "json").content;
  return read(list(shape({ installPath: TEXT })), read(OBJECT, plugins)?.[id]).at(-1)?.installPath;
}

/** Returns the text of each small file that a command names. */
function scriptsOf(
  command: string,
  { home, globalDir, projectRoot }: Workspace,
  pluginRoot?: string,
): string[] {
  const variables: Env = {
    HOME: home,
    CLAUDE_CONFIG_DIR: globalDir,
    CLAUDE_PROJECT_DIR: projectRoot,
    CLAUDE_PLUGIN_ROOT: pluginRoot,
  };
  const words = command.match(/(?:"[^"]*"|'[^']*'|[^\s"';&|])+/g) ?? [];
  return words.flatMap((word) => {
    const path = word
      .replace(/["']/g, "")
      .replace(/^~/, "$HOME")
      .replace(/\$\{?(\w+)\}?/g, (whole, name: string) => variables[name] ?? whole);
    return readSmallFile(resolve(projectRoot, path)) ?? [];
  });
}

/** Finds the hooks of the tools that subrief replaces. */
export function predecessorHooks(
  settings: JsonObject,
  workspace: Workspace,
): (RegisteredHook & PredecessorHook)[] {
  return registeredHooks(settings).flatMap((hook) => {
    const isOnDelegation = hook.event === "PreToolUse" && matchesAgentCalls(hook.matcher);
    const moment = isOnDelegation ? "delegation" : /^Subagent(Start|Stop)$/.test(hook.event) && "run";
    const found =
      moment &&
      !hook.launcher &&
      recognizePredecessor(hook.command, moment, () => scriptsOf(hook.command, workspace));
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
