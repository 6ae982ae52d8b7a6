// One plugin file is all of a registration, since OpenCode loads whatever lies in a `plugins` folder.

import { existsSync } from "node:fs";
import { join } from "node:path";
import pluginSource from "../../../../build/shims/opencode.js.txt" with { type: "text" };
import { isOfProject } from "../../../config/workspace.ts";
import { INSTALL_FOLDERS } from "../../../setup/hook-command.ts";
import { MANAGED_MARK } from "../../../setup/managed-files.ts";
import type { Registrar, Scope } from "../../../setup/registrar.ts";
import { isSameFile, readSmallFile } from "../../../system/files.ts";
import { parseObject } from "../../../system/json.ts";
import type { Env } from "../../../system/process.ts";
import { read, TEXT } from "../../../system/shape.ts";
import type { Launch } from "../plugin/wire.ts";
import { storesOf } from "../session/history.ts";
import { openStore } from "../session/store.ts";
import type { SessionInfo } from "../session/stored.ts";

export const REGISTRAR: Registrar = {
  install: {
    text(launcher) {
      const launch: Launch =
        typeof launcher === "object" ? launcher : { folders: [...INSTALL_FOLDERS, "$CONFIG/subrief/bin"] };
      return `// ${MANAGED_MARK}\nconst LAUNCH = ${JSON.stringify(launch)};\n${pluginSource}`;
    },
    launcherIn(text) {
      const launch = /^const LAUNCH = (.*?);?\r?$/m.exec(text)?.[1];
      // A project's formatter may have rewritten the line as JavaScript that is no longer JSON.
      const binary = read(TEXT, parseObject(launch ?? "")?.binary);
      return binary === undefined ? (launch === undefined ? undefined : "portable") : { binary };
    },
  },
  files: { global: "plugins/subrief.js", project: "plugins/subrief.js", local: "plugins/subrief.local.js" },
  knownVersions: "1.19.x || 2.2.x",
  events: ["UserPrompt", "TaskCall", "TaskReport"],
  routes: { plugin: "the plugin" },
  skill: {
    tool: "the task tool",
    notes: ["A subagent that you resume gets no new brief, so tell it what has changed."],
  },

  samples(directory) {
    const payload = {
      directory,
      sessionId: "doctor",
      agentId: "check",
      agentType: "general",
      callId: "check",
    };
    return [{ event: "TaskStart", payload, expects: "contract" }];
  },

  beforeInstall({ folder }) {
    if (existsSync(join(folder, "node_modules", "@opencode-ai", "plugin"))) return [];
    return [
      `Before it loads any plugin, OpenCode 1 fetches a package from npm into ${folder}. Until that has worked once, ` +
        "each start without a network takes about 70 seconds longer. To skip the wait, set npm_config_offline=true.",
    ];
  },

  inspect({ env, workspace }, views) {
    const findSet = (...names: string[]): string | undefined =>
      names.find((name) => /^(?:true|1)$/i.test(env[name] ?? ""));
    const sessions = newestSessions(env);
    const version = sessions.find((session) => session.version)?.version;
    // A session that was never updated has had no prompt, and so no hook.
    const last = sessions.find(
      ({ directory, created, updated }) => updated > created && isOfProject(directory, workspace),
    );
    const isSecond = version?.startsWith("2.");
    const skip = findSet(
      "OPENCODE_DISABLE_PROJECT_CONFIG",
      ...(isSecond ? ["OPENCODE_CONFIG_PROJECT_DISABLE"] : []),
    );
    const moved = isSecond && env.OPENCODE_CONFIG_DIR;
    const whyNotRun = ({ name, folder, settingsPath }: Scope): string | undefined => {
      if (isSecond && readSmallFile(settingsPath)?.search(/\bsetup\b/) === -1)
        return `OpenCode 2 refuses the plugin of an earlier subrief; run: subrief upgrade --${name} --host opencode`;
      if (name !== "global") return skip && `${skip} is set`;
      return moved && !isSameFile(moved, folder)
        ? `OPENCODE_CONFIG_DIR is set, so OpenCode 2 does not load ${folder}`
        : undefined;
    };
    return {
      version,
      lastConversation: last && new Date(last.created),
      scopes: views.map((view) => ({ ...view, notRun: whyNotRun(view.scope) })),
      switchedOff:
        !isSecond && findSet("OPENCODE_PURE")
          ? "OPENCODE_PURE is set, so OpenCode loads no plugin"
          : undefined,
    };
  },
};

/** Lists the root conversations in every store that can be read, newest first. */
function newestSessions(env: Env): SessionInfo[] {
  const sessions = storesOf(env).flatMap((path) => {
    try {
      return [...openStore(path).sessions.values()];
    } catch {
      return [];
    }
  });
  return sessions.filter(({ parentId }) => parentId === undefined).sort((a, b) => b.created - a.created);
}
