import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { budgetIn, readRequest, scopesIn } from "../../src/setup/spoken.ts";
import { SetupBox } from "./support.ts";

const REQUESTS = {
  status: [
    "",
    "hello",
    "check",
    "Покажи, что стоит",
    "статус",
    "проверь",
    "check and update",
    "updated showcase",
    "проверь 800 2000",
  ],
  install: [
    "set up",
    "set it up",
    "800 2000",
    "поставь",
    "УСТАНОВИ",
    "включи бюджет ответа",
    "check, show, then install",
  ],
  upgrade: [
    "update",
    "refresh",
    "обнови",
    "перевыстави",
    "после обновления плагина",
    "update and turn on",
    "check, refresh and update",
  ],
  enable: [
    "turn on",
    "turn it back on",
    "включи обратно",
    "верни",
    "включи",
    "сними с паузы",
    "turn on and update",
  ],
  disable: [
    "turn off",
    "выключить везде",
    "выключи",
    "отключи",
    "на паузу",
    "поставь на паузу",
    "please turn it off for now",
  ],
  uninstall: [
    "remove it from this project",
    "удали его из проекта",
    "убери",
    "сними",
    "удали хук",
    "uninstall, wipe, remove everything",
  ],
  purge: [
    "wipe",
    "remove everything",
    "вычисти всё",
    "вычисти все",
    "удали полностью",
    "убери совсем",
    "снеси",
  ],
  "status purge": ["check and wipe"],
  "purge upgrade": ["wipe wipe wipe update"],
  "install uninstall": ["поставь или убери", "install uninstall"],
};

for (const [modes, requests] of Object.entries(REQUESTS)) {
  test.each(requests)(`%j means ${modes}`, (request) => {
    expect(readRequest(request)).toMatchObject({ modes: modes.split(" "), doubt: undefined });
  });
}

test.each([
  ["install", []],
  ["install for all projects", ["global"]],
  ["поставь в этом проекте", ["project"]],
  ["install locally", ["local"]],
  ["install in both", ["global", "project"]],
  ["install locally in this project", ["local"]],
  ["check and install in the project, locally", ["local"]],
  ["поставь глобально и в проект", ["global", "project"]],
  ["install both globally and locally", ["global", "local"]],
])("%j names the scopes %j", (request, scopes) => {
  expect(scopesIn(request)).toEqual(scopes);
  expect(readRequest(request).doubt).toBeUndefined();
});

test.each(["install globally for this repo", "install both here and globally"])(
  "%j leaves the scope in doubt",
  (request) => {
    expect(() => scopesIn(request)).toThrow("--global, --project or --local");
  },
);

test.each([
  "800 2000",
  "800/2000",
  "800,2000",
  "800-2000",
  "800, 2,000.",
  "file 2000, pass 800",
  "strict",
  "поставь строгий",
])("%j is 800 and 2000", (request) =>
  expect(budgetIn(request)).toEqual({ passTokens: 800, fileTokens: 2000 }),
);

test.each(["800", "1.7 2000", "-5 2000", "0 5", "1k 2k", "1 2 3", "strict loose", "strict 800 2000"])(
  "%j is no budget",
  (request) => {
    expect(() => budgetIn(request)).toThrow("is not a budget");
  },
);

test("setup shows what matched, and then keeps the rules of the command that it stands for", async () => {
  using box = new SetupBox();
  const say = (words: string, ...flags: string[]) => box.run(["setup", words, ...flags]);
  expect((await say("поставь")).stderr).toContain("--global");
  expect((await say("install globally 2000 800")).stderr).toContain("must not be above");
  expect((await say("check and wipe", "--yes")).stderr).toContain("status or purge");
  expect((await say("install globally, dry run")).stdout).toContain("Dry run");
  expect((await say("install globally for this repo")).stderr).toContain("in doubt");
  expect((await say("install globally", "--local", "--dry-run")).stdout).toContain("local scope");
  expect((await say("what now")).stdout).toContain("Effective: no");
  expect(box.snapshot()).toEqual({});

  expect((await say("поставь глобально 600 1800")).stdout).toMatch(
    /"поставь" → install.*"глобально" → global.*Plan: install, global/s,
  );
  await say("turn off");
  expect(box.json(box.configs.global)).toMatchObject({ enabled: false, passTokens: 600, fileTokens: 1800 });
  expect((await say("wipe --yes")).stderr).toContain("add --yes");
  await say("wipe", "--yes");
  expect(existsSync(box.configs.global)).toBe(false);
});

test.each([
  "Don't turn it off",
  "don’t disable",
  "never purge",
  "do not turn off briefs for Explore",
  "не выключи",
  "выключи везде, кроме проекта",
  "install in this project, not globally",
  "turn off?",
  "should I uninstall",
  "show me how to disable",
  "check the install",
  "turn it off and on again",
  "disable, then enable",
  "поставь и выключи",
  "turn off only for me",
  "turn off briefs for *-reviewer",
  "turn off briefs for the reviewers",
  "выключи брифы для ревьюера",
  "disable briefs and reports for Explore",
  "что будет, если сделать purge",
  "turn on or turn off",
  "disable if it is slow",
  "turn it off for 2 hours",
  "disable 5",
  "верни по умолчанию",
  "wipe old reports",
  "800 2000 for Explore",
  "set passTokens to 500",
  "turn off briefs for code-reviewer",
  "turn briefs off",
  "disable for Explore",
  "выключи отчёты для Plan",
  "включи брифы для проекта",
  "turn off digests for all of my projects",
  "turn off briefs for me in this project",
  "check globally and disable locally",
  "disable, then upgrade globally",
  "выключи в проекте и обнови глобально",
  "install from the repo",
  "don't remove it",
  "как удалить",
])("setup %j changes nothing, and shows how to change one setting", async (words) => {
  using box = new SetupBox();
  await box.ok("install --global");
  const before = box.snapshot();
  const answer = await box.run(["setup", words, "-y"]);
  // Words that hold no order at all get the status.
  expect(answer.code === 0 ? answer.stdout : answer.stderr).toMatch(
    /nothing was changed.*config set KEY VALUE/is,
  );
  expect(box.snapshot()).toEqual(before);
});

test.each(["is subrief enabled?", "он выключен?", "не выключай"])(
  "setup %j only shows the status",
  async (words) => {
    using box = new SetupBox();
    expect(await box.run(["setup", words])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Mode: status"),
    });
  },
);

test("setup says what it did not do, so that its success is not taken for more", async () => {
  using box = new SetupBox();
  await box.ok("install --global");
  const say = async (words: string) => (await box.run(["setup", words, "-y"])).stdout;
  expect(await say("get rid of it")).toContain("so nothing was changed");
  expect(await say("upgrade, then turn it off")).toContain("Not done: disable.");
  for (const words of ["", "check", "check and disable"])
    expect(await say(words)).not.toMatch(/Not done|None of/);
});

test("a refusal's commands are for the host that was named", async () => {
  using box = new SetupBox();
  const { stderr } = await box.run(["setup", "turn off briefs", "--host", "codex"]);
  expect(stderr).toContain("config set KEY VALUE [--agent TYPE] --host codex");
});
