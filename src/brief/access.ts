// Who may see what: the one rule for a brief and for the archive that it names.
import { posix } from "node:path";
import type { Workspace } from "../config/workspace.ts";
import { type Chunk, isRequest } from "../conversation/chunk.ts";
import type { Source } from "./load-source.ts";
import type { NamedReport } from "./render.ts";
import { proseOf } from "./task.ts";

/** What the agent that gets a brief would be refused. An agent of which nothing is said is refused nothing. */
export interface Receiver {
  /**
   * Patterns of the files and folders that it may not read. `*` and `?` stay within a name, and `**` crosses folders.
   * A pattern is absolute, starts with `~/`, or else matches at any depth.
   */
  deniedPaths?: readonly string[];
  /** False if it has no tool that reads files. It then gets no tool's output and no archive. */
  readsFiles?: boolean;
}

export interface AccessRequest {
  task: string;
  receiver?: Receiver;
  workspace: Pick<Workspace, "home" | "projectRoot">;
  reports?: readonly NamedReport[];
  archivePath?: string;
}

export interface Access {
  withheld: ReadonlySet<Chunk>;
  /** Those of the named reports that may be sent. */
  reports: NamedReport[];
  /** Undefined if the archive may not be named. */
  archivePath: string | undefined;
}

/**
 * Decides what an agent may be shown. A chunk is withheld if it shows, or may show, a file that the agent is denied
 * or that its task forbids. The archive holds every chunk, so it is named only if none is withheld.
 */
export function decideAccess({ chunks, workingFolder }: Source, request: AccessRequest): Access {
  const { task, workspace, receiver: { deniedPaths = [], readsFiles = true } = {}, reports = [] } = request;
  const patterns = [...deniedPaths, ...forbiddenPaths(proseOf(task))];
  const withheld = new Set(readsFiles ? [] : chunks.filter(({ role }) => role === "tool"));
  if (patterns.length === 0)
    return { withheld, reports: [...reports], archivePath: readsFiles ? request.archivePath : undefined };

  const paths = new DeniedPaths(patterns, workspace.home, [
    workingFolder ?? workspace.projectRoot,
    workspace.projectRoot,
  ]);
  // A file's lines travel: they are printed by other commands and quoted, often without its name.
  const hidden = new Set<string>();
  const repeatsHidden = (text: string): boolean =>
    hidden.size > 0 && linesOf(text).some((line) => hidden.has(line));
  const mayQuote = (text: string): boolean => paths.areNamedIn(text) || repeatsHidden(text);
  let wasShown = false;
  chunks.forEach((chunk, index) => {
    const { role, toolKind, path, subject, text } = chunk;
    if (isRequest(chunk)) return;
    if (chunk.savedAt !== undefined && paths.has(chunk.savedAt)) withheld.add(chunk);
    if (role !== "tool" || toolKind === "agent") {
      // The parent can quote only what it was shown. What another agent was shown is not known.
      if ((wasShown || role === "report" || role === "summary") && mayQuote(text)) withheld.add(chunk);
    } else {
      // The output of a command that the user ran can be a chunk of its own.
      const call = (toolKind === "user-shell" && subject === undefined && chunks[index - 1]) || chunk;
      const command = call.text.split("\n", call.commandLines ?? 0).join("\n");
      const isOpened = path === undefined ? paths.areOpenedBy(command, call.text) : paths.has(path);
      if (isOpened) for (const line of linesOf(text)) hidden.add(line);
      const mayShow = path === undefined && (printsUnnamed(command) || mayQuote(text.replace(LISTED, "")));
      if (isOpened || mayShow) withheld.add(chunk);
    }
    wasShown ||= withheld.has(chunk);
  });
  const mayName = readsFiles && withheld.size === 0 && !paths.has(request.archivePath ?? "");
  return {
    withheld,
    reports: reports.filter(({ path, text }) => !paths.has(path) && !mayQuote(text)),
    archivePath: mayName ? request.archivePath : undefined,
  };
}

/** Shorter lines, such as "return null;", say nothing about where a text is from. */
const TELLING_CHARS = 20;
/** What tools and quotations put before a file's line: its name, its number, or the sign of a diff or a quotation. */
const LINE_PREFIX =
  /^\s*(?:[^\s:]{1,300}:(?=\d+:))?(?:\d{1,7}[→\t:])?\s*(?:[+>-]|content:|(?:old|new)_?string:)?/i;

/** Returns the lines by which a text can be recognised elsewhere. */
function linesOf(text: string): string[] {
  const lines = text.split("\n").map((line) => line.replace(LINE_PREFIX, "").trim());
  return lines.filter((line) => line.length >= TELLING_CHARS && /\p{L}/u.test(line));
}

/** A name that ends its line is an entry in a listing, unless numbered lines follow it. */
const LISTED = /^[ \t]*(?:[-dl][rwxst-]{9}.* |[?AMD]{1,2} +|modified: +)?[^\s:]+$(?!\n\d+[:-])/gm;
const PRINTER = String.raw`\b(?:cat|bat|head|tail|less|more|nl|tac|sed|awk|cut|sort|jq|strings|xxd|od|base64|[ef]?grep|rg)\b`;
const PRINTS_UNNAMED = new RegExp(
  [
    // Its files are given by a wildcard, a variable or another command.
    String.raw`${PRINTER}[^|;&>\n]{0,300}\s(?:[^\s|;&>-][^\s|;&>]{0,300})?[*?$\x60{[]|(?:\bxargs|-exec)\s[^|;\n]{0,100}${PRINTER}`,
    // It goes through a whole folder, and drops the names of the files.
    String.raw`\b(?:grep\b[^|;&\n]{0,300}\s-[a-zA-Z]*h|rg\b[^|;&\n]{0,300}\s-[a-zA-Z]*I)|--no-filename`,
    String.raw`\b(?:(?:grep -\w*[rR]|rg\b)[^;&\n]{0,300}\|\s*(?:cut|sed|awk)|git (?:diff|show|log -p)\b[^;&\n]{0,300}\|\s*(?:sed|awk|tail|grep))\b`,
  ].join("|"),
);
const QUOTED = /"([^"\n]{0,300})"|'([^'\n]{0,300})'/g;

/** Whether a command prints files that neither it nor its output names. In quotes, only a variable can stand for a file. */
function printsUnnamed(command: string): boolean {
  return PRINTS_UNNAMED.test(
    command.replace(QUOTED, (_, double = "") => (/\$[\w{(]/.test(double) ? "$" : "_")),
  );
}

const WORD = /(?:\b[A-Za-z]:(?=[\\/]))?[\p{L}\p{N}_@~$.+\\/-]{1,400}/gu;
const ENTERS = /(?:^|[\s;&(])(?:cd|pushd|git -C)\s+["']?([^\s"';&|)]+)/g;
/** A field of a call that says where to look. */
const PLACE_FIELD =
  /(?<=^\w{0,20}(?:paths?|files?|dir|directory|glob|include|ur[il]): (?:file:\/\/)?)\S.*/gim;
const FIELDS_CHARS = 2000;
const WILDCARDS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

/** The paths that an agent may not read, and the ways in which a text can name one. */
export class DeniedPaths {
  readonly #patterns: RegExp[];
  readonly #home: string;
  readonly #starts: readonly string[];
  /** Where the last `cd` led: from the one before it, since some hosts keep their shell, and from the start. */
  #entered: string[] = [];

  constructor(patterns: readonly string[], home: string, starts: readonly string[]) {
    this.#home = home;
    this.#starts = [...new Set(starts.map((folder) => this.#resolve("/", folder)))];
    // A relative pattern starts below the project, so that `tmp` does not deny all of a project in /tmp.
    const below = this.#starts.map((folder) => RegExp.escape(folder)).join("|");
    this.#patterns = patterns.map((pattern) => {
      const glob = this.#resolve("", pattern).replace(/(?:\/\*\*)?\/?$/, "");
      const source = glob.replace(/\*\*\/?|[*?]|[^*?]+/g, (part) => WILDCARDS[part] ?? RegExp.escape(part));
      const start = /^(?:\/|$)/.test(glob) ? "" : `(?:(?:${below})|(?!(?:${below})(?:/|$)))/(?:.*/)?`;
      return new RegExp(`^${start}${source}(?:/|$)`, "i");
    });
  }

  /** Whether a path is denied, from any folder that it may be relative to. */
  has(path: string): boolean {
    const places = [...this.#starts, ...this.#entered].map((folder) => this.#resolve(folder, path));
    return places.some((place) => this.#patterns.some((pattern) => pattern.test(place)));
  }

  /** Whether a text holds a denied path. A bare word is not taken for one. */
  areNamedIn(text: string): boolean {
    const words = [...new Set(text.match(WORD))].map((word) => word.replace(/^[ab]\/|\.+$/g, ""));
    return words.some((word) => /[./\\]/.test(word) && this.has(word));
  }

  /** Whether a call's command, or else one of its fields, points at a denied path. Calls must come in order, since a `cd` lasts. */
  areOpenedBy(command: string, text: string): boolean {
    if (command === "")
      return (text.slice(0, FIELDS_CHARS).match(PLACE_FIELD) ?? []).some((place) => this.has(place));
    const quoted = Array.from(command.matchAll(QUOTED), ([, double, single]) => double ?? single ?? "");
    const words = [...new Set(command.match(WORD)), ...quoted];
    let isOpened = false;
    for (const [, folder = ""] of command.matchAll(ENTERS)) {
      this.#entered = [this.#entered[0], this.#starts[0]].flatMap((from) =>
        from ? this.#resolve(from, folder) : [],
      );
      isOpened ||= words.some((word) => this.has(word));
    }
    return isOpened || words.some((word) => this.has(word));
  }

  /** Spells a path with forward slashes, from `folder` unless it is absolute. */
  #resolve(folder: string, path: string): string {
    const plain = path
      .replace(/^(?:~|\$HOME)(?=[\\/]|$)/, () => this.#home)
      .replaceAll("\\", "/")
      .replace(/^\w:/, "/$&");
    return posix.join(plain.startsWith("/") ? "/" : folder, plain);
  }
}

/** The rest of a sentence, or the list that it introduces. */
const CLAUSE = String.raw`((?:[^.;。\n]|\.(?=\S)|(?<=:)\n|\n(?=[ \t]{0,8}[-*] \S{1,200}(?:\n|$))){1,300})`;
const NOT = `(?:(?:do|must|should|may|can)(?: ?not|n?['’]?t)|never|avoid|no|refrain from|(?:not (?:allowed|permitted)|forbidden) to)`;
const LOOK = `(?:(?:read|open|look|access|consult|inspect|search|grep|view|peek|brows|explor|examin)(?:e|ing)?|go into|rely on)`;
/** A path that is the verb's own object. "Ignore whitespace in a.ts" forbids nothing. */
const OBJECT = String.raw`(?! (?!(?:any|every)thing|files?\b|the (?:files|contents))(?:[a-z]+ ){1,3}(?:in|of|for|to|from|on|when) )${CLAUSE}`;
const FORBIDDING = [
  String.raw`\b${NOT}(?:, [\w ]{1,30},)?\s+(?:\w+(?:,| or) ){0,3}(?:or )?${LOOK}\b${CLAUSE}`,
  // After another negation, "without reading" demands the reading.
  String.raw`\bwithout(?<!\b${NOT} [^.\n]{0,100}) ${LOOK}\b${CLAUSE}`,
  String.raw`\b(?:(?:${NOT}|without) us(?:e|ing)|ignore|exclude|skip|(?:every|any)(?:where|thing) except)\b${OBJECT}`,
  String.raw`\b(?:(?:stay|keep) (?:out of|away from)\b|(?:forbidden|off[- ]limits)(?: paths| files)?:)${CLAUSE}`,
  String.raw`(?<!\S)(\S{1,200}(?: folder| directory)?) (?:(?:is|are) (?:off[- ]limits|out of bounds|forbidden)|${NOT} be (?:read|opened|consulted))`,
  `(?:(?:不要|禁止|不得|别)(?:读|看|查看|打开|访问)|не (?:читай|открывай|смотри|заглядывай)|(?:lies|öffne) nicht|no (?:leas|abras)|ne lis(?:ez)? pas)${CLAUSE}`,
  `([!-~]{1,200}) ?(?:配下|以下|フォルダ|ディレクトリ|폴더)?(?:は|を|[은는을를]) ?(?:読まない|見ない|開かない|参照しない|읽지|보지)`,
].map((source) => new RegExp(source, "gi"));
/** Where a sentence turns from what is forbidden to what is wanted. */
const TURN =
  /\b(?:but|instead|except|only|unless|just|rather|outside|beyond|other than)\b|, (?:and )?(?:read|use|look|focus|review|check)\b|\band (?:read|focus|review|check)\b| [-–—] /i;
const PATH =
  /[\w@.*-]*\/[\w@./*-]*|[\w@*-]*\.[a-z][\w.-]*|\b(?!the )[\w-]+(?=`? (?:folder|directory))|(?<=(?:folder|directory) `)[\w-]+(?=`)/gi;

/** Returns a pattern for each path that the task tells its agent not to read. A path not to be changed may still be read. */
function forbiddenPaths(task: string): string[] {
  const clauses = FORBIDDING.flatMap((pattern) =>
    Array.from(task.matchAll(pattern), ([, clause = ""]) => clause),
  );
  return clauses
    .flatMap((clause) => clause.split(TURN, 1)[0]?.match(PATH) ?? [])
    .map((path) => path.replace(/^(?:\.\.?\/)+|[/*.]+$/g, ""))
    .filter((path) => path.length > 2)
    .flatMap((path) => [path, path.replace(/^\//, "")]); // People write `/docs` for the project's docs too.
}
