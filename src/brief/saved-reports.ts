// A project's saved reports, as briefs use them: in the place of what a parent got, and where a task names one.
import { basename, dirname } from "node:path";
import type { Config } from "../config/load-config.ts";
import { thisProject, type Workspace } from "../config/workspace.ts";
import type { Chunk, Conversation, ConversationSource } from "../conversation/chunk.ts";
import { findReportFolders, type SavedReport, savedReportsIn } from "../report/listing.ts";
import { deliveredPathOf, shortIdOf } from "../report/store.ts";
import { readSmallFile } from "../system/files.ts";
import type { NamedReport } from "./render.ts";

const MAX_REPORT_BYTES = 16 * 1024 * 1024;
/** A report's folder, with the name of its file if that follows. */
const FOLDER = /(\d{8}-\d{6}_[a-z\d-]*[a-z\d])(?:[\\/]+([\w-]+\.(?:md|txt)))?/g;
/** An id, or the whole id of its agent. One without a digit could be any word, so it must be called a report's. */
const ID =
  /(?<![\w/\\.-])(?:(?=[\w-]{0,60}\d)|(?<=\b(?:report|show|id):? [`"']?))\w[\w-]{6,60}(?![\w/\\-])/gi;
const AGENT_ID_CHARS = 16;
const OWN_LINE = /^\[subrief\] .*/gm;

/** Finds reports among those that subrief saved for one project. No path is opened merely because a text names it. */
export class ProjectReports {
  readonly #config: Config;
  readonly #workspace: Workspace;
  #listed: SavedReport[] | undefined;

  constructor(config: Config, workspace: Workspace) {
    // A folder that a config names may serve many projects, so only the ledger can say which of its reports are ours.
    const settings = { ...config.settings, reportDir: workspace.defaults.reportDir };
    this.#config = { ...config, settings, agents: new Map() };
    this.#workspace = workspace;
  }

  /** Reads the reports that a task names, by a path that ends in their folder and file, or by id. */
  namedIn(task: string): NamedReport[] {
    const byPath = [...task.matchAll(FOLDER)].flatMap(([, folder, file]) =>
      this.#all().filter(
        ({ path }) => basename(dirname(path)) === folder && (!file || basename(path) === file),
      ),
    );
    const byId = [...new Set(task.match(ID))].flatMap((word) => {
      const wanted = /^\w{1,8}-\d+$/.test(word) || word.length < AGENT_ID_CHARS ? word : shortIdOf(word);
      return this.#all().filter(({ id }) => id === wanted);
    });
    return [...new Set([...byPath, ...byId])].flatMap((report) => readReport(report) ?? []);
  }

  /** Returns a conversation in which each report that was shortened on its way has its whole text again. */
  restoreIn(source: ConversationSource): ConversationSource {
    const read = (): Conversation => {
      const conversation = source.read();
      // Each is restored once, since an agent that is resumed may name its first report in its second.
      const restored = new Set<SavedReport>();
      const restore = (chunk: Chunk): Chunk => {
        if (chunk.role !== "report") return chunk;
        const saved = findBehind(
          chunk,
          this.#all().filter((report) => !restored.has(report)),
        );
        const whole = saved && readReport(saved);
        if (!whole) return chunk;
        restored.add(saved);
        return { ...chunk, savedAt: whole.path, text: whole.text };
      };
      return { ...conversation, chunks: conversation.chunks.map(restore) };
    };
    return { ...source, read };
  }

  /** Lists the reports, oldest first. That reads the ledger, so it is done once, and only if a text calls for it. */
  #all(): SavedReport[] {
    const workspace = this.#workspace;
    this.#listed ??= savedReportsIn(
      findReportFolders(this.#config, workspace, []).folders.filter(thisProject(workspace)),
    ).reverse();
    return this.#listed;
  }
}

/**
 * Finds the saved report for which a chunk stands. An agent may name its own report or another's, or leave the path
 * out, so two signs of three must agree: the author, the path, and the text that was delivered. Failing that, the
 * path in subrief's own line decides.
 */
function findBehind({ agentId = "", text }: Chunk, reports: readonly SavedReport[]): SavedReport | undefined {
  const author = `-${shortIdOf(agentId)}`;
  const agrees = ({ path }: SavedReport): boolean => {
    const [isOwn, isNamed] = [dirname(path).endsWith(author), text.includes(path)];
    return isOwn === isNamed ? isOwn : readSmallFile(deliveredPathOf(path))?.trim() === text.trim();
  };
  const ownLines = text.match(OWN_LINE)?.join("\n") ?? "";
  return reports.find(agrees) ?? reports.find(({ path }) => ownLines.includes(path));
}

function readReport({ path }: SavedReport): NamedReport | undefined {
  const text = readSmallFile(path, MAX_REPORT_BYTES);
  return text?.trim() ? { path, text } : undefined;
}
