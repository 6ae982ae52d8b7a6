// Runs inside an empty network namespace: starts the client's server, carries its requests to the mock's socket,
// and carries the test's requests from a second socket to the server.
import { type AddressInfo, connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const [apiSocket, controlSocket, ...command] = process.argv.slice(2);

const relayTo = (target: () => ReturnType<typeof connect>) =>
  createServer((caller) => pipeline(caller, target(), caller, () => {}));

const api = relayTo(() => connect(apiSocket)).listen(0, "127.0.0.1", async () => {
  const MOCK_URL = `http://127.0.0.1:${(api.address() as AddressInfo).port}/v1`;
  const client = Bun.spawn(command, { env: { ...process.env, MOCK_URL }, stderr: "inherit" });
  client.exited.then(() => process.exit());
  // Stdin closes when the test is over, also if it was killed.
  process.stdin.on("end", () => client.kill("SIGKILL")).resume();
  process.on("SIGTERM", () => client.kill("SIGKILL"));
  for await (const output of client.stdout) {
    const port = /listening on http:\S+:(\d+)/.exec(Buffer.from(output).toString())?.[1];
    if (port)
      relayTo(() => connect(Number(port), "127.0.0.1")).listen(controlSocket, () => console.log("ready"));
  }
});
