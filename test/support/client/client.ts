import { join } from "node:path";
import { CAN_ISOLATE, throughRelay } from "../isolation.ts";
import type { Sandbox } from "../sandbox.ts";
import { installedPackage } from "./installed-package.ts";
import { MockApi } from "./mock-api.ts";
import type { Block, Script } from "./replies.ts";

export const CLIENTS = {
  current: clientIn("@anthropic-ai/claude-code"),
  previous: clientIn("claude-code-previous"),
};

const MADE_UP_KEY = "made-up-key-for-the-loopback-mock";

export interface ClientOptions {
  script?: Script;
  mode?: "auto" | "plan" | "default" | "acceptEdits" | "dontAsk" | "bypassPermissions";
  /** What the user says. */
  prompt?: string;
  client?: keyof typeof CLIENTS;
  args?: string[];
  env?: Record<string, string>;
  /** Picks the calls that auto mode's safety review objects to. */
  flags?: (block: Block) => boolean;
  /** A command to run the client under, such as one that drops privileges. */
  wrapper?: string[];
  /** The size that the API reports for each request, by role. */
  inputTokens?: Record<string, number>;
  cachedTokens?: number;
}

/** Runs the real client headless in the sandbox's project, until it and its background agents are done. */
export async function runClient(sandbox: Sandbox, options: ClientOptions) {
  using launch = prepareClient(sandbox, options);
  const result = await sandbox.spawn([...launch.command, "-p", options.prompt ?? "Go on."], {
    env: launch.env,
  });
  return { ...result, api: launch.api };
}

/** Starts the mock, and returns the command and variables that run the client against it and nothing else. */
export function prepareClient(sandbox: Sandbox, options: ClientOptions) {
  const { script = {}, mode = "default", client = "current", args = [], wrapper = [] } = options;
  sandbox.write(join(sandbox.config, ".claude.json"), {
    hasCompletedOnboarding: true,
    projects: { [sandbox.project]: { hasTrustDialogAccepted: true } },
    customApiKeyResponses: { approved: [MADE_UP_KEY.slice(-20)], rejected: [] },
  });
  const api = new MockApi(script, options.flags);
  Object.assign(api.inputTokens, options.inputTokens);
  api.cachedTokens = options.cachedTokens ?? 0;
  const unix = join(sandbox.root, `api-${crypto.randomUUID().slice(0, 8)}.sock`);
  const server = Bun.serve({
    fetch: api.fetch,
    ...(CAN_ISOLATE ? { unix } : { hostname: "127.0.0.1", port: 0 }),
  });
  const command = [...wrapper, CLIENTS[client], ...args, "--permission-mode", mode];
  return {
    api,
    command: CAN_ISOLATE ? throughRelay(join(import.meta.dir, "relay.ts"), unix, ...command) : command,
    env: {
      ...(CAN_ISOLATE ? {} : { ANTHROPIC_BASE_URL: server.url.origin }),
      ANTHROPIC_API_KEY: MADE_UP_KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_TMPDIR: sandbox.env.TMPDIR,
      DISABLE_AUTOUPDATER: "1",
      LANG: "C.UTF-8",
      ...options.env,
    },
    [Symbol.dispose]: () => void server.stop(true),
  };
}

// Install scripts are not run, so the executable is taken from the package for this platform.
function clientIn(wrapper: string) {
  const platformPackage = `@anthropic-ai/claude-code-${process.platform}-${process.arch}`;
  const folder = installedPackage(platformPackage, wrapper);
  return join(folder, process.platform === "win32" ? "claude.exe" : "claude");
}
