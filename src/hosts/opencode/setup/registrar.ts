// One plugin file is all of a registration, since OpenCode loads whatever lies in a `plugins` folder.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { INSTALL_FOLDERS } from "../../../setup/hook-command.ts";
import { MANAGED_MARK } from "../../../setup/managed-files.ts";
import type { Registrar } from "../../../setup/registrar.ts";
import { shimText } from "../../../setup/shim-text.ts" with { type: "macro" };
import { parseObject } from "../../../system/json.ts";
import { read, TEXT } from "../../../system/shape.ts";
import type { Launch } from "../plugin/wire.ts";

export const REGISTRAR: Registrar = {
  install: {
    text(launcher) {
      const launch: Launch =
        typeof launcher === "object" ? launcher : { folders: [...INSTALL_FOLDERS, "$CONFIG/subrief/bin"] };
      return `// ${MANAGED_MARK}\nconst LAUNCH = ${JSON.stringify(launch)};\n${shimText("opencode/plugin/subrief.ts")}`;
    },
    launcherIn(text) {
      const launch = /^const LAUNCH = (.*?);?\r?$/m.exec(text)?.[1];
      // A project's formatter may have rewritten the line as JavaScript that is no longer JSON.
      const binary = read(TEXT, parseObject(launch ?? "")?.binary);
      return binary === undefined ? (launch === undefined ? undefined : "portable") : { binary };
    },
  },
  files: { global: "plugins/subrief.js", project: "plugins/subrief.js", local: "plugins/subrief.local.js" },
  knownVersions: "1.x || 2.0.x",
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
      `Before it loads any plugin, OpenCode fetches a package from npm into ${folder}. Until that has worked once, ` +
        "each start without a network takes about 70 seconds longer. To skip the wait, set npm_config_offline=true.",
    ];
  },

  inspect({ env }, views) {
    const isSet = (name: string): boolean => /^(?:true|1)$/i.test(env[name] ?? "");
    const notRun = isSet("OPENCODE_DISABLE_PROJECT_CONFIG")
      ? "OPENCODE_DISABLE_PROJECT_CONFIG is set"
      : undefined;
    return {
      scopes: views.map((view) => (view.scope.name === "global" ? view : { ...view, notRun })),
      switchedOff: isSet("OPENCODE_PURE") ? "OPENCODE_PURE is set, so OpenCode loads no plugin" : undefined,
    };
  },
};
