import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { packArchive } from "../../build/archive.ts";
import { PROJECT_ROOT } from "../../build/compile.ts";
import { archiveName, HOST } from "../../build/targets.ts";
import { type RunOptions, Sandbox } from "../support/sandbox.ts";
import { hasTool } from "../support/tools.ts";

export const INSTALLER = join(PROJECT_ROOT, "scripts", "install.sh");
const IS_ROOT = process.getuid?.() === 0;
const NOBODY = "65534";
const BASIC_TOOLS =
  "sh uname mkdir mktemp rm mv cp ln ls chmod cat sed grep tail tr od base64 dirname tar gzip".split(" ");

/** Each shell comes with another downloader and checksum program, so that all are tried. */
export const SHELLS = [
  { shell: "dash", tools: ["curl", "openssl"] },
  { shell: "bash", tools: ["wget", "shasum"] },
  { shell: "busybox", tools: ["wget", "sha256sum"] },
] as const;
type Shell = { shell: string; tools: readonly string[] };
export const ANY_SHELL: Shell = { shell: "sh", tools: ["curl", "shasum"] };

export function canRun({ shell, tools }: Shell) {
  if (process.platform === "win32" || (shell === "busybox" && process.platform !== "linux")) return false;
  if (IS_ROOT && !hasTool("setpriv")) return false;
  return (shell === "busybox" ? [shell] : [shell, ...tools]).every(hasTool);
}

/** A script in place of the executable: it says its version, and logs what else it is asked. */
export function standIn(version: string, rest = 'echo "$*" >>"$HOME/calls"') {
  return `#!/bin/sh\n[ "$1" != --version ] || { echo "subrief ${version}"; exit; }\n${rest}\n`;
}

/** Serves files on loopback. Raw HTTP, so that a body can stop short of its announced length. */
export class Mirror {
  readonly files = new Map<string, string | Uint8Array>();
  readonly cutShort = new Set<string>();
  readonly #server = createServer((socket) => {
    socket.on("error", () => {});
    socket.once("data", (request) => {
      const path = request.toString().split(" ")[1].slice(1);
      const body = Buffer.from(this.files.get(path) ?? "");
      const status = this.files.has(path) ? "200 OK" : "404 Not Found";
      socket.write(`HTTP/1.1 ${status}\r\nContent-Length: ${body.length}\r\nConnection: close\r\n\r\n`);
      socket.end(this.cutShort.has(path) ? body.subarray(0, body.length >> 1) : body);
    });
  }).listen(0, "127.0.0.1");

  get url() {
    return `http://127.0.0.1:${(this.#server.address() as any).port}`;
  }

  /** Offers a one-archive release in place of the last, and returns the archive's path. */
  publish(version: string, { content = standIn(version), target = HOST, folder = "" } = {}) {
    const name = archiveName(target, version);
    const archive = packArchive(name, [{ name: "subrief", content: Buffer.from(content), mode: 0o755 }]);
    this.files.set(`${folder}${name}`, archive);
    this.files.set(`${folder}SHA256SUMS`, `${Bun.SHA256.hash(archive, "hex")}  ${name}\n`);
    return `${folder}${name}`;
  }

  serveFolder(folder: string) {
    for (const name of readdirSync(folder)) this.files.set(name, readFileSync(join(folder, name)));
  }

  close() {
    this.#server.close();
  }
}

/** A user with a space in HOME whose PATH holds only basic tools, and a mirror to install from. */
export class Machine extends Sandbox {
  readonly mirror = new Mirror();
  readonly userHome = join(this.root, "my home");
  readonly dir = join(this.userHome, ".local", "bin");
  readonly binary = join(this.dir, "subrief");
  readonly settings = join(this.config, "settings.json");
  readonly tools = join(this.root, "tools");
  /** A copy, since an ordinary user may be unable to read the checkout. */
  readonly script = join(this.root, "install.sh");

  constructor({ shell, tools }: Shell = ANY_SHELL) {
    super();
    for (const folder of [this.userHome, this.tools]) mkdirSync(folder);
    for (const name of [...BASIC_TOOLS, ...tools]) {
      this.addTool(name, shell === "busybox" || name === "sh" ? shell : name);
    }
    for (const name of ["ldd", "getconf"]) if (Bun.which(name)) this.addTool(name);
    copyFileSync(INSTALLER, this.script);
    Object.assign(this.env, { HOME: this.userHome, PATH: this.tools, SUBRIEF_BASE_URL: this.mirror.url });
  }

  addTool(name: string, program = name) {
    const path = Bun.which(program);
    if (path === null) throw new Error(`${program} is not installed.`);
    symlinkSync(path, join(this.tools, basename(name)));
  }

  async fakeTool(name: string, script: string) {
    rmSync(join(this.tools, name), { force: true });
    await Bun.$`chmod +x ${this.write(join(this.tools, name), `#!/bin/sh\n${script}\n`)}`;
  }

  /** A function, because a BusyBox may prefer its own `uname` to the one on PATH. */
  fakeUname(system: string, cpu: string) {
    const uname = `uname() { [ "$1" = -s ] && echo ${system} || echo ${cpu}; }`;
    this.write(this.script, `${uname}\n${this.read(this.script)}`);
  }

  /** Runs the installer as a pipe would. */
  install(args: string[] = [], options: RunOptions = {}) {
    return this.sh(["-s", "--", ...args], { stdin: readFileSync(this.script), ...options });
  }

  async sh(args: string[], options: RunOptions = {}) {
    return this.spawn([...(await this.asOrdinaryUser()), join(this.tools, "sh"), ...args], options);
  }

  /** Under root, gives the sandbox to an unprivileged user and returns the words that run a command as that user. */
  async asOrdinaryUser() {
    if (!IS_ROOT) return [];
    // A running hook may remove a file on the way.
    await Bun.$`chown -fhR ${NOBODY}:${NOBODY} ${this.root}`.nothrow();
    return [Bun.which("setpriv")!, `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"];
  }

  async installedVersion() {
    return (await this.spawn([this.binary, "--version"])).stdout.trim();
  }

  /** What the stand-in was asked to do. */
  calls() {
    const log = join(this.userHome, "calls");
    return Bun.file(log).size > 0 ? this.read(log).trim().split("\n") : [];
  }

  /** Whatever the installer left in its folder and in the temporary one. */
  filesLeft() {
    return [...readdirSync(this.dir), ...readdirSync(this.env.TMPDIR)];
  }

  override [Symbol.dispose]() {
    this.mirror.close();
    super[Symbol.dispose]();
  }
}
