// The one reader of Codex's rollouts.

import { type ChunkContent, labelled } from "../../../conversation/chunk.ts";
import type { ArrivalWay, Content, Item, View } from "../../../conversation/item.ts";
import { CONTRACT_MARK } from "../../../report/wording.ts";
import { noteGarbage } from "../../../system/process.ts";
import { recordsOn } from "../../../system/records.ts";
import { FLAG, OBJECT, read, readJson, shape, TEXT } from "../../../system/shape.ts";
import { DEFAULT_AGENT_TYPE } from "../workspace.ts";
import { copyTest, findHistory, type Header, linesOfRollout, readHeader, sizeOfRollout } from "./files.ts";
import { type Call, type Part, partsOf, reportsInResult, type Sent, taskOf } from "./parts.ts";
import { describeAction, describeResult, describeUserCommand, isScriptOfActions } from "./tool-text.ts";

const RECORD = shape({ type: TEXT, timestamp: TEXT, payload: OBJECT });
const SPAWN_INPUT = shape({ agent_type: TEXT, task_name: TEXT, fork_context: FLAG, fork_turns: TEXT });
const SPAWN_RESULT = shape({ agent_id: TEXT, task_name: TEXT });

/** What an agent has seen includes the history that it took over at a fork or a rewind. */
export function* readRollout(path: string, { isOwn = false, until }: View = {}): Generator<Item> {
  const own = { path, start: 0, end: sizeOfRollout(path), header: readHeader(path) };
  const { stretches, isWhole } = isOwn ? { stretches: [own], isWhole: true } : findHistory(path, until);
  const reader = new PartReader(path, own.header);
  // Positions count on from one file to the next, and end in the newest file's own offsets.
  let base = -stretches.slice(0, -1).reduce((sum, { end }) => sum + end, 0);
  let cwd = own.header?.cwd;
  let isForeign: boolean | undefined;
  if (!isWhole) yield { kind: "gap", reason: "oldest", mark: { position: base } };
  for (const { path, header, ...range } of stretches) {
    const wasCopied = copyTest(path, header);
    for (const { bytes, offset, isEnded } of linesOfRollout(path, range)) {
      const position = base + offset;
      const { records, hasLoss } = recordsOn(bytes);
      noteGarbage(bytes?.length ?? 0);
      isForeign ??= true;
      if (hasLoss && isEnded)
        yield { kind: "gap", reason: bytes ? "damaged" : "overlong", mark: { position } };
      for (const raw of records) {
        const { type, timestamp = "", payload } = read(RECORD, raw);
        isForeign &&= payload === undefined;
        // A fork's file opens with a copy of its parent's records, reports included.
        const isCopy = wasCopied(raw);
        if (isOwn && isCopy) continue;
        if (!isOwn && (type === "session_meta" || type === "turn_context"))
          cwd = read(TEXT, payload?.cwd) ?? cwd;
        // A copy has a time of its own, so only its call's id shows it to be one.
        const mark = {
          position,
          id: read(TEXT, payload?.call_id),
          time: Date.parse(timestamp) || undefined,
          cwd,
        };
        const role = header?.isSubagent && !isCopy ? "task" : "user";
        for (const part of partsOf(raw))
          for (const content of reader.contentsOf(part, { ...mark, role })) yield { ...content, mark };
      }
    }
    base += range.end;
  }
  if (isForeign) yield { kind: "gap", reason: "foreign", mark: { position: base } };
}

interface Place {
  position: number;
  time: number | undefined;
  /** Whose words a request is. */
  role: "user" | "task";
}

const MODEL_PARTS: readonly Part["kind"][] = ["reasoning", "answer", "call"];
const INPUT_PARTS: readonly Part["kind"][] = ["request", "output", "report", "summary"];

/** Turns parts into items. A call becomes a chunk only when its result comes, since an action may stand for it. */
class PartReader {
  readonly #path: string;
  readonly #header: Header | undefined;
  readonly #calls = new Map<string, { call: Call; isRecorded: boolean }>();
  /** The id of each agent of v2, by its path. */
  readonly #agentIds = new Map<string, string>();
  readonly #reports = new Set<number | bigint>();
  readonly #turnStarts: number[] = [];
  /** The latest request and the last answer since, from which a task of v2 is worded. */
  #latest: ChunkContent[] = [];
  #goal: string | undefined;
  #request = { id: "", isOpen: false, hasUsage: true };

  constructor(path: string, header: Header | undefined) {
    this.#path = path;
    this.#header = header;
  }

  contentsOf(part: Part, place: Place): Content[] {
    return [...this.#requestAt(part, place), ...this.#read(part, place)];
  }

  /** Counts each run of the model's own parts as one request, since only newer versions record requests. */
  #requestAt(part: Part, { time, position }: Place): Content[] {
    const id = `${time}:${position}`;
    if (part.kind === "usage") {
      this.#request = {
        ...this.#request,
        id: this.#request.hasUsage ? id : this.#request.id,
        hasUsage: true,
      };
      return [{ kind: "request", id: this.#request.id, usage: part.usage }];
    }
    if (INPUT_PARTS.includes(part.kind)) this.#request.isOpen = false;
    if (!MODEL_PARTS.includes(part.kind) || this.#request.isOpen) return [];
    this.#request = { id, isOpen: true, hasUsage: false };
    return [{ kind: "request", id }];
  }

  #read(part: Part, { position, role }: Place): Content[] {
    switch (part.kind) {
      case "request":
        this.#turnStarts.push(position);
        this.#latest = [{ role, text: part.text }];
        return asMessages(this.#latest);
      case "goal":
        // It is recorded again at each change of its status, and repeated to the model at each turn.
        if (part.text === this.#goal || (part.isRepeated && this.#goal !== undefined)) return [];
        this.#goal = part.text;
        this.#latest = [{ role, text: part.text }];
        return asMessages(this.#latest);
      case "editor":
        return asMessages([{ role: "tool", tool: "editor", text: part.text }]);
      case "answer":
        this.#latest = [
          ...this.#latest.filter(({ role }) => role !== "assistant"),
          { role: "assistant", text: part.text },
        ];
        return asMessages(this.#latest.slice(-1));
      case "summary":
        return [{ kind: "compaction" }, ...asMessages([{ role: "summary", text: part.text }])];
      case "user-shell":
        return asMessages([describeUserCommand(part.text)]);
      case "developer":
        return this.#header && part.text.includes(CONTRACT_MARK)
          ? [{ kind: "contract", agentId: this.#header.id }]
          : [];
      case "spawned":
        this.#agentIds.set(part.agentPath, part.agentId);
        return [];
      case "report":
        return this.#report(part, part.isFinal ? "notification" : "message");
      case "call":
        return this.#call(part);
      case "action":
        for (const [callId, pending] of this.#calls)
          pending.isRecorded ||= callId === part.action.id || isScriptOfActions(pending.call);
        return asMessages(describeAction(part.action));
      case "output":
        return this.#result(part.callId, part.texts);
      case "rewind": {
        const from = part.turns > 0 ? (this.#turnStarts.splice(-part.turns)[0] ?? -Infinity) : Infinity;
        return [{ kind: "rewind", takesBack: (earlier) => earlier >= from }];
      }
      default:
        return [];
    }
  }

  #call(call: Call): Content[] {
    this.#calls.set(call.callId, { call, isRecorded: false });
    // A goal that the model sets is not the user's words.
    if (call.tool === "create_goal") this.#goal = read(TEXT, call.input.objective)?.trim();
    if (call.tool !== "spawn_agent") return [];
    const { agent_type, task_name: name, fork_context, fork_turns } = read(SPAWN_INPUT, call.input);
    const spawn = {
      agentType: agent_type || DEFAULT_AGENT_TYPE,
      task: name === undefined ? taskOf(call) : standInTask(name, this.#latest),
      takesNoBrief: name === undefined ? fork_context : fork_turns !== "none",
      declinesContext: name !== undefined,
    };
    return [{ kind: "call", callId: call.callId, spawn }];
  }

  #result(callId: string, texts: readonly string[]): Content[] {
    const { call, isRecorded } = this.#calls.get(callId) ?? {};
    this.#calls.delete(callId);
    if (!call || isRecorded) return [];
    const reports = reportsInResult(call, texts.join(""));
    if (reports.length > 0) return reports.flatMap((report) => this.#report(report, "taskOutput"));
    const described = asMessages(describeResult(call, texts));
    if (call.tool !== "spawn_agent") return described;
    // Without a name Codex has refused the call, as it does when too many agents are at work.
    const { agent_id, task_name } = readJson(SPAWN_RESULT, texts.join(""));
    const name = agent_id ?? task_name;
    return [
      ...described,
      { kind: "result", callId, failed: !name, started: name ? { agentId: this.#idOf(name) } : undefined },
    ];
  }

  /** Keeps the first copy of a report, which v1 delivers up to three times. */
  #report({ from, text }: Sent, way: ArrivalWay): Content[] {
    const key = Bun.hash(`${from}\0${text}`);
    if (this.#reports.has(key)) return [];
    this.#reports.add(key);
    // Under v2 a parent's and a sibling's messages come in the same way as a child's.
    const ownPath = this.#header?.agentPath;
    const isOfChild = ownPath === undefined || !from.startsWith("/") || from.startsWith(`${ownPath}/`);
    // Under v2 an agent's name says more than its type.
    const label = from.startsWith("/") ? labelled("from", from.split("/").at(-1)) : undefined;
    return [
      { kind: "report", text, label, arrived: isOfChild ? { way, agentId: this.#idOf(from) } : undefined },
    ];
  }

  /** Returns an agent's id. A path that has none is made to differ from the same path in other conversations. */
  #idOf(name: string): string {
    if (!name.startsWith("/")) return name;
    return this.#agentIds.get(name) ?? `${this.#header?.sessionId ?? this.#path}${name}`;
  }
}

function asMessages(contents: readonly ChunkContent[]): Content[] {
  return contents.map((content) => ({ kind: "message", content }));
}

/** Two messages and a name stay below the length at which a task counts as bringing its own background. */
const MESSAGE_CHARS = 400;
const NO_CONTEXT = /(?:^|_)no_context(?:_|$)/;

/**
 * Words a task for a subagent of v2, whose real one is encrypted: its name, the latest request to its parent, and
 * what the parent last said since. It only guides the choice of passages, and no model sees it.
 */
export function standInTask(agentPath: string, chunks: readonly ChunkContent[]): string {
  const name = agentPath.slice(agentPath.lastIndexOf("/") + 1);
  if (NO_CONTEXT.test(name)) return "[no-context]";
  const requestAt = chunks.findLastIndex(({ role }) => role === "user" || role === "task");
  const said = chunks.slice(requestAt + 1).findLast(({ role }) => role === "assistant");
  // Without brackets, a marker that the conversation only talks about has no effect.
  const messages = [chunks[requestAt], said].map((chunk) =>
    opening(chunk?.text ?? "").replace(/[[\]<>]/g, " "),
  );
  // The last words have it ranked as a task that leans on its conversation, since nothing shows that it does not.
  return [`${name.replaceAll("_", " ")}, as discussed.`, ...messages].join("\n").trim();
}

/** Cuts at the end of a word, since a part of a secret would no longer be recognized and masked. */
function opening(text: string): string {
  if (text.length <= MESSAGE_CHARS) return text;
  return text.slice(0, MESSAGE_CHARS).replace(/[!-~]*$/, "");
}
