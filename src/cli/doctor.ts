import { examine } from "../setup/doctor.ts";
import type { Finding } from "../setup/registrar.ts";
import { type Command, findMachine, JSON_OPTION } from "./command.ts";
import { paint, print, printable, printJson } from "./terminal.ts";

export const DOCTOR: Command = {
  usage: "doctor",
  summary: "Try the hooks and look for faults; exit 1 on one",
  options: [
    { flag: "--online", help: "Also put one test question to the Jev ranker, if that is on" },
    JSON_OPTION,
  ],
  examples: ["subrief doctor", "subrief doctor --online"],
  async run(_args, flags, host) {
    const findings = await examine(await findMachine(host), { online: flags.has("online") });
    const [faults, warnings] = ["fault", "warning"].map(
      (level) => findings.filter((found) => found.level === level).length,
    );
    if (flags.has("json")) printJson({ formatVersion: 1, ok: faults === 0, findings });
    else {
      printFindings(findings);
      print("", `Faults: ${faults}. Warnings: ${warnings}.`);
    }
    return faults === 0 ? 0 : 1;
  },
};

const COLOURS = { ok: "green", warning: "yellow", fault: "red" } as const;

export function printFindings(findings: readonly Finding[]): void {
  for (const finding of findings) {
    print(`${paint(COLOURS[finding.level], finding.level.padEnd(7))}  ${printable(finding.message)}`);
    if (finding.level !== "ok") print(`         → ${printable(finding.remedy)}`);
  }
}
