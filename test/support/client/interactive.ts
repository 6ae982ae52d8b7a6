import type { Sandbox } from "../sandbox.ts";
import { type ClientOptions, prepareClient } from "./client.ts";
import type { MockApi } from "./mock-api.ts";

/** Runs the real client in a terminal, with `prompt` as the first message, until `isDone` holds. */
export async function runInteractiveClient(
  sandbox: Sandbox,
  options: ClientOptions,
  isDone: (api: MockApi, type: (keys: string) => void, screen: () => string) => boolean,
) {
  using launch = prepareClient(sandbox, options);
  const output: Buffer[] = [];
  const screen = () => Bun.stripANSI(Buffer.concat(output).toString());
  const client = Bun.spawn([...launch.command, options.prompt ?? "Go on."], {
    cwd: sandbox.project,
    env: { ...sandbox.env, ...launch.env, TERM: "xterm-256color" },
    terminal: { cols: 160, rows: 60, data: (_, bytes) => output.push(Buffer.from(bytes)) },
  });
  try {
    const deadline = Date.now() + 50_000;
    while (!isDone(launch.api, (keys) => client.terminal?.write(keys), screen)) {
      if (client.exitCode !== null || Date.now() > deadline)
        throw new Error(`The client did not get there. It showed:\n${screen().slice(-3000)}`);
      await Bun.sleep(50);
    }
    return { api: launch.api, screen: screen() };
  } finally {
    client.kill();
    await client.exited;
    client.terminal?.close();
  }
}
