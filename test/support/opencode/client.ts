import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_ROOT } from "../../../build/compile.ts";
import { throughRelay } from "../isolation.ts";
import { Sandbox } from "../sandbox.ts";
import { MockApi, type Step, type Turn, type Version } from "./mock-api.ts";
import { SESSIONS } from "./sessions.ts";

const PACKAGES = { 1: `opencode-linux-${process.arch}`, 2: `@opencode/cli-linux-${process.arch}` };
const PASSWORD = "made-up-password-for-the-loopback-server";

export const VERSIONS = [1, 2] as const;
export const clientPath = (version: Version) =>
  join(PROJECT_ROOT, "test/clients/node_modules", PACKAGES[version], "bin/opencode");
/** Only the client's Linux packages are pinned. */
export const HAS_CLIENT = process.platform === "linux";

const PROVIDER = {
  npm: "@ai-sdk/openai-compatible",
  options: { baseURL: "{env:MOCK_URL}", apiKey: "made-up-key-for-the-loopback-mock" },
  models: {
    large: { limit: { context: 200_000, output: 8000 } },
    small: { limit: { context: 100_000, output: 8000 } },
  },
};

const CONFIG = {
  model: "mock/large",
  enabled_providers: ["mock", "second"],
  share: "disabled",
  snapshot: false,
  agent: {
    lead: { mode: "subagent", description: "Delegates.", permission: { task: "allow" } },
    explore: { model: "mock/small" },
    abroad: { mode: "subagent", description: "Runs elsewhere.", model: "second/large" },
    locked: { mode: "subagent", description: "Sees less.", permission: { read: { "*.csv": "deny" } } },
    blind: {
      mode: "subagent",
      description: "Opens no file.",
      permission: { read: "deny", bash: "deny", task: "allow" },
    },
  },
  command: { errand: { template: "Check $ARGUMENTS. (role:errand)", agent: "general", subtask: true } },
  provider: { mock: PROVIDER, second: PROVIDER },
};

/** By default OpenCode 2 lets an agent read any folder. Here it asks, as OpenCode 1 does. */
const OWN_CONFIG = {
  1: { subagent_depth: 2 },
  2: { experimental: { subagent_depth: 2 }, permission: { external_directory: "ask" } },
};

const ENV = {
  // Without this the client waits over a minute for npm before it loads a plugin.
  npm_config_offline: "true",
  OPENCODE_SERVER_PASSWORD: PASSWORD,
  OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS: "true",
  OPENCODE_DISABLE_AUTOUPDATE: "true",
  OPENCODE_DISABLE_MODELS_FETCH: "true",
  OPENCODE_DISABLE_LSP_DOWNLOAD: "true",
  OPENCODE_DISABLE_DEFAULT_PLUGINS: "true",
};

/** A sandbox for a person who has OpenCode and no other host. */
export class OpenCodeSandbox extends Sandbox {
  readonly globalDir = join(this.home, ".config", "opencode");
  readonly dataDir = join(this.home, ".local", "share", "opencode");

  /** Runs a command of the built binary for this host, and throws if it fails. */
  async subrief(args: string[], cwd = this.project) {
    const { code, stdout, stderr } = await this.run([...args, "--host", "opencode"], { cwd });
    if (code !== 0) throw new Error(`subrief ${args.join(" ")} failed: ${stderr}${stdout}`);
    return stdout;
  }

  override ledger(kind?: string): any[] {
    const file = join(this.globalDir, "subrief", "ledger.jsonl");
    const lines = existsSync(file) ? Bun.JSONL.parse(this.read(file)) : [];
    return lines.filter((line: any) => kind === undefined || line.kind === kind);
  }

  /** Makes another git repository in the home folder. */
  addProject(name: string) {
    const folder = join(this.home, name);
    mkdirSync(folder, { recursive: true });
    Bun.spawnSync(["git", "init", "-q"], { cwd: folder, env: this.env });
    return folder;
  }
}

/** Starts the real client's server, which its terminal interface and `opencode run` both drive, against a mock. */
export async function startClient(sandbox: Sandbox, env: Record<string, string> = {}, version: Version = 1) {
  const api = new MockApi(version);
  const config = { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...CONFIG, ...OWN_CONFIG[version] }) };
  const authorization = `Basic ${btoa(`opencode:${PASSWORD}`)}`;
  const [apiSocket, unix] = ["api", "control"].map((name) =>
    join(sandbox.root, `${name}-${crypto.randomUUID().slice(0, 8)}.sock`),
  );
  const server = Bun.serve({
    unix: apiSocket,
    fetch: (request, self) => {
      self.timeout(request, 0);
      return api.fetch(request);
    },
  });
  const log = `${unix}.log`;
  const child = Bun.spawn(
    [
      ...throughRelay(join(import.meta.dir, "relay.ts"), apiSocket, unix),
      clientPath(version),
      "serve",
      "--port",
      "0",
      "--print-logs",
    ],
    {
      cwd: sandbox.project,
      env: { ...sandbox.env, ...ENV, ...config, ...env },
      stdin: "pipe",
      stderr: Bun.file(log),
    },
  );
  if ((await child.stdout.getReader().read()).done)
    throw new Error(`OpenCode ${version} did not start: ${sandbox.read(log)}`);

  async function request(directory: string, path: string, body?: object): Promise<any> {
    const response = await fetch(`http://localhost${path}?directory=${encodeURIComponent(directory)}`, {
      unix,
      headers: { authorization, "content-type": "application/json" },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} gave ${response.status}: ${text}`);
    const answer = JSON.parse(text || "{}");
    return version === 1 ? answer : answer.data;
  }

  const sessions = SESSIONS[version](request);

  return {
    api,
    request,
    sessionAt: sessions.at,
    /** Adds steps to the mock's script, and opens a session in a project. */
    async open(script: Record<string, Step[]>, directory = sandbox.project) {
      Object.assign(api.script, script);
      return sessions.create(directory);
    },
    /** Listens as the terminal interface does. `toast` gives the first toast that it would show from now on. */
    async awaitToast() {
      const url = `http://localhost/event?directory=${encodeURIComponent(sandbox.project)}`;
      const { body } = await fetch(url, { unix, headers: { authorization } });
      const read = async () => {
        let text = "";
        for await (const block of body!.pipeThrough(new TextDecoderStream())) {
          text += block;
          const event = /^data: (.*"tui\.toast\.show".*)\n/m.exec(text)?.[1];
          if (event) return JSON.parse(event).properties;
        }
      };
      return { toast: read() };
    },
    /** Returns the client's log once it holds all of `texts`. The test's own time limit ends the wait. */
    async logWith(texts: string[]) {
      while (!texts.every((text) => sandbox.read(log).includes(text))) await Bun.sleep(50);
      return sandbox.read(log);
    },
    async [Symbol.asyncDispose]() {
      child.stdin.end();
      await child.exited;
      server.stop(true);
    },
  };
}

export type Client = Awaited<ReturnType<typeof startClient>>;

/** A step, and a promise of the turn in which it is played. */
export function watched(step: Step) {
  const { promise: played, resolve } = Promise.withResolvers<Turn>();
  const play: Step = (turn) => {
    resolve(turn);
    return typeof step === "function" ? step(turn) : step;
  };
  return { play, played };
}
