// What Codex keeps from a subagent, and how much of a file it shows one at once.

import { join } from "node:path";
import type { Limits } from "../../conversation/transcripts.ts";
import { foldersUpFrom, readSmallFile } from "../../system/files.ts";
import { list, read, shape, TEXT } from "../../system/shape.ts";
import { readHeader, recordsOfRollout } from "./rollout/files.ts";
import { FOLDERS } from "./workspace.ts";

const ENTRY = shape({
  access: TEXT,
  path: shape({ path: TEXT, pattern: TEXT, value: shape({ subpath: TEXT }) }),
});
const PROFILE = shape({ type: TEXT, file_system: shape({ entries: list(ENTRY) }) });
const SETTINGS = shape({
  permission_profile: PROFILE,
  thread_settings: shape({ permission_profile: PROFILE, model_provider_id: TEXT }),
});

/** Finds the limits on a subagent. Without its own rollout, those are the ones that it would inherit from its parent. */
export function limitsOn(parentRollout: string | undefined, ownRollout?: string): Limits {
  const [parent, own] = [parentRollout, ownRollout].map((path) => (path ? settingsOf(path) : undefined));
  return {
    deniedPaths: own?.deniedPaths ?? parent?.deniedPaths ?? [],
    isOtherProvider: Boolean(own?.provider && parent?.provider && own.provider !== parent.provider),
  };
}

/** Reads the latest settings that a rollout records. They are the outcome of every config, profile and flag. */
function settingsOf(rollout: string): { provider: string | undefined; deniedPaths: string[] | undefined } {
  let provider = readHeader(rollout)?.provider;
  let deniedPaths: string[] | undefined;
  for (const { payload } of recordsOfRollout(rollout, '"permission_profile"')) {
    const { permission_profile: ofTurn, thread_settings: thread } = read(SETTINGS, payload);
    provider = thread.model_provider_id ?? provider;
    const profile = [ofTurn, thread.permission_profile].find(({ type }) => type);
    const denied = profile?.file_system.entries.filter(
      ({ access }) => access === "deny" || access === "none",
    );
    deniedPaths =
      denied?.flatMap(({ path }) => path.path ?? path.pattern ?? path.value.subpath ?? []) ?? deniedPaths;
  }
  return { provider, deniedPaths };
}

/** The models of Codex's own catalogue. Any other, such as a local one, has its results cut much sooner. */
const KNOWN_MODEL = /^gpt-(?:5\.[5-9]|[6-9]|daybreak)/;
const RESULT_BYTES = { known: 40_000, other: 10_000, least: 1000 };
const BYTES_PER_TOKEN = 4;
/** A script that prints a result as JSON makes source code a third longer, and the first part names the others. */
const USABLE_SHARE = 0.7;

/** Returns the size of a brief's parts for a model. The lowest limit in any config counts, whichever profile sets it. */
export function partBytesFor(
  model: string,
  { codexHome, cwd }: { codexHome: string; cwd: string | undefined },
): number {
  const folders = [
    codexHome,
    ...(cwd ? foldersUpFrom(cwd) : []).map((above) => join(above, FOLDERS.projectFolder)),
  ];
  const configs = folders.map((folder) => readSmallFile(join(folder, "config.toml"))).join("\n");
  const limits = Array.from(
    configs.matchAll(/^[ \t]*tool_output_token_limit[ \t]*=[ \t]*([\d_]+)/gm),
    ([, tokens = ""]) => Number(tokens.replaceAll("_", "")) * BYTES_PER_TOKEN,
  );
  const bytes = Math.min(KNOWN_MODEL.test(model) ? RESULT_BYTES.known : RESULT_BYTES.other, ...limits);
  return Math.floor(Math.max(bytes, RESULT_BYTES.least) * USABLE_SHARE);
}
