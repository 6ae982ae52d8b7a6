import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { BINARY, type RunOptions, Sandbox } from "../support/sandbox.ts";

/** A user's machine with one build of subrief in `~/.local/bin`. Declare it with `using`. */
export class Machine extends Sandbox {
  readonly binary = join(this.home, ".local/bin/subrief");
  readonly globalConfig = join(this.config, "subrief.json");
  readonly settings = {
    global: join(this.config, "settings.json"),
    project: join(this.project, ".claude/settings.json"),
    local: join(this.project, ".claude/settings.local.json"),
  };

  constructor(build = BINARY, place: (from: string, to: string) => void = symlinkSync) {
    super();
    // Report folders and the days in `stats` go by local time.
    this.env.TZ = "UTC";
    this.env.CLAUDE_PROJECT_DIR = this.project;
    mkdirSync(dirname(this.binary), { recursive: true });
    place(build, this.binary);
  }

  override run(args: string[], options: RunOptions = {}) {
    return this.spawn([this.binary, ...args], options);
  }

  /** Runs subrief and returns what it printed. Throws if it fails. */
  async succeed(...args: string[]) {
    const { code, stdout, stderr } = await this.run(args);
    if (code !== 0) throw new Error(`subrief ${args.join(" ")} exited with ${code}:\n${stdout}${stderr}`);
    return stdout;
  }

  async json(...args: string[]) {
    return JSON.parse(await this.succeed(...args, "--json"));
  }
}

/** The name that Claude Code gives a project's folder of transcripts. */
export function slugOf(path: string) {
  return path.replace(/[^a-zA-Z0-9]/g, "-");
}
