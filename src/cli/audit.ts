import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type AuditOptions, auditOf } from "../audit/audit.ts";
import type { Workspace } from "../config/workspace.ts";
import type { TranscriptFile } from "../conversation/transcripts.ts";
import { HOSTS } from "../hosts/list.ts";
import { commandFor } from "../setup/registrar.ts";
import { inspect, isRegistered } from "../setup/registration.ts";
import { configInForce } from "../setup/status.ts";
import { type AuditResult, auditScreen } from "./audit-screen.ts";
import { type Command, cutoff, findMachine, hostFlagOf, JSON_OPTION } from "./command.ts";
import { isPresent } from "./status.ts";
import { oneLine, Progress, print, printJson } from "./terminal.ts";

export const AUDIT: Command = {
  usage: "audit [...paths]",
  summary: "Show what subrief would have saved and added in your transcripts",
  options: [
    { flag: "--all", help: "Read every project, not only this one" },
    { flag: "--since <age>", help: "Leave out what is older: 12h, 7d, 2w or 2026-03-09" },
    { flag: "--sample <n>", help: "Replay up to this many calls, however long it takes" },
    { flag: "--details", help: "Add a histogram, the days and the presets" },
    JSON_OPTION,
  ],
  examples: ["subrief audit", "subrief audit --all --since 7d", "subrief audit conversation.jsonl --json"],
  async run(args, flags, host) {
    if (args.length > 0 && flags.has("all")) throw new Error("Give either --all or paths, not both.");
    const since = cutoff(flags, "since");
    const sampleSize = flags.count("sample");
    const machine = await findMachine(host);
    const { env, workspace } = machine;
    const transcripts = await host.loadTranscripts();
    const scope = args.length > 0 ? "paths" : flags.has("all") ? "all" : "project";
    const paths =
      scope === "paths"
        ? givenPaths(args)
        : scope === "all"
          ? [workspace.conversationsDir].filter(existsSync)
          : transcripts.ofProject(workspace);
    const found = transcripts.find(paths);
    // A file cannot hold a record from after its last change.
    const files = found.files.filter(({ modified }) => modified >= (since ?? -Infinity));
    const view = inspect(machine);
    const [config, isInstalled] = [configInForce(machine, view), isRegistered(view)];
    // For a folder that is gone, or on another machine, this project stands in.
    const homeOnly = { HOME: workspace.home, USERPROFILE: workspace.home };
    const workspaceAt = (cwd: string): Workspace =>
      existsSync(cwd) ? { ...host.findWorkspace(homeOnly, cwd), globalDir: workspace.globalDir } : workspace;
    const options = {
      config,
      isInstalled,
      env,
      workspace,
      workspaceAt,
      transcripts,
      can: host.can,
      since,
      sampleSize,
    };
    const { audit, unreadable, skippedLines } = await auditWithProgress(files, options);

    const forHost = <Item extends { command: string }>(item: Item): Item => ({
      ...item,
      command: commandFor({ hostFlag: hostFlagOf(host) }, item.command.replace(/^subrief /, "")),
    });
    const result: AuditResult = {
      formatVersion: 1,
      scope,
      paths,
      since: since === undefined ? null : new Date(since).toISOString(),
      files: {
        count: files.length,
        bytes: bytesIn(files),
        unreadable: [...found.unreadable, ...unreadable],
        skippedLines,
      },
      ...audit,
      advice: audit.advice.map(forHost),
      presets: audit.presets.map(forHost),
    };
    if (flags.has("json")) printJson(result);
    else
      print(
        auditScreen(result, { workspace, host, hasDetails: flags.has("details") }),
        ...HOSTS.filter((other) => other !== host && isPresent(other)).map(
          (other) =>
            `Also found: ${other.title}. To audit it: ${commandFor({ hostFlag: hostFlagOf(other) }, "audit")}`,
        ),
      );
    return 0;
  },
};

/** Resolves the paths that were typed. A missing one is later listed as unreadable, but if all are missing it throws. */
function givenPaths(args: readonly string[]): string[] {
  if (args.some((path) => existsSync(path))) return args.map((path) => resolve(path));
  throw new Error(`${oneLine(args[0] ?? "")} does not exist. Name a transcript, or a folder of them.`);
}

async function auditWithProgress(
  files: readonly TranscriptFile[],
  options: Omit<AuditOptions, "onRead">,
): ReturnType<typeof auditOf> {
  using progress = new Progress(bytesIn(files));
  return await auditOf(files, { ...options, onRead: (bytes) => progress.show(bytes) });
}

function bytesIn(files: readonly TranscriptFile[]): number {
  return files.reduce((total, { bytes }) => total + bytes, 0);
}
