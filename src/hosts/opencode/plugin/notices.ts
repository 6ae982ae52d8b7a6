// OpenCode 2 stores a report from the background as it came, and no hook can change that record. So the plugin keeps
// what the model gets in its place in the host's store for plugins, where the reader finds it too.

import { createHash } from "node:crypto";

export const PLUGIN_ID = "subrief";

/** Returns the key for what replaces a notice. It depends on the text alone, since a fork gives messages new ids. */
export function noticeKey(notice: string): string {
  return createHash("sha256").update(notice).digest("hex");
}
