import {
  chmodSync,
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  utimesSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { INSTALL_FOLDERS } from "../../src/setup/hook-command.ts";
import { BINARY, type RunOptions, Sandbox } from "../support/sandbox.ts";

export const IS_WINDOWS = process.platform === "win32";
export const CONTRACT = "[subrief] Report budget";

/** A sandbox with the short cuts that tests of set-up need. */
export class SetupBox extends Sandbox {
  readonly settings = {
    global: join(this.config, "settings.json"),
    project: join(this.project, ".claude", "settings.json"),
    local: join(this.project, ".claude", "settings.local.json"),
  };
  readonly configs = {
    global: join(this.config, "subrief.json"),
    project: join(this.project, ".claude", "subrief.json"),
    local: join(this.project, ".claude", "subrief.local.json"),
  };

  /** Stands in for the machine's folder of managed settings. */
  readonly managed = join(this.root, "etc", "claude-code");

  constructor() {
    super();
    this.env.SUBRIEF_MANAGED_SETTINGS_DIR = this.managed;
    mkdirSync(join(this.project, ".git"));
  }

  /** Runs a command line that has no quoted words. */
  cli(line: string, options?: RunOptions) {
    return this.run(line.split(" ").filter(Boolean), options);
  }

  /** Runs a command line that must succeed, and returns what it printed. */
  async ok(line: string, options?: RunOptions) {
    const { code, stdout, stderr } = await this.cli(line, options);
    if (code !== 0 || stderr) throw new Error(`subrief ${line} ended with ${code}:\n${stdout}${stderr}`);
    return stdout;
  }

  json(path: string): any {
    return Bun.JSONC.parse(this.read(path));
  }

  async status(options?: RunOptions) {
    const status = JSON.parse(await this.ok("status --json", options));
    return { ...status, ...Object.fromEntries(status.scopes.map((scope) => [scope.scope, scope])) };
  }

  /** Every hook of a settings file, with its event and matcher. */
  hooks(path: string): any[] {
    return Object.entries<any[]>(this.json(path).hooks ?? {}).flatMap(([event, groups]) =>
      groups.flatMap(({ matcher, hooks }) => hooks.map((hook) => ({ event, matcher, ...hook }))),
    );
  }

  edit(path: string, change: (content: any) => unknown) {
    const content = this.json(path);
    change(content);
    this.write(path, content);
  }

  /** Runs the registered SubagentStart command as the client would. */
  startSubagent(settings: string, env: RunOptions["env"] = {}, shell = ["/bin/sh"]) {
    const { command } = this.hooks(settings).find(({ event }) => event === "SubagentStart");
    const stdin = JSON.stringify({
      hook_event_name: "SubagentStart",
      session_id: "session",
      transcript_path: join(this.root, "session.jsonl"),
      cwd: this.project,
      agent_id: `a${crypto.randomUUID().slice(0, 8)}`,
      agent_type: "Explore",
    });
    return this.spawn([...shell, "-c", command], { stdin, env: { PATH: undefined, ...env } });
  }

  /** Puts the executable under test at another path. */
  placeBinary(path: string) {
    mkdirSync(dirname(path), { recursive: true });
    try {
      linkSync(BINARY, path);
    } catch {
      copyFileSync(BINARY, path);
    }
    return path;
  }

  script(path: string, body: string) {
    const file = this.write(path, `#!/bin/sh\n${body}\n`);
    chmodSync(file, 0o755);
    return file;
  }

  /** Each file under the home folder, with its content. */
  snapshot() {
    const files = readdirSync(this.home, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const paths = files.map((entry) => join(entry.parentPath, entry.name));
    return Object.fromEntries(paths.map((path) => [path, readFileSync(path, "latin1")]));
  }

  /** Makes those of `paths` that exist an hour old. */
  age(...paths: string[]) {
    const then = new Date(Date.now() - 3_600_000);
    for (const path of paths.filter(existsSync)) utimesSync(path, then, then);
  }

  hasSkills(folder: string) {
    return ["delegate", "setup"].every((name) =>
      existsSync(join(folder, "skills", `subrief-${name}`, "SKILL.md")),
    );
  }
}

export function commandHook(command: string, matcher?: string) {
  return { ...(matcher && { matcher }), hooks: [{ type: "command", command }] };
}

/** A command that searches would find the developer's own copy, so its absence cannot be tested. */
export const HAS_SYSTEM_COPY = [...INSTALL_FOLDERS, "/usr/bin"].some((folder) =>
  existsSync(join(folder, "subrief")),
);
