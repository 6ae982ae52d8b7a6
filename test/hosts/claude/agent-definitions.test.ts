import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { canReadFiles, maxTurnsOf } from "../../../src/hosts/claude/agent-definitions.ts";
import { findWorkspace } from "../../../src/hosts/claude/workspace.ts";
import { runClient } from "../../support/client/client.ts";
import { delegate } from "../../support/client/replies.ts";
import { Sandbox } from "../../support/sandbox.ts";

const WEB = "tools: WebFetch";

/** Front matter, and whether it gives the agent a tool that opens a file. */
const FIELDS: [string, boolean][] = [
  ["model: inherit", true],
  ["tools: *", true],
  ["tools: WebFetch Read", true],
  ["tools: Read(./lib/**)", true],
  ["tools: Bash(make test: *), WebFetch", true],
  ["tools: [Bash(git:*), WebFetch]", true],
  ["tools:\n- WebFetch\n- Read", true],
  ["tools:\n\t- WebFetch", false],
  ["tools: WebFetch(a, Read, b)", false],
  ["tools: WebFetch # Read", false],
  ["tools: read, bash", false],
  ["tools:", false],
  ["tools: []", false],
  ["tools:\n  Read: true", false],
  ["allowed-tools: WebFetch", true],
  ["disallowedTools: Read", true],
  ["disallowedTools: *", true],
  ["disallowedTools: Read(.env), Bash(rm:*)", false],
  [`${WEB}\nmemory: project`, true],
  [`${WEB}\nmemory: project\ndisallowedTools: Read`, false],
  [`${WEB}\ncolor: Use when: "asked"`, false],
];

const definition = (name, fields) => `---\nname: ${name}\ndescription: Looks.\n${fields}\n---\nLook.\n`;

/** Writes the definitions, and returns for each agent type whether it can open a file. */
function defineAgents(box: Sandbox) {
  const global = (path, content) => box.write(join(box.config, path), content);
  FIELDS.forEach(([fields], index) => {
    box.write(`.claude/agents/${index}.md`, definition(`form${index}`, fields));
  });
  box.write(".claude/agents/deep/windows.md", `\uFEFF${definition("windows", WEB).replaceAll("\n", "\r\n")}`);
  box.write(".claude/agents/hiding.md", definition("hiding", "tools: Read"));
  global("agents/hiding.md", definition("hiding", WEB));
  box.write(".claude/agents/unloaded.md", "---\nname: unloaded\ntools: Read\n---\n");
  global("agents/unloaded.md", definition("unloaded", WEB));
  box.write(".claude/agents/explore.md", definition("explore", WEB));

  const installPath = join(box.config, "plugins/cache/market/pack/2.0.0");
  box.write(join(installPath, ".claude-plugin/plugin.json"), { name: "renamed", agents: ["./crew/a.md"] });
  box.write(join(installPath, "crew/a.md"), definition("listed", WEB));
  global("plugins/installed_plugins.json", {
    version: 2,
    plugins: { "pack@market": [{ scope: "user", installPath }] },
  });
  const installLocation = join(box.config, "plugins/marketplaces/market");
  const market = { name: "market", owner: { name: "x" }, plugins: [{ name: "pack", source: "./pack" }] };
  box.write(join(installLocation, ".claude-plugin/marketplace.json"), market);
  global("plugins/known_marketplaces.json", {
    market: {
      source: { source: "github", repo: "made/up" },
      installLocation,
      lastUpdated: new Date().toISOString(),
    },
  });
  box.write(".claude/settings.json", { enabledPlugins: { "pack@market": true } });
  global("skills/folder/.claude-plugin/plugin.json", { name: "local" });
  global("skills/folder/agents/sub/a.md", definition("nested", WEB));
  global("skills/folder/agents/nameless.md", `---\n${WEB}\n---\n`);
  global("skills/folder/agents/broken.md", definition("x", `${WEB}\n<example>\nNot YAML.`));

  return {
    ...Object.fromEntries(FIELDS.map(([, canRead], index) => [`form${index}`, canRead])),
    ...{ windows: false, hiding: true, unloaded: false, explore: false, Explore: true },
    ...{ "renamed:listed": false, "local:sub:nested": false, "local:nameless": false, "local:broken": true },
  };
}

const workspaceOf = (box) => findWorkspace(box.env, box.project);

test("an agent is thought able to open a file exactly when the real client gives it the means", async () => {
  using box = new Sandbox();
  const expected = defineAgents(box);
  const types = Object.keys(expected);
  expect(Object.fromEntries(types.map((type) => [type, canReadFiles(type, workspaceOf(box))]))).toEqual(
    expected,
  );

  // The client refuses to start an agent that has no tool at all.
  const observed = Object.fromEntries(types.map((type) => [type, false]));
  const calls = types.map((type, index) =>
    delegate(`r${index}`, "Go.", { subagent_type: type, run_in_background: false }),
  );
  const observe =
    (type) =>
    ({ body }) => {
      observed[type] = body.tools?.some(({ name }) => name === "Read" || name === "Bash") === true;
      return "Done.";
    };
  const script = Object.fromEntries(types.map((type, index) => [`r${index}`, [observe(type)]]));
  await runClient(box, { script: { ...script, main: calls } });
  expect(observed).toEqual(expected);
});

test.each([
  ["3", 3],
  ['"3"', 3],
  ["3 turns", 3],
  ["2.5", undefined],
  ["0", undefined],
])("maxTurns: %s is read as %p", (value, turns) => {
  using box = new Sandbox();
  box.write(".claude/agents/a.md", definition("code-reviewer", `maxTurns: ${value}`));
  expect(maxTurnsOf("Code Reviewer", workspaceOf(box))).toBe(turns);
});

test("a file that is not YAML still counts where nothing else has its name", () => {
  using box = new Sandbox();
  box.write(".claude/agents/a.md", definition("old", `<example>\nuser: 'a' b\n</example>\n${WEB}`));
  expect(canReadFiles("old", workspaceOf(box))).toBe(false);
});

test("a client that starts in a subfolder has the agents of the repository's root", () => {
  using box = new Sandbox();
  box.write(".git/HEAD", "");
  box.write(".claude/agents/a.md", definition("web", WEB));
  box.write("app/.claude/settings.json", {});
  const app = join(box.project, "app");
  expect(canReadFiles("web", findWorkspace({ ...box.env, CLAUDE_PROJECT_DIR: app }, app))).toBe(false);
});

test.skipIf(process.platform === "win32")(
  "links are followed, and neither a loop nor a pipe holds up the search",
  async () => {
    using box = new Sandbox();
    box.write("team/web.md", definition("web", WEB));
    box.write("docs/sample.md", definition("sample", WEB));
    box.write(".claude/agents/keep", "");
    const links = {
      a: ".",
      b: ".",
      up: "../..",
      root: "/",
      self: "self",
      "self.md": "self.md",
      team: "../../team",
    };
    for (const [name, target] of Object.entries(links))
      symlinkSync(target, join(box.project, ".claude/agents", name));
    await box.spawn(["mkfifo", ".claude/agents/pipe.md", ".claude/agents/pipe"]);
    expect(["web", "sample"].map((type) => canReadFiles(type, workspaceOf(box)))).toEqual([false, true]);
  },
);
