// What a person or a parent may want to look up about a conversation's delegations. It holds text, so it is kept
// apart from the ledger, in the conversation's private state, and is swept with that after a week.

import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readSmallFile } from "../system/files.ts";
import { asNumber, asString } from "../system/json.ts";
import type { Env } from "../system/process.ts";
import { fingerprint, safeName } from "../system/text.ts";
import { writeAtomic } from "../system/write-atomic.ts";
import { MarkerFiles } from "./marker-files.ts";
import { STATE_FOLDERS } from "./runs.ts";

const MAX_DESCRIPTION_CHARS = 120;
const MAX_BRIEF_BYTES = 64 * 1024 * 1024;

interface JournalCall {
  callId: string;
  callerId: string | undefined;
  /** An ISO 8601 time in UTC. */
  time: string;
  project: string;
  agentType: string;
  /** It is redacted, and empty if the host asks for none. */
  description: string;
}

interface JournalReport {
  path: string;
  tokens: number;
  agentType: string;
}

export class Journal {
  readonly #folder: string;
  readonly #files: MarkerFiles;

  constructor(dataDir: string, sessionId: string) {
    this.#folder = join(dataDir, STATE_FOLDERS.sessions, safeName(sessionId));
    this.#files = new MarkerFiles([{ folder: this.#folder, prefix: "" }]);
  }

  addCall(call: JournalCall): void {
    this.#files.claim(`${safeName(call.callId)}.call`, call);
  }

  call(callId: string): JournalCall | undefined {
    return this.#readCall(`${safeName(callId)}.call`);
  }

  calls(): JournalCall[] {
    return this.#files.names().flatMap((name) => (name.endsWith(".call") && this.#readCall(name)) || []);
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
    this.#files.claim(`${fingerprint(report.path)}.report`, { ...report, time: Date.now() });
  }

  /** Lists the reports that were saved in this conversation and are still on disk, newest first. */
  reports(): JournalReport[] {
    const reports = this.#files.names().flatMap((name) => {
      const record = name.endsWith(".report") ? this.#files.read(name) : undefined;
      const [path, tokens, time = 0] = [
        asString(record?.path),
        asNumber(record?.tokens),
        asNumber(record?.time),
      ];
      return path !== undefined && tokens !== undefined && existsSync(path)
        ? { path, tokens, time, agentType: asString(record?.agentType) ?? "" }
        : [];
    });
    return reports.sort((a, b) => b.time - a.time);
  }

  #readCall(name: string): JournalCall | undefined {
    const record = this.#files.read(name) ?? {};
    const text = (field: keyof JournalCall): string => asString(record[field]) ?? "";
    if (Number.isNaN(Date.parse(text("time")))) return undefined;
    const [callId, time, project] = [text("callId"), text("time"), text("project")];
    const callerId = asString(record.callerId);
    return {
      callId,
      callerId,
      time,
      project,
      agentType: text("agentType"),
      description: text("description"),
    };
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

/** Lists the conversations that have state, by the name under which `Journal` finds them. */
export function journalledSessions(dataDir: string): string[] {
  return listFolder(join(dataDir, STATE_FOLDERS.sessions));
}
