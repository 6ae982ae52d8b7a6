import { mkdirSync, readdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { installedPackage } from "../client/installed-package.ts";
import { CAN_ISOLATE, throughRelay } from "../isolation.ts";
import { Sandbox } from "../sandbox.ts";
import type { MockApi } from "./mock-api.ts";

/** A sandbox with a home for Codex and none for Claude Code. Declare it with `using`. */
export class CodexSandbox extends Sandbox {
  override readonly config = join(this.home, ".codex");

  constructor() {
    super();
    rmdirSync(join(this.home, ".claude"));
    delete this.env.CLAUDE_CONFIG_DIR;
    for (const folder of [this.config, join(this.project, ".git")]) mkdirSync(folder);
  }

  /** Returns one in which subrief is installed for the whole home. */
  static async installed() {
    const sandbox = new CodexSandbox();
    await sandbox.subrief("install", "--global", "--yes");
    return sandbox;
  }

  /** Runs a command of subrief's for Codex, and returns what it printed. Throws if it fails. */
  async subrief(...args: string[]) {
    const { code, stdout, stderr } = await this.run([...args, "--host", "codex"]);
    if (code !== 0) throw new Error(`${args.join(" ")} failed: ${stdout}${stderr}`);
    return stdout;
  }
}

/** One mock plays both. The second is for an agent whose definition names it. */
const PROVIDERS = ["mock", "second"];

export function clientPath() {
  const folder = installedPackage(`@openai/codex-${process.platform}-${process.arch}`, "@openai/codex");
  const [target] = readdirSync(join(folder, "vendor"));
  return join(folder, "vendor", target, "bin", process.platform === "win32" ? "codex.exe" : "codex");
}

/** Starts the mock, and returns the command that runs the real client against it and nothing else. */
export function prepareClient(sandbox: Sandbox, api: MockApi, args: string[]) {
  const unix = join(sandbox.root, `api-${crypto.randomUUID().slice(0, 8)}.sock`);
  const address = CAN_ISOLATE ? { unix } : { hostname: "127.0.0.1", port: 0 };
  const server = Bun.serve({ fetch: api.fetch, idleTimeout: 0, ...address } as any);
  const settings = [
    "model_provider=mock",
    ...["name=mock", "env_key=MOCK_KEY", "request_max_retries=0", "stream_max_retries=0"].flatMap((setting) =>
      PROVIDERS.map((name) => `model_providers.${name}.${setting}`),
    ),
    "check_for_update_on_startup=false",
    "analytics.enabled=false",
    "features.shell_snapshot=false",
  ].flatMap((setting) => ["-c", setting]);
  // The relay chooses the port, and names it in a variable.
  const addresses = PROVIDERS.map((name) => `-c "model_providers.${name}.base_url=$ANTHROPIC_BASE_URL/v1"`);
  const withAddress = `exec "$0" ${addresses.join(" ")} "$@"`;
  const client = ["/bin/sh", "-c", withAddress, clientPath(), ...settings, ...args];
  return {
    command: CAN_ISOLATE
      ? throughRelay(join(import.meta.dir, "../client/relay.ts"), unix, ...client)
      : client,
    env: { MOCK_KEY: "made-up", ...(!CAN_ISOLATE && { ANTHROPIC_BASE_URL: server.url.origin }) },
    [Symbol.dispose]: () => void server.stop(true),
  };
}

/** Runs the client with `args` in the sandbox's project. */
export async function runClient(sandbox: Sandbox, api: MockApi, args: string[]) {
  using launch = prepareClient(sandbox, api, args);
  return await sandbox.spawn(launch.command, { env: launch.env });
}

/** The arguments for one prompt in the read-only sandbox. The flag is the client's own way for automation to run its hooks. */
export function execArgs(model: string, ...rest: string[]) {
  return [
    "exec",
    "--dangerously-bypass-hook-trust",
    "--skip-git-repo-check",
    "-s",
    "read-only",
    "-m",
    model,
    ...rest,
  ];
}
