import { expect, test } from "bun:test";
import { chmodSync, existsSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../src/system/process.ts";
import { IS_WINDOWS, SetupBox } from "../setup/support.ts";

const STAMP = `"formatVersion": 1, "version": "${VERSION}", "generated_by": "subrief", "last_updated": "DAY"`;
const withoutDay = (text: string) => text.replace(/\d{4}-\d\d-\d\d/, "DAY");

test("a value that is set reaches the hook, for the agent types that its glob covers", async () => {
  using box = new SetupBox();
  await box.ok("install --global");
  await box.ok("config set passTokens 321 --agent Ex*");
  expect((await box.startSubagent(box.settings.global)).stdout).toContain("321");
  expect(await box.ok("config get passTokens --agent explore")).toBe("321\n");
  expect(await box.ok("config get passTokens --agent Plan")).toBe("1000\n");
  await box.ok("config unset passTokens --agent Ex*");
  expect((await box.startSubagent(box.settings.global)).stdout).not.toContain("321");
  expect(box.json(box.configs.global)).not.toContainKey("agents");
});

test("list shows each value with its source, and with a scope only what that file sets", async () => {
  using box = new SetupBox();
  box.write(box.configs.global, { passTokens: 900, gist: true, agents: { Explore: { briefs: false } } });
  box.write(box.configs.local, { passTokens: 400, nonsense: 1 });
  const listed = JSON.parse(await box.ok("config list --json", { env: { AGENT_RETURN_FILE: "3000" } }));
  expect(listed).toMatchObject({
    values: {
      passTokens: { value: 400, source: box.configs.local },
      fileTokens: { value: 3000, source: "AGENT_RETURN_FILE" },
      briefs: { value: true, source: "default" },
    },
    agents: { Explore: { briefs: { value: false, source: box.configs.global } } },
    problems: [{ source: box.configs.local }],
  });
  expect(await box.ok("config")).toMatch(/^briefs for Explore +false +~.\.claude.subrief\.json$/m);
  expect(JSON.parse(await box.ok("config list --local --json")).values).toContainAllKeys(["passTokens"]);
  expect(await box.ok("config get passTokens --global")).toBe("900\n");
  expect((await box.cli("config get gist --local")).stderr).toContain("does not set gist");
});

test.each([
  ["set passTokens 0", "a whole number above 0"],
  ["set passTokens 1.5", "a whole number above 0"],
  ["set briefs maybe", "true or false"],
  ["set overflow cut", '"digest" or "send-back"'],
  ["set passToken 5", 'Did you mean "passTokens"?'],
  ["set __proto__ 5", "There is no key"],
  ["unset brifs", 'Did you mean "briefs"?'],
  ["set minChunks 2 --agent Explore", "Leave out --agent"],
  ["set briefs false --agent Explore,Plan", "one agent type"],
  ["set ranker jev --local", "Use --global"],
  ["set createSession true --global --project", "Use --global"],
  ["set reportDir ../out --project", "outside the project"],
  ["set reportDir .git/hooks --local", "into .git"],
  ["set briefs", "Usage: subrief config set KEY VALUE"],
  ["sett briefs off", 'Did you mean "set"?'],
  ["list --global --local", "Name one scope"],
])("config %s is refused, and writes nothing", async (line, message) => {
  using box = new SetupBox();
  expect(await box.cli(`config ${line}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  });
  expect(box.snapshot()).toEqual({});
});

test("with no scope, a change is global or local and never goes into the team's file", async () => {
  using box = new SetupBox();
  await box.ok("config set gist on");
  expect(box.json(box.configs.global).gist).toBe(true);

  const team = box.read(box.write(box.configs.project, { passTokens: 700 }));
  await box.ok("config set passTokens 300");
  expect(await box.ok("config set createSession true")).toContain("will carry excerpts");
  expect([box.json(box.configs.local).passTokens, box.json(box.configs.global).createSession]).toEqual([
    300,
    true,
  ]);
  expect(await box.ok("config unset passTokens")).toContain(`is now 700, from ${box.configs.project}`);
  expect((await box.cli("config unset passTokens")).stderr).toContain("add --project");
  expect(box.read(box.configs.project)).toBe(team);
});

test("set says when another file or an agent type overrides the new value", async () => {
  using box = new SetupBox();
  box.write(box.configs.project, { passTokens: 700, agents: { "code-reviewer": { passTokens: 50 } } });
  const said = await box.ok("config set passTokens 300 --global");
  expect(said).toContain(`overridden here: passTokens is 700, from ${box.configs.project}`);
  expect(said).toContain("subrief config set passTokens 300 --local");
  expect(await box.ok("config set passTokens 9 --agent *-reviewer")).toContain(
    "For code-reviewer it stays 50",
  );
  expect(JSON.parse(await box.ok("config set passTokens 300 --local --json"))).toMatchObject({
    changed: true,
    files: [{ scope: "local", path: box.configs.local }],
    inForce: { value: 300, source: box.configs.local },
  });
});

test("set changes only the value, in the spelling, line ends and encoding that the file has", async () => {
  using box = new SetupBox();
  const saved = (tokens) =>
    `\uFEFF{\r\n\t${STAMP},\r\n\t// été\r\n\t"agents": { "Code Reviewer": { "passTokens": ${tokens} /* why */, } },\r\n}`;
  box.write(box.configs.global, Buffer.from(saved(5), "utf16le"));
  await box.ok("config set passTokens 77 --agent code_reviewer --global");
  const bytes = Buffer.from(await Bun.file(box.configs.global).bytes());
  expect(withoutDay(bytes.toString("utf16le"))).toBe(saved(77));
});

test.each([
  [
    '\n  // above\n  "gist": true, // beside\n  "briefs": false\n',
    '\n  // above\n  // beside\n  "briefs": false\n',
  ],
  ['\n  "briefs": false, // kept, too\n  "gist": true\n', '\n  "briefs": false // kept, too\n'],
  ['\r\n  "briefs": false,\r\n  "gist": true,\r\n', '\r\n  "briefs": false,\r\n'],
  [' "gist": true, "briefs": false, "gist": false ', ' "briefs": false '],
  ['"gist": true, "briefs": false', '"briefs": false'],
  [' "gist": /* a, b */ true /* c, d */, "briefs": false ', ' /* a, b */ /* c, d */ "briefs": false '],
  ['\n  // only this\n  "gist": true\n', "\n  // only this\n"],
])("unset turns {%j} into {%j}", async (before, after) => {
  using box = new SetupBox();
  const saved = (inside) => `{ ${STAMP}, "agents": { "x": {${inside}} } }`;
  box.write(box.configs.global, saved(before));
  await box.ok("config unset gist --agent x --global");
  expect(withoutDay(box.read(box.configs.global))).toBe(saved(after));
});

test("a misspelt key can be unset, and a key that is not there writes nothing", async () => {
  using box = new SetupBox();
  expect(await box.ok("config unset gist --local")).toContain("Nothing to change");
  expect(await box.ok("config set gist true --local --dry-run")).toContain("set gist to true");
  expect(box.snapshot()).toEqual({});
  box.write(box.configs.global, { pasTokens: 5 });
  await box.ok("config unset pasTokens");
  expect(box.json(box.configs.global)).not.toContainKey("pasTokens");
});

test.each(['{"gist": tru', '{"formatVersion": 99}', '{"agents": []}'])(
  "the config %s is left alone",
  async (text) => {
    using box = new SetupBox();
    box.write(box.configs.global, text);
    expect((await box.cli("config set gist true --agent x")).stderr).toContain(box.configs.global);
    expect(box.read(box.configs.global)).toBe(text);
  },
);

test.skipIf(IS_WINDOWS)(
  "changes made at once all land, through a link and with the file's mode kept",
  async () => {
    using box = new SetupBox();
    const real = box.write(join(box.home, "dotfiles", "subrief.json"), {});
    chmodSync(real, 0o640);
    symlinkSync(real, box.configs.global);
    const types = ["a", "b", "c", "d", "e"];
    await Promise.all(types.map((type) => box.ok(`config set briefs off --agent ${type}`)));
    expect(box.json(real).agents).toContainAllKeys(types);
    expect([lstatSync(box.configs.global).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([
      true,
      0o640,
    ]);
  },
);

test("a first config keeps all else that an agent-return.json stood for", async () => {
  using box = new SetupBox();
  box.write(".claude/agent-return.json", { enabled: false, passTokens: 600, fileTokens: 900 });
  await box.ok("config set fileTokens 1200");
  expect(box.json(box.configs.local)).toMatchObject({
    enabled: false,
    briefs: false,
    passTokens: 600,
    fileTokens: 1200,
    overflow: "send-back",
  });
});

test("the local scope never touches the team's config, and install does not undo the team's disable", async () => {
  using box = new SetupBox();
  const team = box.read(box.write(box.configs.project, { enabled: false, passTokens: 700 }));
  await box.ok("install --local --pass 500");
  expect((await box.status()).effective).toBe(false);
  await box.ok("enable --local");
  expect(await box.status()).toMatchObject({ effective: true, values: { passTokens: { value: 500 } } });
  await box.ok("disable --local");
  await box.ok("purge --local -y");
  expect([box.read(box.configs.project), existsSync(box.configs.local)]).toEqual([team, false]);
});

test.skipIf(!Bun.which("git", { PATH: "/usr/bin:/bin" }))(
  "git does not see a local config, in a worktree or in a project inside the repository either",
  async () => {
    using box = new SetupBox();
    const git = async (line: string, cwd = box.project) => {
      const { code, stdout } = await box.spawn(
        ["git", "-c", "user.name=t", "-c", "user.email=t@t", ...line.split(" ")],
        { cwd },
      );
      expect(code).toBe(0);
      return stdout;
    };
    await git("init");
    box.write(".git/info/exclude", "mine");
    const inner = join(box.write("[été]/.claude/subrief.json", {}), "../..");
    for (const line of ["add .", "commit -m first", "worktree add ../tree"]) await git(line);
    for (const cwd of [join(box.home, "tree"), inner, box.project]) {
      await box.ok("config set gist true --local", { cwd });
      expect(existsSync(join(cwd === inner ? inner : box.project, ".claude/subrief.local.json"))).toBe(true);
      expect(await git("status --porcelain", cwd)).toBe("");
    }
    expect(box.read(".git/info/exclude")).toBe(
      "mine\n/.claude/subrief.local.json\n/\\[été]/.claude/subrief.local.json\n",
    );
  },
);

test("a value that the host or the ranker overrules is shown as it holds, also for one agent type", async () => {
  using box = new SetupBox();
  await box.ok("config set overflow digest --agent scout");
  expect(await box.ok("config list --host codex")).toMatch(/^overflow for scout +send-back/m);
  expect(await box.ok("config get overflow --agent scout --host codex")).toBe("send-back\n");
  expect(await box.ok("config set overflow digest --host codex")).toContain(
    'overridden here: overflow is "send-back"',
  );
  expect(await box.ok("config get overflow --global --host codex")).toBe("digest\n");
  expect(await box.ok("config get overflow --agent scout")).toBe("digest\n");

  await box.ok("config set ranker jev");
  expect(await box.ok("config get briefStyle")).toBe("full\n");
});

test("where two hosts disagree, a third shows whose file won, also for one agent type", async () => {
  using box = new SetupBox();
  await box.ok("install --global --host opencode");
  for (const [host, tokens] of Object.entries({ claude: 700, codex: 900 }))
    for (const agent of ["", "--agent scout"])
      await box.ok(`config set passTokens ${tokens} ${agent} --host ${host}`);
  const winner = join(".codex", "subrief.json");
  const listed = (await box.ok("config list --host opencode")).match(/^passTokens.*/gm);
  expect(listed).toEqual([expect.stringContaining(winner), expect.stringContaining(winner)]);
  const { agentSources } = JSON.parse(await box.ok("status --json --host opencode"));
  expect(agentSources.scout.passTokens).toBe(join(box.home, winner));
});
