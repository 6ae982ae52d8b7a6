// Finds permission rules that keep an agent from opening the files that subrief points it to.

import { dirname, join, parse, relative, sep } from "node:path";
import { loadConfig } from "../../../config/load-config.ts";
import { resolveReportDir } from "../../../config/workspace.ts";
import { REPORT_FILE } from "../../../report/store.ts";
import { type Machine, type Problem, warning } from "../../../setup/registrar.ts";
import { foldersUpFrom, isInside } from "../../../system/files.ts";
import { OBJECT, read, TEXTS } from "../../../system/shape.ts";
import { openTranscript } from "../transcript/read.ts";
import { ownerOf } from "../workspace.ts";
import type { MergedSettings } from "./settings.ts";
import { transcriptFolder } from "./settings.ts";

/** The folders from which a rule's pattern can start. */
interface Bases {
  home: string;
  /** For a pattern that begins with one slash. */
  settings: string;
  start: string;
}

export function checkDenyRules({ loaded, env, start, plugin }: MergedSettings, machine: Machine): Problem[] {
  const { workspace } = machine;
  const { settings } = loadConfig(env, workspace, { plugin: plugin !== undefined });
  const reportDir = resolveReportDir(settings.reportDir, {
    ...workspace,
    projectRoot: start,
    routeToStart: "",
  });
  const transcript = join(transcriptFolder(start, machine), "session.jsonl");
  const needs = [
    {
      isOn: settings.briefs,
      samples: [join(ownerOf(transcript).folder, "agent.md"), openTranscript(transcript).archivePath],
      loss: `the briefs' folder under ${workspace.conversationsDir}, so a subagent cannot open its brief's file or the archive`,
      remedy: "Narrow that rule to the files that it should guard.",
    },
    {
      isOn: settings.reports,
      samples: [join(reportDir, "run", REPORT_FILE)],
      loss: `${reportDir}, so a parent cannot read a saved report`,
      remedy: "Narrow that rule, or set reportDir to another folder.",
    },
  ].filter(({ isOn }) => isOn && settings.enabled);

  return loaded.flatMap(({ path, content }) => {
    const isGlobal = dirname(path) === workspace.globalDir;
    const bases = {
      home: workspace.home,
      start,
      settings: isGlobal ? dirname(path) : dirname(dirname(path)),
    };
    const rules = read(TEXTS, read(OBJECT, content.permissions)?.deny);
    return needs.flatMap(({ samples, loss, remedy }) => {
      const rule = rules.find((candidate) => samples.some((file) => deniesReading(candidate, file, bases)));
      return rule ? warning("settings", `The deny rule ${rule} in ${path} covers ${loss}.`, remedy) : [];
    });
  });
}

/** Whether a rule forbids reading `file`. Its pattern is read as a line of a `.gitignore` is. */
function deniesReading(rule: string, file: string, bases: Bases): boolean {
  if (/^Read(?:\(\*?\))?$/.test(rule)) return true;
  const [, anchor, pattern] = /^Read\((\/\/|~\/|\/|\.\/|)([^!].*?)\/?\)$/.exec(rule) ?? [];
  if (pattern === undefined) return false;
  const anchored = new Map([
    ["//", parse(file).root],
    ["~/", bases.home],
    ["/", bases.settings],
  ]).get(anchor ?? "");
  const base = anchored ?? bases.start;
  // A bare name matches at any depth. Braces mean nothing to the host.
  const depth = anchored === undefined && !pattern.includes("/") ? "**/" : "";
  const glob = new Bun.Glob(`${depth}${pattern.replace(/[{}]/g, "\\$&")}`);
  // From the root of a Windows disk, a rule begins with the disk's letter.
  const disk =
    anchor === "//"
      ? base.toLowerCase().replace(/^(?:(\w):)?.*/, (_, letter?: string) => (letter ? `${letter}/` : ""))
      : "";
  return foldersUpFrom(file)
    .filter((path) => path !== base && isInside(base, path))
    .some((path) => glob.match(`${disk}${relative(base, path).replaceAll(sep, "/")}`));
}
