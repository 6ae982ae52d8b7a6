import { readdirSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { foreground } from "../../hosts/claude/framing.ts";
import { Conversation, reportOf, reportPathIn, TASK } from "../conversation.ts";

/** Records a ledger with totals and a part behind it, saved reports, and a transcript for `audit`. */
export async function recordUsage(release, newMachine) {
  using machine = newMachine();
  machine.write(machine.globalConfig, { passTokens: 100, fileTokens: 200 });
  const chat = new Conversation(machine);
  for (const [round, agentType] of ["Explore", "reviewer", "general-purpose"].entries()) {
    if (round > 0) await moveLedgerToHistory(chat, `a${round}0aaaaa`);
    chat.agentType = agentType;
    await playRuns(chat, round);
  }
  await recordFailure(chat);
  writeAuditedTranscript(chat);
  // A copy for `preview`, at a path that a recorded command line can name on any machine.
  machine.write("../chat.jsonl", machine.read(chat.transcript));

  const history = readdirSync(join(machine.config, "subrief/history")).sort().join(" ");
  if (!/^ledger-.* totals-/.test(history)) throw new Error(`The history lacks a part or totals: ${history}`);
  const { reports } = await machine.json("reports", "--all");
  release.save("usage", machine, {
    stats: await machine.json("stats"),
    delegations: (await machine.json("log", "--all")).delegations,
    brief: await machine.json("show", "a21aaaaa", "--brief"),
    // A fixture keeps a file's time in whole seconds.
    reports: reports.map((report) => ({ ...report, savedAt: report.savedAt.replace(/\d{3}Z$/, "000Z") })),
  });
}

/** Plays a briefed run that passes, one that is shortened and read back, and one that stays too long. */
async function playRuns(chat, round) {
  const [passes, shortens, staysLong] = [1, 2, 3].map((run) => `a${round}${run}aaaaa`);
  chat.writeTranscript(passes);
  const { updatedInput } = await chat.delegate(passes);
  await chat.start(passes);
  const prompt = { type: "user", message: { role: "user", content: updatedInput.prompt } };
  chat.machine.write(chat.agentFile(passes, "jsonl"), `${JSON.stringify(prompt)}\n`);
  await chat.stop(passes, "Fine.");

  await chat.start(shortens);
  const path = reportPathIn(await chat.stop(shortens, reportOf(150, `Report of ${shortens} (café, 池).`)));
  await chat.stop(shortens, "Done.");
  await chat.notify(shortens, "Done.");
  await chat.readBack(path);

  if (round > 0) return;
  await chat.start(staysLong);
  await chat.stop(staysLong, reportOf(220, "A first try.\r"));
  await chat.stop(staysLong, reportOf(210, "A second try."));
  await chat.finish(staysLong, reportOf(210, "A second try."));
}

/** Has the release move its ledger, by padding the lines to over 1 MB and making the daily look at it due. */
async function moveLedgerToHistory(chat, agent) {
  const { machine } = chat;
  const data = join(machine.config, "subrief");
  const ledger = join(data, "ledger.jsonl");
  machine.write(ledger, machine.read(ledger).replaceAll("\n", `${" ".repeat(150_000)}\n`));
  const twoDaysAgo = new Date(Date.now() - 2 * 86_400_000);
  utimesSync(join(data, "swept"), twoDaysAgo, twoDaysAgo);
  await chat.start(agent);
  for (const name of readdirSync(join(data, "history"))) {
    const path = join(data, "history", name);
    machine.write(path, machine.read(path).replace(/ +\n/g, "\n"));
  }
}

/** Leaves a bad value in the project's config, and has a hook record it. */
async function recordFailure({ machine, transcript }) {
  machine.write(".claude/subrief.json", { minChunks: "many" });
  const agent = { agent_id: "failing", agent_type: "Explore" };
  const payload = {
    hook_event_name: "SubagentStart",
    session_id: "chat",
    transcript_path: transcript,
    ...agent,
  };
  await machine.run(["hook", "--event", "SubagentStart"], { stdin: JSON.stringify(payload) });
}

/** Writes a conversation that holds a long report from an agent of the user's own, and a damaged line. */
function writeAuditedTranscript({ machine, transcript }) {
  machine.write(".claude/agents/reviewer.md", "---\nname: reviewer\ndescription: Reviews\n---\nReview.\n");
  const input = { prompt: TASK, subagent_type: "reviewer" };
  const content = [{ type: "text", text: foreground("audited", reportOf(250)) }];
  const lines = [
    { role: "assistant", id: "msg_1", content: [{ type: "tool_use", id: "toolu_1", name: "Agent", input }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "toolu_1", content }] },
  ].map((message, at) => {
    const timestamp = "2026-03-09T12:00:00.000Z";
    return `${JSON.stringify({ type: message.role, uuid: `r${at}`, cwd: machine.project, timestamp, message })}\n`;
  });
  machine.write(
    join(dirname(transcript), "audited.jsonl"),
    `${lines[0]}${lines[1].slice(0, 400)}\n${lines[1]}`,
  );
}
