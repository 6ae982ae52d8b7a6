import { expect, test } from "bun:test";
import { cac } from "cac";
import { Session } from "../hook/session.ts";

// When the first of these expectations fails, cac can take over from the parser in src/cli/arguments.ts.
test.each(["007", "1e3", "- fix it"])(
  "cac cannot read the task %p as it was typed, and subrief can",
  async (task) => {
    const cli = cac("subrief");
    cli.command("preview").option("--task <text>", "", { type: [String] });
    expect(cli.parse(["", "", "preview", "--task", task], { run: false }).options.task).not.toEqual([task]);

    using session = new Session();
    const { stdout } = await session.run([
      "preview",
      "--transcript",
      session.transcript,
      "--task",
      task,
      "--json",
    ]);
    expect(JSON.parse(stdout).tasks[0].task).toBe(task);
  },
);
