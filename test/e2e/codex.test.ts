import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { countTokens } from "../../src/system/text.ts";
import { CodexSandbox } from "../support/codex/client.ts";
import { API_ERROR } from "../support/codex/mock-api.ts";
import { longReport, readBrief, Scene } from "../support/codex/scene.ts";
import { VERSIONS } from "../support/codex/versions.ts";
import { savedReports } from "../support/installed.ts";

describe.each(Object.values(VERSIONS))("Codex CLI with multi-agent $name", (version) => {
  test("parallel agents get their briefs, long reports stay on disk, and a resumed agent is sent back anew", async () => {
    using sandbox = await CodexSandbox.installed();
    if (version.name === "v2")
      sandbox.write(".codex/subrief.json", { agents: { default: { briefs: true } } });
    const scene = new Scene(sandbox, version);
    const api = await scene.play({
      root: [
        version.shell("cat billing.conf"),
        [
          version.spawn("port", "Document the billing port."),
          version.spawn("host", "Check the billing host."),
        ],
        ...scene.waitUntil("port", "It is 8431."),
        ...scene.waitUntil("host", "It is up."),
        () => version.followUp(scene.target("port")),
        ...scene.waitUntil("port", "SECOND ANSWER"),
        version.spawn("fork", "Sum up.", true),
        ...scene.waitUntil("fork", "Nothing to add."),
      ],
      port: [readBrief(version), longReport("port"), "It is 8431.", longReport("again"), "SECOND ANSWER"],
      host: [longReport("host"), (input) => `It is up. ${scene.pathIn(input)}`],
      fork: ["Nothing to add."],
    });

    expect(JSON.stringify(api.requests.port[0])).not.toContain("8431");
    expect(api.seen("port", "tool")).toContain("port = 8431");
    expect(api.seen("port", "tool")).toContain("Never touch staging");
    expect(api.seen("fork", "developer")).not.toContain("Before anything else");
    for (const name of ["port", "host", "fork"]) {
      expect(api.seen(name, "developer")).toContain("[subrief] Report budget");
      expect(api.seen(name, "developer")).not.toMatch(/8431\b|staging/);
    }

    const saved = savedReports(sandbox);
    expect(saved.map((path) => readFileSync(path, "utf8")).sort()).toEqual(
      ["again", "host", "port"].map(longReport),
    );
    expect(api.seen("root")).not.toContain("finding number");
    for (const path of saved) expect(api.seen("root")).toContain(path);
    expect(api.seen("root", "developer")).toContain(`did not reach agent ${scene.target("host")}`);
    expect(api.seen("root", "developer")).not.toContain(`did not reach agent ${scene.target("port")}`);
    expect(sandbox.ledger("error")).toEqual([]);

    const { delegations } = JSON.parse(await sandbox.subrief("log", "--json"));
    const briefed = delegations.find(({ briefTokens }) => briefTokens > 0);
    expect(await sandbox.subrief("show", briefed.id, "--brief")).toContain("Never touch staging");

    const audit = JSON.parse(await sandbox.subrief("audit", "--json"));
    expect(audit.delegations).toMatchObject({ count: 3, withContract: 3 });
    const delivered = [
      "It is 8431.",
      `It is up. ${scene.pathIn(api.requests.host.at(-1)!)}`,
      "SECOND ANSWER",
      "Nothing to add.",
    ];
    expect(audit.reports).toMatchObject({
      count: 4,
      totalTokens: delivered.reduce((sum, text) => sum + countTokens(text), 0),
    });
  });

  test("the parent learns the path when the retry fails, and when it is interrupted", async () => {
    using sandbox = await CodexSandbox.installed();
    const scene = new Scene(sandbox, version);
    const [retrying, over] = [Promise.withResolvers<void>(), Promise.withResolvers<undefined>()];
    const api = await scene.play({
      root: [
        version.spawn("crash"),
        ...scene.waitUntil("crash", "It broke"),
        version.spawn("slow"),
        () => retrying.promise.then(() => version.interrupt(scene.target("slow"))),
        () => over.resolve(undefined),
      ],
      crash: [longReport("crash"), API_ERROR],
      slow: [longReport("slow"), () => retrying.resolve(), () => over.promise],
    });
    const saved = savedReports(sandbox);
    expect(saved.map((path) => readFileSync(path, "utf8")).sort()).toEqual(["crash", "slow"].map(longReport));
    for (const path of saved) expect(api.seen("root", "developer")).toContain(path);
    expect(api.seen("root")).not.toContain("finding number");
  });
});
