import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { AgentSettings } from "../config/settings.ts";
import { digestOf } from "../report/digest/digest.ts";
import type { Flags } from "./command.ts";
import { print } from "./terminal.ts";

/** Prints the digest that a report in a file would get. */
export function previewReport(file: string, flags: Flags, settings: AgentSettings): number {
  const path = resolve(file);
  const budget = flags.count("budget") ?? settings.passTokens;
  print(digestOf({ report: readFileSync(path, "utf8"), task: flags.text("task") ?? "", path, budget }));
  return 0;
}
