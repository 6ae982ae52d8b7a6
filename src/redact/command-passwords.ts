import { findCookieList } from "./cookies.ts";
import { isPlaceholder } from "./looks.ts";
import { allMatches, endOf, matchesAt, matchFrom, type Span } from "./span.ts";
import { endOfValue, NEXT_ITEM, readValue } from "./values.ts";

const THEN = `(?: +|${NEXT_ITEM})`;
const USER = String.raw`(?:\\?["'])?(?:\$\{[^\s}]{1,80}\}|(?!\$\{)[^\s:"']{0,100})`;

/** Flags that take a password though their names do not say so: all up to the password, and the commands that have them. */
const FLAGS: readonly (readonly [lead: RegExp, command: RegExp])[] = [
  [new RegExp(`(?:-[a-zA-Z]{0,4}[uU]|--(?:proxy-)?user(?![\\w-])=?)${THEN}?${USER}:`, "y"), /\bcurl\b/],
  [/-u ["']?(?=[\w-]{20,200}:["']?(?:\s|$))/y, /\bcurl\b/],
  [/-u [\w.@-]{1,100},/y, /\blftp /],
  [
    /-p(?!rint|rune|ath |erm |\\?["'][,\]\n])(?=[^\s\d]|\d{1,20}[^\s\d:])/y,
    /\b(?:mysql|mariadb)\w*[\s"']|\bsshpass\W*$|\b(?:7z[az]?|(?:un)?rar) /,
  ],
  [
    new RegExp(String.raw`-p${THEN}(?!["']?\d+(?:[:\s"']|$))`, "y"),
    /\b(?:sshpass\W*$|login(?![\w./-])(?<=[a-z]{2}\W{1,12}login)(?<!(?:test|run|bench|mkdir|grep|-\w+) login)|[a-z]+-keychain |mongo(?:sh|dump|restore)?[\s"'])/,
  ],
  // In most programs, a `-p` that follows a user's name and is no port is that user's password.
  [
    /-[pP] (?=["']?[^\s"']{6})(?!["']?[\d.:[\]-]+(?:[\s"'/]|$)|[.~]?\/)/y,
    /^(?!.*\b(?:mysql|mariadb|journalctl|systemd|docker|podman|rsync|(?:sort|tar|pip|uv|pytest|install)\b)).* (?:-[uU]|--user(?:name)?) ["']?[a-zA-Z$_]/s,
  ],
  [new RegExp(`-a${THEN}`, "y"), /\bredis-cli\b/],
  [/-a [^\s:]{1,100}:/y, /(?:^|\s)https? /],
  [/-U [^\s%]{1,100}%/y, /\bsmbclient\b/],
  [new RegExp(`-P${THEN}?`, "y"), /\b(?:sqlcmd\b|mosquitto_[ps]ub\b|(?:un)?zip )/],
  [/-k /y, /\bopenssl (?:enc|aes)/],
  [new RegExp(`-w${THEN}`, "y"), /\bldap[a-z]{3,6}\b|\badd-[a-z]+-password /],
];
const COOKIE_FLAG = new RegExp(`-[a-zA-Z]{0,4}b${THEN}?`, "y");
const ANY_FLAG = /-(?<=[ \t"']-)(?:[a-zA-Z]{0,4}[puUPawbk]|-(?:proxy-)?user)/g;
/** A line break ends a command, unless it is continued or a list. So does a pipe outside quotes. */
const LAST_COMMAND_BREAK =
  /^.*(?:(?<![\\^,\x60][ \r]?)\n(?![ \d→\t]{0,40}- +["']?[-\w][^ \n]*(?:\n|$)|[ \d→\t]{0,40}- +["']?$)| (?:&&|\|\|?) (?![^'"\n]{0,200}['"] \\))/s;
/** How much of a long command is kept at each end: its program is at one, and the flag's neighbours at the other. */
const KEPT_CHARS = 150;
const MAX_COMMAND_CHARS = 8000;

/** Finds passwords on command lines such as `curl -u name:password` and `mysql -ppassword`. */
export function findCommandPasswords(text: string, found: Span[]): void {
  const commandBefore = commandReader(text);
  let from = 0;
  for (let flag = matchFrom(ANY_FLAG, text, 0); flag; flag = matchFrom(ANY_FLAG, text, from)) {
    from = endOf(flag);
    const at = flag.index;
    const cookies = matchFrom(COOKIE_FLAG, text, at);
    if (cookies && /\bcurl\b/.test(commandBefore(at)))
      from = Math.max(from, findCookieList(text, endOf(cookies), found));
    for (const [lead, command] of FLAGS) {
      const match = matchFrom(lead, text, at);
      if (!match || !command.test(commandBefore(at))) continue;
      const end = takePassword(text, endOf(match), found);
      if (end === undefined) continue;
      from = Math.max(from, end);
      break;
    }
  }
  findBarePasswords(text, found);
}

/** Returns a function that gives the command in front of each later place. It reads no character twice. */
function commandReader(text: string): (end: number) => string {
  let [command, done] = ["", 0];
  return (end) => {
    if (end <= done) return command;
    const added = text.slice(Math.max(done, end - MAX_COMMAND_CHARS), end);
    const earlier = LAST_COMMAND_BREAK.exec(added)?.[0];
    command = (earlier ? added.slice(earlier.length) : command + added).replaceAll("\\n", " ");
    if (command.length > 2 * KEPT_CHARS)
      command = `${command.slice(0, KEPT_CHARS)} ${command.slice(-KEPT_CHARS)}`;
    done = end;
    return command;
  };
}

const WORD = String.raw`(?:"[^"\n]{1,100}"|'[^'\n]{1,100}'|[^\s"'|&;]{1,100}) `;
const LAST_WORD = String.raw`(?=\S{3,200}(?:\r?\n|$| [|&>/-]))`;
/** A long run with a digit that ends the command, as in `cargo login TOKEN`. */
const LONE_TOKEN = String.raw`(?=(?:[a-z]{1,3}\.)?(?=[A-Za-z]{0,40}\d)[A-Za-z\d]{20}[\w-]{0,200}(?:\r?\n|$| [|&>-]))`;
/** A command that reads a secret from its input. */
const READER = String.raw`(?:sudo -S|(?:sudo )?(?:ch)?passwd|(?:[a-z-]{2,14} ){1,3}(?:login|secrets? (?:create|put|set|versions))\b)`;
const SECRET_FILE = String.raw`[\w~./-]{0,100}(?:password|passwd|secret|token)(?:\.txt)?(?![\w./-])`;
/** The user's name in the input of `chpasswd`. */
const ACCOUNT = String.raw`(?:["']?[a-z_][\w.-]{0,31}:(?!/))?`;
const HANDED_ON = String.raw`${ACCOUNT}(?=\S{3,200} (?:\| ${READER}|> ?${SECRET_FILE}))`;
/**
 * Passwords that only their place marks: a part of the command, and a pattern from there up to the password.
 * The scan is fastest when those parts begin with rare letters.
 */
const LEADS = new Map<string, RegExp>([
  ["ho ", new RegExp(`(?<=echo )(?:-n )?${HANDED_ON}`, "y")],
  ["printf ", new RegExp(String.raw`(?:["']?%s(?:\\n)?["']? )?${HANDED_ON}`, "y")],
  ["<<<", new RegExp(String.raw` ?(?<=${READER}[^\n|]{0,200})${ACCOUNT}`, "y")],
  ["wd -", new RegExp(`(?<=(?:ht|_)passwd -)[a-zA-Z]{0,3}b[a-zA-Z]{0,3} (?:${WORD}){1,2}${LAST_WORD}`, "y")],
  ["qctl ", new RegExp(`(?:add_user|change_password|authenticate_user) ${WORD}`, "y")],
  ["wpa_passphrase ", new RegExp(WORD + LAST_WORD, "y")],
  ["mc alias set ", new RegExp(`(?:${WORD}){3}`, "y")],
  ["user ", new RegExp(`(?<=net user )${WORD}(?!/)${LAST_WORD}`, "y")],
  ["/user:", new RegExp(String.raw`(?<=net use [^\n]{1,200})${WORD}(?!/)${LAST_WORD}`, "y")],
  ["/p:", /(?<=rdp [^\n]{0,200})/y],
  ["AUTH ", new RegExp(String.raw`(?<=(?:redis-cli [^\n]{0,100}|\d> )AUTH )(?:${WORD})?${LAST_WORD}`, "y")],
  ["gin ", new RegExp(String.raw`(?<=(?:^|\n|[$&] )[a-z-]{2,20} login )${LONE_TOKEN}`, "y")],
  ["gin(", /(?<=[lL]ogin\()["'][\w.@+-]{1,80}["'], ?(?=["'][^\s"']{6})/y],
  ["SecureString ", /(?<=-SecureString )(?:-String )?(?=["'])/y],
  ["FIED ", /(?<=IDENTIFIED )(?:WITH \w+ |with \w+ )?(?:BY (?![A-Z]+ )|by (?=\\?'))/y],
  ["fied ", /(?<=identified )(?:with \w+ )?by (?=\\?')/y],
  ["WORD FOR ", /(?<=PASSWORD FOR )\S{1,100} = (?=')/y],
]);
const SIGNS = [...LEADS.keys()];
/** One test for all the first letters halves the time of the scan. A chance mix of two signs is no key of `LEADS`. */
const SIGN = new RegExp(
  `[${SIGNS.map((sign) => sign[0]).join("")}](?:${SIGNS.map((sign) => sign.slice(1).replace("(", "[(]")).join("|")})`,
  "g",
);
const ORACLE_LOGIN = /(?:qlplus (?:-\w )?["']?|:thin:)\w{1,40}\/([^\s"']{3,200})(?=@)/y;
/** A line of `.pgpass` from its port on. An IPv6 address has the same shape, with shorter fields. */
const PGPASS_LINE =
  /:(?:\*|[56]\d{3,4}):(?<=(?:^|[\s"'→+])[\w.*-]{1,100}:[\d*]+:)(?![\da-f]{1,4}:[\da-f]{1,4}:)[a-z*][\w-]{0,62}:[a-z*][\w.@-]{0,62}:([^\s"']{3,200})/gi;

/** Finds passwords that a command or a file has with no flag or name in front, such as `echo password | sudo -S`. */
function findBarePasswords(text: string, found: Span[]): void {
  for (let sign = matchFrom(SIGN, text, 0); sign; ) {
    const pattern = LEADS.get(sign[0]);
    const lead = pattern && matchFrom(pattern, text, endOf(sign));
    sign = matchFrom(SIGN, text, (lead && takePassword(text, endOf(lead), found)) || sign.index + 1);
  }
  const oracle = text.includes("@")
    ? ["qlplus ", ":thin:"].flatMap((sign) => matchesAt(ORACLE_LOGIN, text, sign))
    : [];
  for (const login of [...oracle, ...allMatches(PGPASS_LINE, text)]) {
    const password = login[1] ?? "";
    if (!isPlaceholder(password)) found.push([endOf(login) - password.length, endOf(login)]);
  }
}

/** Adds the value at `at` to `found` and returns where it ends, unless it is a placeholder or a flag. */
function takePassword(text: string, at: number, found: Span[]): number | undefined {
  const value = readValue(text, at);
  if (isPlaceholder(value.sample) || /^--?[a-z-]+$/i.test(value.sample)) return undefined;
  const end = endOfValue(text, value);
  found.push([value.start, end]);
  return end;
}
