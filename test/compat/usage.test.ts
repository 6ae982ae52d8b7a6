import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { Conversation } from "./conversation.ts";
import { describeEachRelease } from "./fixture.ts";
import { Machine } from "./machine.ts";

describeEachRelease("the ledger and saved reports", (release) => {
  test("stats gives the same figures from the totals, the part and the ledger", async () => {
    using machine = new Machine();
    const { stats } = release.restore("usage", machine);
    expect(await machine.json("stats")).toMatchObject(stats);
  });

  // The first release kept no journal.
  test.if(release.notes("usage").delegations !== undefined)("log and show read the journal", async () => {
    using machine = new Machine();
    const { delegations, brief } = release.restore("usage", machine);
    expect((await machine.json("log", "--all")).delegations).toEqual(expect.arrayContaining(delegations));
    expect(await machine.json("show", brief.id, "--brief")).toEqual(brief);
  });

  test("a new run adds to those figures", async () => {
    using machine = new Machine();
    const { reports } = release.restore("usage", machine).stats;
    machine.write(".claude/subrief.json", {});
    const chat = new Conversation(machine);
    await chat.start("new");
    await chat.stop("new", "x".repeat(600));
    expect((await machine.json("stats")).reports).toMatchObject({
      sentBack: reports.sentBack + 1,
      firstTokens: reports.firstTokens + 150,
    });
  });

  test("reports lists every report from another folder too, and show prints each byte for byte", async () => {
    using machine = new Machine();
    const { reports } = release.restore("usage", machine);
    // From outside the project, only the ledger and its history know where the reports are.
    const elsewhere = { cwd: machine.root, env: { CLAUDE_PROJECT_DIR: machine.root } };
    const listed = JSON.parse((await machine.run(["reports", "--all", "--json"], elsewhere)).stdout).reports;
    expect(listed.toSorted(byPath)).toMatchObject(
      // A size is measured anew, and 0.1.0 counted too few tokens for Chinese, Japanese and Korean.
      reports
        .toSorted(byPath)
        .map(({ tokens, ...rest }) => ({ ...rest, tokens: expect.closeTo(tokens, -1) })),
    );
    for (const { id, path } of reports) {
      expect(await machine.succeed("show", id, "--raw")).toBe(machine.read(path));
    }
  });

  test("pruning knows the reports as subrief's own and deletes them", async () => {
    using machine = new Machine();
    const { reports } = release.restore("usage", machine);
    await machine.succeed("reports", "--prune", "--older-than", "2999-01-01", "--yes");
    expect(reports.map(({ path }) => existsSync(path))).toEqual(reports.map(() => false));
  });
});

function byPath(a, b) {
  return a.path < b.path ? -1 : 1;
}
