import { CHARS_PER_TOKEN, countTokens } from "../../system/text.ts";
import { extractOf } from "../extract.ts";
import { digestHeading } from "../wording.ts";

export interface DigestRequest {
  report: string;
  /** The task that the report answers. It is empty if that is not known. */
  task: string;
  /** Where the whole report is saved. */
  path: string;
  /** The most tokens that the digest may take, its first line included. */
  budget: number;
}

/** Returns a report's most useful lines, under a first line that says where the rest are. */
export function digestOf({ report, path, budget }: DigestRequest): string {
  const heading = digestHeading(countTokens(report), path);
  return `${heading}\n${extractOf(report, Math.max(240, budget * CHARS_PER_TOKEN - heading.length - 1))}`;
}
