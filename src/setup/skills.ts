import { join } from "node:path";
import { readBytes } from "../system/files.ts";
import type { Step } from "./plan.ts";
import type { FileChange, SkillFile } from "./registrar.ts";

/** Ends every skill file that subrief writes. A file without it is the user's, and is never touched. */
export const SKILL_MARK = "<!-- Managed by subrief. Delete this line to keep your own edits. -->";

interface SkillState {
  path: string;
  present: Buffer | undefined;
  wanted: Buffer;
  /** `foreign`: the user wrote it, or took it over. */
  state: "current" | "outdated" | "missing" | "foreign";
}

/** Compares each of a host's skills with what is in `folder`. */
export function skillStates(skills: readonly SkillFile[], folder: string): SkillState[] {
  return skills.map(({ path: name, content }) => {
    const path = join(folder, name);
    const wanted = Buffer.from(content);
    try {
      const present = readBytes(path);
      return { path, present, wanted, state: compare(present?.toString(), content) };
    } catch {
      return { path, present: undefined, wanted, state: "foreign" };
    }
  });
}

function compare(present: string | undefined, wanted: string): SkillState["state"] {
  if (present === undefined) return "missing";
  if (!present.includes(SKILL_MARK)) return "foreign";
  // Git may have checked it out with other line ends.
  return present.replaceAll("\r\n", "\n") === wanted ? "current" : "outdated";
}

/** Plans to write or delete the skills, and leaves alone any that the user has taken over. */
export function skillsStep(skills: readonly SkillFile[], folder: string, goal: "present" | "gone"): Step {
  const step: Step = { changes: [], notes: [] };
  for (const { path, present, wanted, state } of skillStates(skills, folder)) {
    const change: FileChange = { path, kind: "skill", before: present, after: wanted, details: [] };
    if (state === "foreign") step.notes.push(`${path} is not subrief's, and stays as it is.`);
    else if (goal === "gone") step.changes.push({ ...change, after: undefined });
    else if (state !== "current") step.changes.push(change);
  }
  return step;
}
