// A line of the file in which Copilot records a conversation and all of its subagents.

import * as v from "valibot";
import {
  ANY,
  type Checked,
  FLAG,
  list,
  maybe,
  NAME,
  NUMBER,
  PATH,
  shape,
  TEXT,
} from "../../../system/shape.ts";

/** Each type of record has only a few of these fields. */
const DATA = shape({
  // Of a conversation's start, or a change in it.
  copilotVersion: TEXT,
  context: shape({ cwd: PATH }),
  cwd: PATH,
  providerId: TEXT,
  summaryContent: TEXT,
  usage: shape({
    model: TEXT,
    inputTokens: NUMBER,
    cacheReadTokens: NUMBER,
    maxPromptTokens: NUMBER,
    toolTokenCount: NUMBER,
  }),

  // Of a message. A prompt's `content` is as it was written, and `transformedContent` as hooks left it.
  content: TEXT,
  transformedContent: TEXT,
  /** `agent-<id>` for another agent's words. Any other value but `user` marks words of the host's own. */
  source: TEXT,
  isAutopilotContinuation: FLAG,
  toolRequests: list(shape({ toolCallId: NAME, name: TEXT, arguments: ANY })),

  // Of a tool's call or result.
  toolCallId: NAME,
  toolName: TEXT,
  arguments: ANY,
  success: FLAG,
  result: shape({ content: TEXT }),
  error: shape({ message: TEXT }),
  shellExecution: shape({ exitCode: NUMBER }),

  // Of a subagent.
  agentName: NAME,
  agentDescription: TEXT,
  parentId: NAME,
  model: TEXT,
  tools: maybe(v.array(v.string())),
});

/** The root conversation's records have no `agentId`. */
export const RECORD = shape({ type: TEXT, id: TEXT, timestamp: TEXT, agentId: NAME, data: DATA });

export type Data = Checked<typeof DATA>;
export type TranscriptRecord = Checked<typeof RECORD>;
