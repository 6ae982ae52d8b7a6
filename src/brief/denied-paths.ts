// The paths that an agent may not read, and the ways in which a command or a text can lead to one.

import { posix } from "node:path";

/** A name that ends its line is an entry in a listing, unless numbered lines follow it. */
export const LISTED = /^[ \t]*(?:[-dl][rwxst-]{9}.* |[?AMD]{1,2} +|modified: +)?[^\s:]+$(?!\n\d+[:-])/gm;
const PRINTER = String.raw`\b(?<!git )(?:cat|bat|diff|head|tail|less|more|nl|tac|sed|awk|cut|sort|jq|strings|xxd|od|base64|[ef]?grep|rg)\b`;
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

/** The files of one kind in one folder, such as `src/*.go`. */
const BY_ENDING = /(?<=\s)(?:[\w./-]{0,200}\/)?\*(\.\w{1,8})(?![^\s|;&])/g;
/** A filter of `jq`, and a diff of one file that is named. */
const NO_FILES =
  /(?<=\bjq (?:-\w+ ){0,4})\.\S*|\bgit (?:diff|show)(?: [\w~^-]+){0,3} (?:-- [\w-]+|[\w./-]+\/[\w-]+)\.[a-z]\w{0,7}(?= *\|)/g;
const COPY =
  /(?:(?<![-=>\d])>>?[ \t]*|\b(?:(?:cp|mv) [^|;&\n]{1,300}|tee(?: -a)?) )["']?([^\s"'|;&<>]{1,300})/g;
/** Where a host says that it keeps the output of a command in the background. */
const OUTPUT_FILE = /\b(?:written|saved) to:? (\S{1,300}?)\.?(?!\S)/g;

const WORD = /(?:\b[A-Za-z]:(?=[\\/]))?[\p{L}\p{N}_@~$.+\\/-]{1,400}/gu;
const ENTERS = /(?:^|[\s;&(])(?:cd|pushd|git -C)\s+["']?([^\s"';&|)]+)/g;
/** A field of a call that says where to look. */
const PLACE_FIELD =
  /(?<=^\w{0,20}(?:paths?|files?|dir|directory|glob|include|ur[il]): (?:file:\/\/)?)\S.*/gim;
const FIELDS_CHARS = 2000;
const WILDCARDS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

export class DeniedPaths {
  readonly #patterns: RegExp[];
  /** The last name in each pattern. */
  readonly #names: string[];
  /** The files into which a command has put what it read of a denied one. */
  readonly #copies = new Set<string>();
  readonly #home: string;
  readonly #starts: readonly string[];
  /** Where the last `cd` led: from the one before it, since some hosts keep their shell, and from the start. */
  #entered: string[] = [];

  constructor(patterns: readonly string[], home: string, starts: readonly string[]) {
    this.#home = home;
    this.#names = patterns.map((pattern) => posix.basename(pattern.replace(/[\\/]\*\*$/, "")));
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
    return places.some(
      (place) => this.#copies.has(place) || this.#patterns.some((pattern) => pattern.test(place)),
    );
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

  /** Whether a command prints files that neither it nor its output names. In quotes, only a variable can stand for a file. */
  mayBePrintedBy(command: string): boolean {
    // A shell's `*` leaves out the names that open with a dot.
    const couldFit = (ending: string): boolean =>
      this.#names.some(
        (name) =>
          !name.startsWith(".") &&
          (/[*?][^.]*$/.test(name) || name.toLowerCase().endsWith(ending.toLowerCase())),
      );
    const plain = command
      .replace(QUOTED, (_, double = "") => (/\$[\w{(]/.test(double) ? "$" : "_"))
      .replace(BY_ENDING, (glob, ending) => (couldFit(ending) ? glob : "_"))
      .replace(NO_FILES, "_");
    return PRINTS_UNNAMED.test(plain);
  }

  /** Denies from now on the files that a command wrote, given its text with its output. */
  addCopiesBy(command: string, text: string): void {
    const targets = [...command.matchAll(COPY), ...text.slice(0, FIELDS_CHARS).matchAll(OUTPUT_FILE)];
    for (const [, target = ""] of targets)
      if (!target.startsWith("/dev/"))
        for (const folder of [...this.#starts, ...this.#entered])
          this.#copies.add(this.#resolve(folder, target));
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
