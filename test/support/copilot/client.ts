import { mkdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { installedPackage } from "../client/installed-package.ts";
import { CAN_ISOLATE, throughRelay } from "../isolation.ts";
import { Sandbox } from "../sandbox.ts";
import { MockApi, type Script } from "./mock-api.ts";

interface PlayOptions {
  prompt?: string;
  args?: string[];
  env?: Record<string, string>;
}

/** A sandbox with a git repository, a home for Copilot CLI and none for Claude Code. Declare it with `using`. */
export class CopilotSandbox extends Sandbox {
  override readonly config = join(this.home, ".copilot");

  constructor() {
    super();
    rmdirSync(join(this.home, ".claude"));
    delete this.env.CLAUDE_CONFIG_DIR;
    mkdirSync(this.config);
    Bun.spawnSync(["git", "init", "--quiet"], { cwd: this.project, env: this.env });
  }

  /** Returns one in which subrief is installed for the whole home. */
  static async installed() {
    const sandbox = new CopilotSandbox();
    await sandbox.subrief("install", "--global", "--yes");
    return sandbox;
  }

  /** Runs a command of subrief's for Copilot CLI, and returns what it printed. Throws if it fails. */
  async subrief(...args: string[]) {
    const { code, stdout, stderr } = await this.run([...args, "--host", "copilot"]);
    if (code !== 0) throw new Error(`${args.join(" ")} failed: ${stdout}${stderr}`);
    return stdout;
  }

  /** Returns what a command prints with `--json`, whatever its exit code. */
  async json(...args: string[]) {
    return JSON.parse((await this.run([...args, "--json", "--host", "copilot"])).stdout);
  }

  trust(folder = this.project) {
    this.write(join(this.config, "config.json"), { trustedFolders: [folder] });
  }

  /** Runs the real client for one prompt, against a mock that plays `script` and nothing else. */
  async play(script: Script, { prompt = "Never touch staging.", args = [], env = {} }: PlayOptions = {}) {
    const api = new MockApi(script);
    const unix = join(this.root, `api-${crypto.randomUUID().slice(0, 8)}.sock`);
    const address = CAN_ISOLATE ? { unix } : { hostname: "127.0.0.1", port: 0 };
    using server = Bun.serve({ fetch: api.fetch, idleTimeout: 0, ...address } as any);
    const folder = installedPackage(`@github/copilot-${process.platform}-${process.arch}`, "@github/copilot");
    // The relay chooses the port, and names it in a variable.
    const withAddress = 'COPILOT_PROVIDER_BASE_URL="$ANTHROPIC_BASE_URL/v1" exec "$0" "$@"';
    const client = ["/bin/sh", "-c", withAddress, join(folder, "copilot"), ...args, "-p", prompt];
    const { code, stdout, stderr } = await this.spawn(
      CAN_ISOLATE ? throughRelay(join(import.meta.dir, "../client/relay.ts"), unix, ...client) : client,
      {
        env: {
          COPILOT_OFFLINE: "true",
          COPILOT_AUTO_UPDATE: "false",
          COPILOT_MODEL: "gpt-4.1",
          COPILOT_PROVIDER_API_KEY: "made-up",
          // The client unpacks itself there, which takes some seconds, so all tests share the folder.
          XDG_CACHE_HOME: join(folder, ".cache"),
          ...(!CAN_ISOLATE && { ANTHROPIC_BASE_URL: server.url.origin }),
          ...env,
        },
      },
    );
    if (code !== 0) throw new Error(`The client failed: ${stdout}${stderr}`);
    return Object.assign(api, { output: stdout + stderr });
  }
}

/** A report of about 12,000 characters, unless it has other `lines`. Only long reports have the words "finding number". */
export function longReport(name: string, lines = 300) {
  const findings = Array.from({ length: lines }, (_, index) => `Here is finding number ${index} on ${name}.`);
  return findings.join("\n");
}

export function withSummary(name: string, lines?: number) {
  return `${longReport(name, lines)}\n\n<report-summary>In short, ${name} is sound.</report-summary>`;
}

/** The path of the saved report that a text names. */
export function pathIn(text: string) {
  return /saved (?:in full )?at (\S+)/.exec(text)![1];
}
