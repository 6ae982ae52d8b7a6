import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { HOST_BINARY } from "../../build/compile.ts";

/** The executable under test. `SUBRIEF_TEST_BINARY` points the suite at a release build. */
export const BINARY = resolve(process.env.SUBRIEF_TEST_BINARY ?? HOST_BINARY);

export interface RunOptions {
  stdin?: string | Uint8Array;
  env?: Record<string, string | undefined>;
  cwd?: string;
}

/** A throw-away home, config folder and project, with an environment built from nothing. Declare it with `using`. */
export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "sbx-")));
  readonly home = join(this.root, "home");
  readonly config = join(this.home, ".claude");
  readonly project = join(this.home, "project");
  readonly env: Record<string, string> = {
    PATH: "/usr/bin:/bin",
    HOME: this.home,
    USERPROFILE: this.home,
    CLAUDE_CONFIG_DIR: this.config,
    TMPDIR: join(this.root, "tmp"),
    SUBRIEF_MANAGED_SETTINGS_DIR: join(this.root, "managed"),
  };

  constructor() {
    for (const folder of [this.config, this.project, this.env.TMPDIR]) mkdirSync(folder, { recursive: true });
  }

  /** Writes text, bytes or JSON at a path that is absolute or relative to the project. */
  write(path: string, content: unknown) {
    const file = resolve(this.project, path);
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, isRaw ? content : `${JSON.stringify(content, null, 2)}\n`);
    return file;
  }

  read(path: string) {
    return readFileSync(resolve(this.project, path), "utf8");
  }

  /** Runs the built binary. */
  run(args: string[], options: RunOptions = {}) {
    return this.spawn([BINARY, ...args], options);
  }

  async spawn(command: string[], { stdin = "", env = {}, cwd = this.project }: RunOptions = {}) {
    const child = Bun.spawn(command, {
      cwd,
      env: { ...this.env, ...env },
      stdin: new Blob([stdin]),
      stderr: "pipe",
    });
    const [stdout, stderr, code] = await Promise.all([
      child.stdout.text(),
      child.stderr.text(),
      child.exited,
    ]);
    return { stdout, stderr, code };
  }

  /** The ledger's lines, or those of one kind. */
  ledger(kind?: string): any[] {
    const file = join(this.config, "subrief", "ledger.jsonl");
    const lines = Bun.file(file).size > 0 ? Bun.JSONL.parse(readFileSync(file, "utf8")) : [];
    return lines.filter((line: any) => kind === undefined || line.kind === kind);
  }

  [Symbol.dispose]() {
    rmSync(this.root, { recursive: true, force: true });
  }
}
