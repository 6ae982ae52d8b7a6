// The lines of the ledger. They hold sizes, ids and paths only: never transcript or report text.

import * as v from "valibot";
import { maybe, NUMBER, TEXT } from "../system/shape.ts";

/** The format of a ledger line. */
export const LEDGER_VERSION = 1;

const COUNT = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

const SOURCE = {
  v: v.literal(LEDGER_VERSION),
  /** An ISO 8601 time in UTC. */
  ts: v.pipe(
    v.string(),
    v.check((ts) => !Number.isNaN(Date.parse(ts))),
  ),
  session: v.string(),
  /** The project's root folder. */
  project: v.string(),
  /** The value of `--host`. The default host's lines have none. */
  host: TEXT,
  /** The subagent and the call that the event was about, and the subagent that delegated, as far as they were known. */
  agentId: TEXT,
  toolUseId: TEXT,
  parentId: TEXT,
};

/** A brief that was built for a delegation. `tokens` is all that it adds to the subagent's context. */
const BRIEF = {
  kind: v.literal("brief"),
  agentType: v.string(),
  tokens: COUNT,
  /** Why the local ranker stood in for the configured one. */
  fallback: TEXT,
};

/** What a brief's line holds for people, and no command reads. */
interface BriefDetails {
  route: "prompt" | "file";
  budget: number;
  chunks: number;
  keptChunks: number;
  milliseconds: number;
  ranker: "local" | "jev";
  remote: RemoteUsage;
}

export interface RemoteUsage {
  calls: number;
  windows: number;
  blockedChunks: number;
  inputTokens: number;
}

/** Whether a brief was found in its subagent's transcript when that stopped. */
const DELIVERY = { kind: v.literal("delivery"), agentType: v.string(), arrived: v.boolean() };

/**
 * A report that was measured.
 * - `passed`: it fitted.
 * - `summarised`, `digested`: saved at `path`, and replaced by `deliveredTokens` with no further turn.
 * - `marked-whole`: long, and its author said that all of it is wanted.
 * - `sent-back`: saved at `path` and sent back.
 * - `second`: the answer that followed.
 * - `let-through`: long, and delivered whole for `reason`.
 */
const REPORT = {
  kind: v.literal("report"),
  agentType: v.string(),
  route: TEXT,
  fate: v.picklist([
    "passed",
    "summarised",
    "digested",
    "marked-whole",
    "sent-back",
    "second",
    "let-through",
  ]),
  tokens: COUNT,
  passTokens: COUNT,
  path: TEXT,
  reason: TEXT,
  deliveredTokens: NUMBER,
};

/** What reached the parent of a report that was saved. */
const ARRIVAL = {
  kind: v.literal("arrival"),
  agentType: v.string(),
  firstTokens: COUNT,
  /** The report's text as the parent got it; 0 if none came. */
  deliveredTokens: COUNT,
  passTokens: COUNT,
  /** subrief put a digest in the report's place. */
  replaced: v.boolean(),
  /** Where the replaced text is saved. */
  path: TEXT,
};

/** Words of subrief's own that entered a model's context. */
const NOTE = {
  kind: v.literal("note"),
  agentType: v.string(),
  about: maybe(v.picklist(["contract", "send-back", "brief", "report"])),
  to: maybe(v.picklist(["parent", "subagent"])),
  tokens: COUNT,
};

/** A model opened a saved report. `agentType` is that of its author. */
const READ_BACK = {
  kind: v.literal("read-back"),
  agentType: v.string(),
  path: TEXT,
  tokens: COUNT,
  reader: maybe(v.picklist(["parent", "other"])),
};

/** A failure that a hook swallowed, or a config value that it passed over. */
const ERROR = { kind: v.literal("error"), event: v.string(), during: v.string(), message: v.string() };

const LINE = v.variant("kind", [
  v.object({ ...SOURCE, ...BRIEF }),
  v.object({ ...SOURCE, ...DELIVERY }),
  v.object({ ...SOURCE, ...REPORT }),
  v.object({ ...SOURCE, ...ARRIVAL }),
  v.object({ ...SOURCE, ...NOTE }),
  v.object({ ...SOURCE, ...READ_BACK }),
  v.object({ ...SOURCE, ...ERROR }),
]);

export type LedgerLine = v.InferOutput<typeof LINE>;
export type LineOf<Kind extends LedgerLine["kind"]> = Extract<LedgerLine, { kind: Kind }>;

/** Makes the fields optional that may be undefined. */
type Sparse<Fields> = Partial<Fields> & {
  [Key in keyof Fields as undefined extends Fields[Key] ? never : Key]: Fields[Key];
};

export type EntrySource = Sparse<Pick<LedgerLine, "session" | "project" | "host">>;
export type Concerns = Partial<Pick<LedgerLine, "agentId" | "toolUseId" | "parentId">>;
/** What a hook says of an event. The rest of its line is added as it is written. */
export type EntryOf<Kind extends LedgerLine["kind"]> = Sparse<
  Omit<LineOf<Kind>, "v" | "ts" | keyof EntrySource>
>;
export type Entry = { [Kind in LedgerLine["kind"]]: EntryOf<Kind> }[LedgerLine["kind"]] &
  Partial<Omit<BriefDetails, "route">> & { route?: string | undefined };

/** Returns a record as a ledger line, or undefined if it is of an unknown kind or version, or lacks what readers rely on. */
export function asLedgerLine(record: unknown): LedgerLine | undefined {
  const checked = v.safeParse(LINE, record);
  return checked.success ? checked.output : undefined;
}

/** Whether a saved report was read by the parent that it was kept from. A line that does not say shows only if the root read it. */
export function isReadByParent({ reader, parentId }: LineOf<"read-back">): boolean {
  return reader === undefined ? parentId === undefined : reader === "parent";
}
