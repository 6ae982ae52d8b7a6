// Runs the installed plugin against a stand-in for the client, for faults that the real one cannot be made to have.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { longReport } from "../../support/client/replies.ts";
import { OpenCodeSandbox } from "../../support/opencode/client.ts";
import { wrapped } from "./messages.ts";

/** Plays one delegation in a process of its own. `change` is code that alters `client`, `parent` or `config` first. */
async function delegateWith(change: string) {
  using sandbox = new OpenCodeSandbox();
  await sandbox.subrief(["install", "--global", "--yes"]);
  const script = sandbox.write(
    join(sandbox.root, "play.js"),
    `import { Subrief } from ${JSON.stringify(join(sandbox.globalDir, "plugins", "subrief.js"))};
    const config = (values) => Bun.write(${JSON.stringify(join(sandbox.globalDir, "subrief.json"))}, JSON.stringify(values));
    const said = (text) => ({ info: { role: "user" }, parts: [{ id: "prt_1", type: "text", text }] });
    const state = { status: "running", input: { prompt: "Check that port." }, metadata: { sessionId: "ses_b" } };
    const parent = [said("The port is 8443."), { info: { role: "assistant" }, parts: [{ id: "prt_2", tool: "task", state }] }];
    const child = [];
    const client = {
      session: {
        get: async ({ path }) => ({ data: { parentID: path.id === "ses_b" ? "ses_a" : undefined } }),
        messages: async ({ path }) => ({ data: path.id === "ses_a" ? parent : child }),
        prompt: async () => ({ data: said("SHORT") }),
      },
    };
    ${change};
    const hooks = await Subrief({ client, directory: process.cwd() });
    const first = said("Check that port.");
    await hooks["chat.message"]({}, { message: { sessionID: "ses_b", agent: "general", model: {} }, parts: first.parts });
    child.push(first);
    const result = { output: ${JSON.stringify(wrapped("ses_b", longReport("A")))}, metadata: { sessionId: "ses_b" } };
    await hooks["tool.execute.after"]({ tool: "task" }, result);
    await Bun.write(Bun.stdout, JSON.stringify({ brief: first.parts[1]?.text, result: result.output }));`,
  );
  const { stdout, stderr } = await sandbox.spawn([process.execPath, script]);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("a client that refuses every request makes no hook throw", async () => {
  const outcome = await delegateWith("client.session.get = client.session.messages = () => { throw null }");
  expect(outcome).toEqual({ result: wrapped("ses_b", longReport("A")) });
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
