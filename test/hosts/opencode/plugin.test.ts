// Runs the installed plugin against a stand-in for the client, for faults that the real one cannot be made to have.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { longReport } from "../../support/client/replies.ts";
import { OpenCodeSandbox } from "../../support/opencode/client.ts";
import { wrapped } from "./messages.ts";

const REPORT = longReport("A");

/** Plays one delegation in a process of its own. `change` is code that alters `client`, `parent`, `state`, `result` or `config` first. */
async function delegateWith(change: string) {
  using sandbox = new OpenCodeSandbox();
  await sandbox.subrief(["install", "--global", "--yes"]);
  const script = sandbox.write(
    join(sandbox.root, "play.js"),
    `import plugin from ${JSON.stringify(join(sandbox.globalDir, "plugins", "subrief.js"))};
    const config = (values) => Bun.write(${JSON.stringify(join(sandbox.globalDir, "subrief.json"))}, JSON.stringify(values));
    const said = (text) => ({ info: { role: "user" }, parts: [{ id: "prt_1", type: "text", text }] });
    const state = { status: "running", input: { prompt: "Check that port." }, metadata: { sessionId: "ses_b" } };
    const parent = [said("The port is 8443."), { info: { role: "assistant" }, parts: [{ id: "prt_2", callID: "call_1", tool: "task", state }] }];
    const child = [];
    const report = ${JSON.stringify(REPORT)};
    const result = { output: ${JSON.stringify(wrapped("ses_b", REPORT))}, metadata: { sessionId: "ses_b" } };
    const shown = [];
    const client = {
      app: { agents: async () => ({ data: [] }), log() {} },
      tui: { showToast: ({ body }) => body.variant === "warning" && shown.push(body.message) },
      session: {
        get: async ({ path }) => ({ data: { parentID: path.id === "ses_b" ? "ses_a" : undefined } }),
        messages: async ({ path }) => ({ data: path.id === "ses_a" ? parent : child }),
        prompt: async () => ({ data: said("SHORT") }),
      },
    };
    ${change};
    const hooks = await plugin.server({ client, directory: process.cwd() });
    const first = said("Check that port.");
    await hooks["chat.message"]({}, { message: { sessionID: "ses_b", agent: "general", model: {} }, parts: first.parts });
    child.push(first, { ...said(report), info: { role: "assistant" } });
    await hooks["tool.execute.after"]({ tool: "task", sessionID: "ses_a", callID: "call_1" }, result);
    await Bun.sleep(0);
    await Bun.write(Bun.stdout, JSON.stringify({ brief: first.parts[1]?.text, result: result.output, shown }));`,
  );
  const { stdout, stderr } = await sandbox.spawn([process.execPath, script]);
  expect(stderr).toBe("");
  return { ...JSON.parse(stdout), errors: sandbox.ledger("error") };
}

test("a client that refuses every request makes no hook throw", async () => {
  const outcome = await delegateWith("client.session.get = client.session.messages = () => { throw null }");
  expect([outcome.brief, outcome.result]).toEqual([undefined, wrapped("ses_b", REPORT)]);
});

test("a conversation that is too large for the executable is briefed from its newest part", async () => {
  const { brief, result } = await delegateWith('parent.unshift(said("old words ".repeat(7_000_000)))');
  expect(brief).toContain("The port is 8443.");
  expect(result).toContain("Only the newest part of the conversation could be read.");
});

test("a second answer takes the first one's place only if the parent can be told where that is", async () => {
  const sendsBack = 'await config({ overflow: "send-back" })';
  expect((await delegateWith(sendsBack)).result).toMatch(/SHORT\n\n.*full-report\.md/);
  const stopsMeanwhile =
    'client.session.prompt = async () => (await config({ enabled: false }), { data: said("SHORT") })';
  expect((await delegateWith(`${sendsBack}; ${stopsMeanwhile}`)).result).toContain(longReport("A"));
});

test("lines that another plugin has put around the result stay, and the report between them is replaced", async () => {
  const { result, shown } = await delegateWith(
    'result.output = "[took 2s]\\n" + result.output + "\\nMind the tests."',
  );
  expect(result).toMatch(/^\[took 2s\]\n<task .*SHORT.*<\/task>\nMind the tests\./s);
  expect(result).not.toContain("A-DETAIL");
  expect(shown).toEqual([]);
});

const OWN_TOOL = "state.metadata = result.metadata = {}";

test("another plugin's task tool gets a brief and a summary, if it passes the task and the report on", async () => {
  const { brief, result, shown } = await delegateWith(`${OWN_TOOL}; result.output = "Done in 2s: " + report`);
  expect(brief).toContain("The port is 8443.");
  expect(result).toMatch(/^Done in 2s: SHORT\n.*full-report\.md/s);
  expect(shown).toEqual([]);
});

test.each([
  ["rewords the task", 'state.input.prompt = "Other words."; result.output = "Done."'],
  ["rewords the report", 'result.output = "Done."'],
])("a task tool that %s is left alone, and the person and the ledger are told", async (_, change) => {
  const { result, shown, errors } = await delegateWith(`${OWN_TOOL}; ${change}`);
  expect(result).toBe("Done.");
  expect(shown).toEqual([expect.stringContaining("another plugin's")]);
  expect(errors).toMatchObject([{ event: "PluginFault", session: "ses_a" }]);
});

test("with subrief turned off, nothing is said of another plugin's task tool", async () => {
  const outcome = await delegateWith(
    `await config({ enabled: false }); ${OWN_TOOL}; result.output = "Done."`,
  );
  expect(outcome).toEqual({ result: "Done.", shown: [], errors: [] });
});
