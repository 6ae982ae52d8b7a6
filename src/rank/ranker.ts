import type { Settings } from "../config/settings.ts";
import type { Workspace } from "../config/workspace.ts";
import type { Chunk } from "../conversation/chunk.ts";
import type { Passage } from "../conversation/passages.ts";
import type { Env } from "../system/process.ts";

export interface RankerSetup {
  settings: Settings;
  env: Env;
  workspace: Workspace;
}

/** All text here is redacted and well-formed Unicode. */
export interface RankRequest {
  task: string;
  /** In transcript order. The user's messages are those that pass `isRequest`. */
  chunks: readonly Chunk[];
  passages: readonly Passage[];
}

export interface Ranking {
  /** One for each passage, from 0 to 1. The packer takes the highest first, and never a 0. */
  scores: Float64Array;
  /** The most tokens worth sending, when the ranker finds that the task needs little of the conversation. */
  ceiling?: number;
  /** The task needs little of the conversation, and no passage has much in common with it either. */
  isUnrelated?: boolean;
  /** The number of the task's keywords that the conversation has, each counted by its weight. */
  evidence?: number;
}

/** Scores passages for a task. If a remote ranker throws, the local ranking goes out. */
export type Ranker = (request: RankRequest) => Ranking | Promise<Ranking>;
