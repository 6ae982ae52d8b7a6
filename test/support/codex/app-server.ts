import type { Sandbox } from "../sandbox.ts";
import { prepareClient } from "./client.ts";
import type { MockApi } from "./mock-api.ts";

/** Starts the server that Codex's own interface talks to. It offers what `exec` does not: trust, import and rewinds. */
export async function startAppServer(sandbox: Sandbox, api: MockApi) {
  const launch = prepareClient(sandbox, api, ["app-server"]);
  const env = { ...sandbox.env, ...launch.env };
  const child = Bun.spawn(launch.command, { cwd: sandbox.project, env, stdin: "pipe", stderr: "ignore" });
  const reader = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  const messages: any[] = [];
  let rest = "";
  let lastId = 0;

  /** Takes the first message that `isWanted` picks. */
  const next = async (isWanted: (message: any) => boolean) => {
    while (!messages.some(isWanted)) {
      const { value, done } = await reader.read();
      if (done) throw new Error("The server has ended.");
      const lines = (rest + value).split("\n");
      rest = lines.pop()!;
      messages.push(...lines.map((line) => JSON.parse(line)));
    }
    return messages.splice(messages.findIndex(isWanted), 1)[0];
  };
  const ask = async (method: string, params: object) => {
    const id = ++lastId;
    child.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    await child.stdin.flush();
    const { result, error } = await next((message) => message.id === id && !message.method);
    if (error) throw new Error(`${method} failed: ${error.message}`);
    return result;
  };
  await ask("initialize", {
    clientInfo: { name: "test", version: "1" },
    capabilities: { experimentalApi: true },
  });

  return {
    ask,
    next,
    /** Does what the user does at "Hooks need review", in this throw-away home. */
    async trustHooks() {
      const [{ hooks }] = (await ask("hooks/list", { cwds: [sandbox.project] })).data;
      const value = Object.fromEntries(
        hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]),
      );
      await ask("config/batchWrite", {
        edits: [{ keyPath: "hooks.state", value, mergeStrategy: "upsert" }],
        reloadUserConfig: true,
      });
    },
    /** Sends a prompt, and returns the id of its turn once that is over. */
    async prompt(threadId: string, text: string) {
      const { turn } = await ask("turn/start", { threadId, input: [{ type: "text", text }] });
      await next(({ method, params }) => method === "turn/completed" && params.turn.id === turn.id);
      return turn.id;
    },
    async [Symbol.asyncDispose]() {
      child.stdin.end();
      await child.exited;
      launch[Symbol.dispose]();
    },
  };
}
