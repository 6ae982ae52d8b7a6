import { join } from "node:path";
import type { CodexSandbox } from "./client.ts";

/** Returns what `status` says of Codex in `cwd`. */
export async function statusOf(sandbox: CodexSandbox, cwd = sandbox.project) {
  return JSON.parse((await sandbox.run(["status", "--json", "--host", "codex"], { cwd })).stdout);
}

/** Writes the user's config, which trusts the project, and the project's and the machine's where they are given. */
export function writeConfigs(
  sandbox: CodexSandbox,
  { user = "", project = "", ...managed }: Record<string, string>,
) {
  const trust = `[projects."${sandbox.project}"]\ntrust_level = "trusted"\n`;
  sandbox.write(join(sandbox.config, "config.toml"), `${user}\n${trust}`);
  if (project) sandbox.write(".codex/config.toml", project);
  for (const [name, text] of Object.entries(managed))
    sandbox.write(join(sandbox.env.SUBRIEF_MANAGED_SETTINGS_DIR, name), text);
}

/** Commits the project, and returns a linked worktree of it. */
export async function addWorktree(sandbox: CodexSandbox) {
  const commit = "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a";
  await sandbox.spawn(["sh", "-c", `git init -q && git add -A && ${commit} && git worktree add ../side`]);
  return join(sandbox.home, "side");
}
