import { existsSync, mkdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { installedPackage } from "../support/client/installed-package.ts";
import { MockApi } from "../support/client/mock-api.ts";
import type { Script } from "../support/client/replies.ts";
import { type RunOptions, Sandbox } from "../support/sandbox.ts";

/** Whether Git Bash is where its installer puts it, which is where Claude Code looks. */
export const HAS_GIT_BASH: boolean = existsSync("C:\\Program Files\\Git\\bin\\bash.exe");

export const RELEASE = process.env.SUBRIEF_TEST_RELEASE!;
const CLAUDE =
  process.env.SUBRIEF_TEST_CLAUDE ||
  join(installedPackage("@anthropic-ai/claude-code-win32-x64", "@anthropic-ai/claude-code"), "claude.exe");
const IS_WINE = process.env.WINELOADER !== undefined;
const PWSH = Bun.which("pwsh")!;
/** The installer runs under Windows PowerShell 5.1, as most people's would. Wine has only an empty shell of that name. */
const INSTALLER_SHELL = IS_WINE ? PWSH : Bun.which("powershell")!;
/** The variables without which Windows programs do not start. */
const SYSTEM_VARIABLES = [
  "SystemRoot",
  "SystemDrive",
  "windir",
  "ComSpec",
  "PATHEXT",
  "ProgramFiles",
  "WINEDEBUG",
];

/** A Windows user whose home has a space, an accent and a quote in its path, and who has not installed subrief yet. */
export class WindowsUser extends Sandbox {
  override readonly home = join(this.root, "Zoé O'Neil");
  override readonly config = join(this.home, ".claude");
  override readonly project = join(this.home, "my project");
  readonly binary = join(this.home, ".local", "bin", "subrief.exe");

  constructor() {
    super();
    const folders = {
      HOME: this.home,
      USERPROFILE: this.home,
      CLAUDE_CONFIG_DIR: this.config,
      APPDATA: join(this.home, "AppData", "Roaming"),
      LOCALAPPDATA: join(this.home, "AppData", "Local"),
      TEMP: this.env.TMPDIR,
      TMP: this.env.TMPDIR,
    };
    for (const folder of [this.project, ...Object.values(folders)]) mkdirSync(folder, { recursive: true });
    const system = SYSTEM_VARIABLES.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []));
    const PATH = [dirname(PWSH), join(process.env.SystemRoot!, "System32")].join(delimiter);
    Object.assign(this.env, Object.fromEntries(system), folders, { PATH, POWERSHELL_TELEMETRY_OPTOUT: "1" });
  }

  /** Runs the release folder's install.ps1. */
  installer(...args: string[]) {
    const script = join(RELEASE, "install.ps1");
    return this.spawn([
      INSTALLER_SHELL,
      "-NoProfile",
      "-ExecutionPolicy",
      "Bypass",
      "-File",
      script,
      ...args,
    ]);
  }

  /** Runs the one-line install, from the mirror that `SUBRIEF_BASE_URL` names. */
  pipedInstaller() {
    return this.spawn([
      INSTALLER_SHELL,
      "-NoProfile",
      "-Command",
      "irm $env:SUBRIEF_BASE_URL/install.ps1 | iex",
    ]);
  }

  /** Runs the installed executable. */
  override run(args: string[], options: RunOptions = {}) {
    return this.spawn([this.binary, ...args], options);
  }

  /** Runs the real Claude Code headless against a mock on loopback, and returns the mock. */
  async runHost(script: Script, args: string[] = []): Promise<MockApi> {
    this.write(join(this.config, ".claude.json"), {
      hasCompletedOnboarding: true,
      projects: { [this.project.replaceAll("\\", "/")]: { hasTrustDialogAccepted: true } },
    });
    const api = new MockApi(script);
    using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: api.fetch });
    const env = {
      ANTHROPIC_BASE_URL: server.url.origin,
      ANTHROPIC_API_KEY: "made-up-key-for-the-loopback-mock",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    };
    const { code, stdout, stderr } = await this.spawn(
      [CLAUDE, ...args, "--permission-mode", "default", "-p", "Go on."],
      { env },
    );
    if (code !== 0) throw new Error(`Claude Code ended with status ${code}:\n${stdout}${stderr}`);
    return api;
  }

  override [Symbol.dispose]() {
    // Under Wine, Bun cannot delete a folder whose subfolder has a dot in its name. The drive ends with the run.
    if (!IS_WINE) super[Symbol.dispose]();
  }
}
