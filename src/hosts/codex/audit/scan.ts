import type { ArrivalWay, DelegationListener, Mark, SeenCall } from "../../../audit/transcripts.ts";
import { CONTRACT_MARK } from "../../../report/wording.ts";
import { asNumber, asString, parseObject } from "../../../system/json.ts";
import { noteGarbage } from "../../../system/process.ts";
import { type Header, homeOf, readHeader, readLines } from "../rollout/files.ts";
import { type Call, type Item, itemsOf, type Report, reportsInResult, taskOf } from "../rollout/items.ts";
import { openRollout } from "../rollout/read-chunks.ts";
import { standInTask } from "../stand-in-task.ts";
import { DEFAULT_AGENT_TYPE } from "../workspace.ts";

/** Tells `listener` what a rollout shows of delegation. Returns the number of lines that could not be read. */
export function scanDelegations(path: string, listener: DelegationListener): number {
  const header = readHeader(path);
  const scanner = new Scanner(path, header, listener);
  let damaged = 0;
  const { overlongLines } = readLines(path, (line, offset, isEnded) => {
    listener.progress(offset);
    noteGarbage(line.length);
    const record = parseObject(line.toString());
    if (record === undefined) damaged += Number(isEnded);
    // A fork's file opens with a copy of its parent's records, reports included.
    else if ((asNumber(record.ordinal) ?? Infinity) >= (header?.ownFrom ?? 0)) {
      const time = Date.parse(asString(record.timestamp) ?? "") || undefined;
      for (const item of itemsOf(record)) scanner.add(item, { time, offset });
    }
  });
  scanner.finish();
  return damaged + overlongLines;
}

interface Place {
  time: number | undefined;
  offset: number;
}

const MODEL_ITEMS: readonly Item["kind"][] = ["reasoning", "answer", "call"];
const INPUT_ITEMS: readonly Item["kind"][] = ["request", "output", "report", "summary"];

class Scanner {
  readonly #path: string;
  readonly #header: Header | undefined;
  readonly #listener: DelegationListener;
  readonly #calls = new Map<string, Call>();
  readonly #spawns = new Map<string, { seen: SeenCall; mark: Mark }>();
  /** The id of each agent of v2, by its path. */
  readonly #agentIds = new Map<string, string>();
  readonly #reports = new Set<string>();
  /** The latest request and the answers since, from which a task of v2 is worded. */
  #latest: { role: "user" | "assistant"; text: string }[] = [];
  #isAnswering = false;

  constructor(path: string, header: Header | undefined, listener: DelegationListener) {
    this.#path = path;
    this.#header = header;
    this.#listener = listener;
  }

  add(item: Item, place: Place): void {
    this.#countRequest(item, place);
    if (item.kind === "request") this.#latest = [{ role: "user", text: item.text }];
    else if (item.kind === "answer") this.#latest[1] = { role: "assistant", text: item.text };
    else if (item.kind === "summary") this.#listener.compaction(false);
    else if (item.kind === "spawned") this.#agentIds.set(item.agentPath, item.agentId);
    else if (item.kind === "report") this.#report(item, item.isFinal ? "notification" : "message", place);
    else if (item.kind === "call") this.#call(item, place);
    else if (item.kind === "output") this.#result(item.callId, item.texts, place);
    else if (item.kind === "developer" && this.#header && item.text.includes(CONTRACT_MARK))
      this.#listener.contract(this.#header.id);
  }

  finish(): void {
    for (const { seen, mark } of this.#spawns.values()) this.#listener.delegation(seen, mark);
  }

  /** Counts each run of the model's own items as one request, since only newer clients record requests. */
  #countRequest({ kind }: Item, { time, offset }: Place): void {
    if (INPUT_ITEMS.includes(kind)) this.#isAnswering = false;
    if (!MODEL_ITEMS.includes(kind) || this.#isAnswering) return;
    this.#isAnswering = true;
    this.#listener.request(`${time}:${offset}`, false);
  }

  #call(call: Call, place: Place): void {
    const { callId, tool, input } = call;
    this.#calls.set(callId, call);
    if (tool !== "spawn_agent") return;
    const [path, name] = [this.#path, asString(input.task_name)];
    const seen: SeenCall = {
      callId,
      agentId: "",
      agentType: asString(input.agent_type) || DEFAULT_AGENT_TYPE,
      hasContract: false,
      isUnanswered: true,
      takesNoBrief: name === undefined ? input.fork_context === true : input.fork_turns !== "none",
      task: name === undefined ? taskOf(call) : standInTask(name, this.#latest.filter(Boolean)),
      openConversation: () => openRollout(path, homeOf(path), place.offset),
      conversationBytes: place.offset + (this.#header?.base?.bytes ?? 0),
    };
    this.#spawns.set(callId, { seen, mark: this.#mark(callId, place) });
  }

  #result(callId: string, texts: readonly string[], place: Place): void {
    const call = this.#calls.get(callId);
    this.#calls.delete(callId);
    if (call === undefined) return;
    for (const report of reportsInResult(call, texts.join(""))) this.#report(report, "taskOutput", place);
    const spawn = this.#spawns.get(callId);
    if (spawn === undefined) return;
    const result = parseObject(texts.join(""));
    const name = asString(result?.agent_id ?? result?.task_name);
    // Codex refused the call, as it does when too many agents are at work.
    if (name === undefined) this.#spawns.delete(callId);
    else spawn.seen = { ...spawn.seen, agentId: this.#idOf(name), isUnanswered: false };
  }

  #report({ from, text }: Report, route: ArrivalWay, place: Place): void {
    // Under v2 a parent's and a sibling's messages come in the same way as a child's.
    const ownPath = this.#header?.agentPath;
    if (ownPath !== undefined && from.startsWith("/") && !from.startsWith(`${ownPath}/`)) return;
    const agentId = this.#idOf(from);
    const uuid = `${agentId}:${Bun.hash(text)}`;
    if (this.#reports.has(uuid)) return;
    this.#reports.add(uuid);
    this.#listener.report({ agentId, text, route }, this.#mark(uuid, place));
  }

  /** Returns an agent's id. A path that has none is made to differ from the same path in other conversations. */
  #idOf(name: string): string {
    if (!name.startsWith("/")) return name;
    return this.#agentIds.get(name) ?? `${this.#header?.sessionId ?? this.#path}${name}`;
  }

  #mark(uuid: string, { time }: Place): Mark {
    return { uuid, time, cwd: this.#header?.cwd ?? "", isOfSubagent: false };
  }
}
