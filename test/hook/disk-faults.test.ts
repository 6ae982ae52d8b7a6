import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { longReport, summarisedReport } from "../support/client/replies.ts";
import { savedReports } from "../support/installed.ts";
import { hasTool } from "../support/tools.ts";
import { FACT, pathIn, Session, TASK } from "./session.ts";

const LONG = longReport("W");
const CAN_MOUNT =
  process.platform === "linux" &&
  Bun.spawnSync(["sh", "-c", "unshare -rm mount -t tmpfs none /tmp"], { stderr: "ignore" }).success;

/** Runs the hook in a mount namespace of its own, after `setUp`. */
function underMounts(session: Session, setUp: string) {
  session.wrapper = ["unshare", "-rm", "sh", "-c", `${setUp} && exec "$@"`, "sh"];
}
const readOnly = (folder: string) =>
  `mount --bind '${folder}' '${folder}' && mount -o remount,bind,ro '${folder}'`;
const full = (folder: string) =>
  `mount -t tmpfs -o size=4k none '${folder}' && head -c 4096 /dev/zero > '${folder}/fill'`;

describe.skipIf(!CAN_MOUNT)("on a disk that takes nothing", () => {
  test("with a read-only home, a report passes whole and a brief in the prompt still goes", async () => {
    using session = new Session();
    underMounts(session, readOnly(session.home));
    expect(await session.start()).toContain("Report budget");
    expect([await session.stop(LONG), await session.handBack(LONG), await session.finish(LONG)]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect((await session.delegate()).updatedInput.prompt).toContain(FACT);
    expect((await session.delegate(TASK, { permission_mode: "auto" })).additionalContext).toStartWith(
      "context-filter FAILED (",
    );
  });

  test("a report that cannot be saved is not replaced by its summary", async () => {
    using session = new Session();
    underMounts(session, readOnly(session.home));
    const answer = await session.offer(summarisedReport("W"));
    expect(answer.report).toBeUndefined();
    expect(answer.notice).toContain("EROFS");
  });

  test.each([
    ["read-only", readOnly],
    ["full", full],
  ])("with a %s reportDir, the report is saved beside the transcript", async (_, mount) => {
    using session = new Session({ reportDir: "reports" });
    session.expectErrors(/EROFS|ENOSPC/);
    underMounts(session, mount(session.project));
    const path = pathIn(await session.stop(LONG));
    expect(path).toStartWith(join(session.folder, "reports"));
    expect(session.read(path)).toBe(LONG);
  });

  test("where the report can be saved and its marker cannot, it passes", async () => {
    using session = new Session({ reportDir: "reports" });
    underMounts(session, readOnly(session.config));
    expect(await session.stop(LONG)).toBeUndefined();
  });

  test("where no folder has room for the report, it passes and the ledger says why", async () => {
    using session = new Session();
    session.expectErrors("ENOSPC");
    underMounts(session, `${full(session.project)} && ${full(join(session.config, "projects"))}`);
    expect([await session.stop(LONG), await session.finish(LONG)]).toEqual([undefined, undefined]);
    expect(session.ledger("report")).toMatchObject([
      { fate: "let-through", reason: "it could not be saved" },
    ]);
    expect(session.ledger("error")[0].message).toContain("ENOSPC");
  });
});

describe.skipIf(process.platform !== "linux" || !hasTool("strace"))(
  "killed as it enters any call that changes a file",
  () => {
    /** Runs `attempt` with the hook killed at the first such call, then the second, and so on until it survives. */
    async function atEveryKill(
      event: string,
      fields: object,
      check: (session: Session, stdout: string) => Promise<void>,
    ) {
      let kills = 0;
      for (const call of ["/^mkdir", "write", "/^rename", "close"]) {
        for (let nth = 1; ; nth++) {
          using session = new Session();
          const strace = [
            "strace",
            "-o",
            "/dev/null",
            "-e",
            `trace=${call}`,
            "-e",
            `inject=${call}:signal=KILL:when=${nth}`,
          ];
          const { code, stdout } = await session.spawn([...strace, ...session.command(event)], {
            stdin: session.payload(event, fields),
          });
          if (code === 0) break;
          kills++;
          await check(session, stdout);
        }
      }
      expect(kills).toBeGreaterThan(10);
    }

    test("the guard never sends back what is not on disk, and never twice", async () => {
      const stop = { agent_id: "a1", agent_type: "general-purpose", last_assistant_message: LONG };
      await atEveryKill("SubagentStop", stop, async (session, stdout) => {
        const reasons = [stdout && JSON.parse(stdout).reason, await session.stop(`${LONG}.`)].filter(Boolean);
        expect(reasons.length).toBeLessThanOrEqual(1);
        for (const reason of reasons) expect(await session.notify("Done")).toContain(pathIn(reason));
        for (const path of savedReports(session)) expect(session.read(path)).toStartWith(LONG);
      });
    });

    test("no summary is delivered before its report is on disk whole", async () => {
      const text = summarisedReport("W");
      await atEveryKill("ModReport", { agent_id: "a1", text }, async (session, stdout) => {
        if (stdout) expect(session.read(pathIn(JSON.parse(stdout).report))).toBe(text);
        for (const path of savedReports(session)) expect(session.read(path)).toBe(text);
      });
    });

    test("no subagent finds half a brief or half an archive", async () => {
      const call = {
        permission_mode: "auto",
        tool_name: "Agent",
        tool_use_id: "toolu_call",
        tool_input: { prompt: TASK },
      };
      await atEveryKill("PreToolUse", call, async (session) => {
        const names = existsSync(session.folder) ? readdirSync(session.folder) : [];
        for (const name of names.filter((name) => !name.endsWith(".tmp"))) {
          expect(session.read(join(session.folder, name))).toContain(FACT);
        }
      });
    });
  },
);
