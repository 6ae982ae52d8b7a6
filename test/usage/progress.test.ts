import { expect, test } from "bun:test";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";

const SOURCE = JSON.stringify(join(import.meta.dir, "../../src/cli/terminal.ts"));
const SLOW_WORK = `{ using progress = new (require(${SOURCE}).Progress)(9e6); Bun.sleepSync(350); progress.show(4e6); }`;

test.skipIf(process.platform === "win32")(
  "long work shows progress on a terminal, clears it, and keeps it from a pipe",
  async () => {
    using box = new Sandbox();
    const command = [process.execPath, "-e", SLOW_WORK];
    const closed = Promise.withResolvers();
    let screen = "";
    const data = (_, bytes) => {
      screen += Buffer.from(bytes);
    };
    Bun.spawn(command, { cwd: box.project, env: box.env, terminal: { data, exit: closed.resolve } });
    expect(await box.spawn(command)).toEqual({ stdout: "", stderr: "", code: 0 });
    await closed.promise;
    expect(screen).toBe("\rReading transcripts: 4 of 9 MB\r\x1b[K");
  },
);
