// A conversation's calls, briefs and saved reports. It holds text, so it is kept apart from the ledger, in the
// conversation's private state, and is swept with that after a week.

import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { listFolder, readSmallFile, writeAtomic } from "../system/files.ts";
import { parseObject } from "../system/json.ts";
import type { Env } from "../system/process.ts";
import { FLAG, list, read } from "../system/shape.ts";
import { safeName } from "../system/text.ts";
import type { Session } from "./events.ts";
import { Log, STATE_FOLDERS } from "./log.ts";

const MAX_DESCRIPTION_CHARS = 120;
const MAX_BRIEF_BYTES = 64 * 1024 * 1024;

const CALL = v.object({
  callId: v.string(),
  callerId: v.optional(v.string()),
  time: v.pipe(v.string(), v.isoTimestamp()),
  project: v.string(),
  agentType: v.string(),
  /** It is redacted, and empty if the host asks for none. */
  description: v.string(),
  /** The parent has no way to open a saved report. */
  needsWhole: FLAG,
});

const REPORT = v.object({
  path: v.string(),
  tokens: v.number(),
  /** Milliseconds since 1970. */
  time: v.number(),
  agentType: v.string(),
  parentId: v.optional(v.string()),
});

const BRIEF_FOLDER = v.object({ path: v.string() });

type Call = v.InferOutput<typeof CALL>;
type JournalReport = v.InferOutput<typeof REPORT>;

export class Journal {
  readonly log: Log;
  readonly #folder: string;

  constructor(dataDir: string, { id, folder }: Pick<Session, "id"> & Partial<Session>) {
    this.#folder = join(dataDir, STATE_FOLDERS.sessions, safeName(id));
    this.log = new Log(folder ? [this.#folder, join(folder, "state")] : [this.#folder]);
  }

  addCall(call: Call): void {
    if (this.call(call.callId) === undefined) this.log.add("call", call);
  }

  call(id: string | undefined): Call | undefined {
    return this.calls().find(({ callId }) => callId === id);
  }

  calls(): Call[] {
    const calls = this.#all("call", CALL).toReversed();
    return [...new Map(calls.map((call) => [call.callId, call])).values()].reverse();
  }

  /** Keeps a copy of a call's brief. A failure is passed over, since the brief itself matters more. */
  addBrief(callId: string, text: string): void {
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeAtomic(this.#briefPath(callId), text);
    } catch {
      // `show --brief` will say that it was not kept.
    }
  }

  brief(callId: string): string | undefined {
    return readSmallFile(this.#briefPath(callId), MAX_BRIEF_BYTES);
  }

  addReport(report: JournalReport): void {
    this.log.add("report", report);
  }

  /** Lists the reports that were saved in this conversation and are still on disk, newest first. */
  reports(): JournalReport[] {
    const reports = this.#all("report", REPORT).filter(({ path }) => existsSync(path));
    return reports.sort((a, b) => b.time - a.time);
  }

  /** Records where this conversation's briefs are, so that they are swept with its state. */
  rememberBriefFolder(path: string): void {
    if (!this.briefFolders().includes(path)) this.log.add("brief-folder", { path });
  }

  briefFolders(): string[] {
    return this.#all("brief-folder", BRIEF_FOLDER).map(({ path }) => path);
  }

  /** Lists the records of a kind. Journals of versions 1 and 2 hold each in a file whose name ends in its kind. */
  #all<Fields>(kind: string, schema: v.GenericSchema<unknown, Fields>): Fields[] {
    const files = listFolder(this.#folder).filter((name) => name.split(".").at(-1) === kind);
    const stored = files.map((name) => parseObject(readSmallFile(join(this.#folder, name)) ?? ""));
    return [...read(list(schema), stored), ...this.log.all(kind, schema)];
  }

  #briefPath(callId: string): string {
    return join(this.#folder, `${safeName(callId)}.brief`);
  }
}

/** Makes a call's description fit to store: redacted, and short. */
export function cleanDescription(description: string | undefined, env: Env): string {
  if (!description) return "";
  // The rules are loaded only when needed, in a form that the compiler can follow when it trims the runtime.
  const { createRedactor } = require("../redact/redactor.ts") as typeof import("../redact/redactor.ts");
  return createRedactor(env)(description).slice(0, MAX_DESCRIPTION_CHARS).toWellFormed();
}

/** Lists the conversations that have state, by the id under which `Journal` finds them. */
export function listConversations(dataDir: string): string[] {
  return listFolder(join(dataDir, STATE_FOLDERS.sessions));
}
