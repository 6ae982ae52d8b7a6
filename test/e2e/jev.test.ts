import { expect, test } from "bun:test";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { FACT, Scene, story, TASK } from "../rank/jev/scene.ts";
import { runClient } from "../support/client/client.ts";
import { call, delegate, openBrief, report } from "../support/client/replies.ts";

/** The client may run in a network namespace of its own, so a second relay carries its hooks' calls to the double. */
function relayTo({ sandbox, double }: Scene) {
  const socket = join(sandbox.root, "jev.sock");
  const port = Number(new URL(double.url).port);
  const server = createServer((inside) =>
    pipeline(inside, connect(port, "127.0.0.1"), inside, () => {}),
  ).listen(socket);
  const relay = [process.execPath, join(import.meta.dir, "../support/client/relay.ts"), socket];
  const keepApi = ["/bin/sh", "-c", 'API=$ANTHROPIC_BASE_URL exec "$@"', "sh"];
  const nameBoth = [
    "/bin/sh",
    "-c",
    'TYPESAFE_BASE_URL=$ANTHROPIC_BASE_URL; export TYPESAFE_BASE_URL; ANTHROPIC_BASE_URL=$API exec "$@"',
    "sh",
  ];
  return { wrapper: [...keepApi, ...relay, ...nameBoth], [Symbol.dispose]: () => void server.close() };
}

test.skipIf(process.platform === "win32")(
  "under the real client Jev's choice reaches the subagent, and the parent hears when Jev then fails",
  async () => {
    const fault = (nth: number) => (nth > 0 ? { status: 402, body: {} } : undefined);
    using scene = await Scene.start({ fault, config: { jevBaseUrl: undefined } });
    using relay = relayTo(scene);
    const { sandbox } = scene;
    await sandbox.run(["install", "--global", "--yes"], { env: { TYPESAFE_BASE_URL: scene.double.url } });
    const reads = story(5, { 2: FACT }, 1500)
      .slice(1)
      .map((text, at) => call("Read", { file_path: sandbox.write(`log-${at}.txt`, text) }));
    const worker = [openBrief, report("Fine")];
    const main = [...reads, delegate("first", TASK), delegate("second", "Review the build.")];

    const { api } = await runClient(sandbox, {
      mode: "auto",
      script: { main, first: worker, second: worker },
      wrapper: relay.wrapper,
    });

    expect(sandbox.ledger("brief").map(({ ranker }) => ranker)).toEqual(["jev", "local"]);
    expect(api.seen("first")).toContain(FACT);
    expect(api.seen("second")).toContain("step");
    expect(api.seen("main")).toContain("Jev failed (billing error");
  },
);
