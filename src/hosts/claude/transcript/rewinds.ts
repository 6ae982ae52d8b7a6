// A rewind leaves the turns that the user took back in the file, and the next prompt links to a record before them.
// Newer versions of the host write a mark after that prompt, which is always believed.
// The host also links far back by mistake: after an API error, for a local command, or from a second terminal.
// So without a mark only one shape counts: a typed prompt that takes the very place of an earlier typed prompt.

import type { JsonObject } from "../../../system/json.ts";
import { OBJECT, read, TEXT } from "../../../system/shape.ts";

/**
 * What a record is to a rewind. A `prompt` was typed for the model, and an `answer` is the model's.
 * The host may put an `attachment` before a prompt. No rewind links to a `stray`.
 */
type Kind = "prompt" | "answer" | "attachment" | "stray" | "other";

/** The parent of a record that begins the conversation. */
const ROOT = -1;
const MOST_STEPS = 200;

/** The records of a transcript by their parent links, which show the turns that the user took back. */
export class RecordTree {
  readonly #indexOf = new Map<string, number>();
  /** The index of each record's parent, which is always an earlier record. */
  readonly #parents: number[] = [];
  readonly #kinds: Kind[] = [];
  /** For each record, the nearest message at or above it. */
  readonly #messages: number[] = [];
  /** For a message, the newest prompt that came next after it. */
  readonly #promptAfter = new Map<number, number>();
  /** For a prompt that was taken back, the prompt that took its place. */
  readonly #replacedBy = new Map<number, number>();
  /** The prompts that got no answer and were sent again. */
  readonly #resent = new Set<number>();
  /** The runs of records that marked rewinds took back, each from its first index up to the one after its last. */
  readonly #takenBack: [number, number][] = [];
  #lastPrompt = { index: ROOT, text: "", isAnswered: true, messageBefore: ROOT };
  #lastMessage = ROOT;
  #lastCompaction = ROOT;
  #isAfterError = false;
  #session: string | undefined;
  /** Most records link to the one before them, which then needs no look-up. */
  #previousUuid: string | undefined;

  has(uuid: unknown): boolean {
    return typeof uuid === "string" && this.#indexOf.has(uuid);
  }

  /** Adds a record and returns its index. `prompt` is its text, if the user typed it for the model. */
  add(record: JsonObject, prompt: string | undefined): number {
    const index = this.#parents.length;
    if (isRewindMark(record)) {
      this.#takeBack();
      return index - 1;
    }
    const parent = this.#parentOf(record);
    const { type } = record;
    const kind = prompt === undefined ? kindOf(record) : "prompt";
    const isMessage = type === "user" || type === "assistant";
    this.#parents.push(parent);
    this.#kinds.push(kind);
    this.#messages.push(isMessage ? index : (this.#messages[parent] ?? ROOT));
    this.#previousUuid = read(TEXT, record.uuid);
    if (this.#previousUuid !== undefined) this.#indexOf.set(this.#previousUuid, index);
    this.#session = read(TEXT, record.sessionId) ?? this.#session;

    if (prompt !== undefined) this.#addPrompt(index, prompt);
    else if (kind === "answer") [this.#lastPrompt.isAnswered, this.#isAfterError] = [true, false];
    else if (type === "user" ? record.isCompactSummary : record.subtype === "compact_boundary")
      this.#lastCompaction = index;
    else if (type !== "user" && isApiError(record)) this.#isAfterError = true;
    if (isMessage) this.#lastMessage = index;
    return index;
  }

  /** Returns a test of whether a record is no longer part of the conversation. */
  findAbandoned(): (index: number) => boolean {
    const abandonedUntil = new Int32Array(this.#parents.length);
    if (this.#replacedBy.size > 0) {
      const newestTurn = this.#newestTurnBelow();
      this.#parents.forEach((parent, index) => {
        const rewoundAt = this.#replacedBy.get(index) ?? 0;
        // A branch that went on afterwards was not given up.
        const own = (newestTurn[index] ?? 0) < rewoundAt ? rewoundAt : 0;
        abandonedUntil[index] = Math.max(own, abandonedUntil[parent] ?? 0);
      });
    }
    for (const [from, until] of this.#takenBack) abandonedUntil.fill(until, from, until);
    return (index) => index < (abandonedUntil[index] ?? 0) || this.#resent.has(index);
  }

  /** Takes back what lies between the newest prompt and the message that it follows, since a mark says so. */
  #takeBack(): void {
    const { index, isAnswered, messageBefore } = this.#lastPrompt;
    if (isAnswered || index < this.#lastCompaction) return;
    const parent = this.#parents[index] ?? ROOT;
    // After a rewind to the first prompt, the host may link the new one to the end of what was taken back.
    const isToStart = (this.#messages[parent] ?? ROOT) === messageBefore;
    const kept = isToStart ? this.#lastCompaction : this.#firstAbove(index, (above) => above < messageBefore);
    if (kept !== undefined) this.#takenBack.push([kept + 1, index]);
  }

  /** Where a link is broken or missing, the record before it in the file stands in. */
  #parentOf(record: JsonObject): number {
    const { parentUuid } = record;
    const previous = this.#parents.length - 1;
    if (parentUuid === this.#previousUuid) return previous;
    if (typeof parentUuid === "string") return this.#indexOf.get(parentUuid) ?? previous;
    const { sessionId, subtype, isCompactSummary } = record;
    const isInSession = sessionId !== undefined && sessionId === this.#session;
    const isCompaction = subtype === "compact_boundary" || isCompactSummary === true;
    return parentUuid === null && isInSession && !isCompaction ? ROOT : previous;
  }

  #addPrompt(index: number, text: string): void {
    const parent = this.#parents[index] ?? ROOT;
    const message = this.#messages[parent] ?? ROOT;
    const earlier = this.#promptAfter.get(message);
    const last = this.#lastPrompt;
    if (!last.isAnswered && parent < last.index && text === last.text) this.#resent.add(last.index);
    else if (earlier !== undefined && this.#isRewind(earlier, index)) this.#replacedBy.set(earlier, index);
    this.#promptAfter.set(message, index);
    this.#lastPrompt = { index, text, isAnswered: false, messageBefore: this.#lastMessage };
    this.#isAfterError = false;
  }

  /** Whether the user took back the prompt `earlier`, given that `prompt` follows the same message. */
  #isRewind(earlier: number, prompt: number): boolean {
    if (this.#isAfterError || earlier < this.#lastCompaction) return false;
    // Not every failed request leaves an error in the file, so a prompt that nothing answered counts as one.
    if (!this.#lastPrompt.isAnswered && earlier < this.#lastPrompt.index) return false;
    const fork = this.#firstAbove(prompt, (index) => index <= earlier || this.#kinds[index] !== "attachment");
    if (fork === undefined) return false;
    const above = this.#firstAbove(earlier, (index) => index <= fork);
    if (above !== fork || this.#kinds[fork] === "stray") return false;
    // A host that has lost its place also begins again at the root, so that is believed of one turn only.
    return fork !== ROOT || earlier === this.#lastPrompt.index;
  }

  /** Returns the nearest ancestor that passes `test`, unless it is further up than bookkeeping can explain. */
  #firstAbove(start: number, test: (index: number) => boolean): number | undefined {
    for (let index = start, steps = 0; steps < MOST_STEPS; steps++) {
      index = this.#parents[index] ?? ROOT;
      if (test(index)) return index;
    }
    return undefined;
  }

  /** Returns, for each record, the index of the newest prompt or answer that descends from it. */
  #newestTurnBelow(): Int32Array {
    const newest = new Int32Array(this.#parents.length);
    for (let index = newest.length - 1; index >= 0; index--) {
      const [parent, kind] = [this.#parents[index] ?? ROOT, this.#kinds[index]];
      const own = newest[index] || (kind === "prompt" || kind === "answer" ? index : 0);
      if (own > (newest[parent] ?? Infinity)) newest[parent] = own;
    }
    return newest;
  }
}

/** Whether a record is the mark that the host writes after the first prompt that follows a rewind. It names no leaf. */
export function isRewindMark({ type, explicit, leafUuid }: JsonObject): boolean {
  return type === "last-prompt" && explicit === true && /^[0-]+$/.test(read(TEXT, leafUuid) ?? "");
}

function kindOf(record: JsonObject): Kind {
  // Version 1.0.5x hangs local commands off a notice of its own, and a retry can link to any progress record.
  const { type } = record;
  if (type === "assistant") return isFromHost(record) ? "other" : "answer";
  if (type === "progress" || record.isMeta === true) return "stray";
  return type === "attachment" ? "attachment" : "other";
}

function isFromHost({ message, isApiErrorMessage }: JsonObject): boolean {
  return isApiErrorMessage === true || read(OBJECT, message)?.model === "<synthetic>";
}

function isApiError({ isApiErrorMessage, subtype }: JsonObject): boolean {
  return isApiErrorMessage === true || subtype === "api_error";
}
