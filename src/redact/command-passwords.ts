import { findCookieList } from "./cookies.ts";
import { isPlaceholder } from "./looks.ts";
import { endOf, matchFrom, type Span } from "./span.ts";
import { endOfValue, NEXT_ITEM, readValue } from "./values.ts";

const THEN = `(?: +|${NEXT_ITEM})`;
const USER = String.raw`(?:\\?["'])?(?:\$\{[^\s}]{1,80}\}|(?!\$\{)[^\s:"']{0,100})`;

/** Flags that take a password though their names do not say so: all up to the password, and the commands that have them. */
const FLAGS: readonly (readonly [lead: RegExp, command: RegExp])[] = [
  [new RegExp(`(?:-[a-zA-Z]{0,4}[uU]|--(?:proxy-)?user(?![\\w-])=?)${THEN}?${USER}:`, "y"), /\bcurl\b/],
  [
    /-p(?!rint|rune|ath |erm |\\?["'][,\]\n])(?=[^\s\d]|\d{1,20}[^\s\d:])/y,
    /\b(?:mysql|mariadb)\w*[\s"']|\bsshpass\W*$/,
  ],
  [
    new RegExp(String.raw`-p${THEN}(?!["']?\d+(?:[:\s"']|$))`, "y"),
    /\b(?:sshpass\W*$|(?:docker|podman|az|oc|registry)\W{1,12}login\b|mongo(?:sh|dump|restore)?[\s"'])/,
  ],
  [new RegExp(`-a${THEN}`, "y"), /\bredis-cli\b/],
  [/-a [^\s:]{1,100}:/y, /(?:^|\s)https? /],
  [/-U [^\s%]{1,100}%/y, /\bsmbclient\b/],
  [new RegExp(`-P${THEN}?`, "y"), /\b(?:sqlcmd\b|mosquitto_[ps]ub\b|(?:un)?zip )/],
  [/-k /y, /\bopenssl (?:enc|aes)/],
  [new RegExp(`-w${THEN}`, "y"), /\bldap(?:search|add|modify)\b/],
  [/-[a-zA-Z]{0,3}b[a-zA-Z]{0,3} (?:\S{1,100} )?\S{1,100} (?=\S{1,200}(?:\n|$))/y, /\bhtpasswd $/],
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

/** Commands that take a password with no flag: a text that must be there, and a pattern for all up to the password. */
const COMMANDS: readonly (readonly [sign: string, lead: RegExp])[] = [
  [
    "| ",
    /echo (?:-n )?(?:["']?[\w.-]{1,40}:(?=\S{1,200} \| (?:sudo )?chpasswd))?(?=\S{3,200} \| (?:sudo -S|(?:sudo )?chpasswd|[a-z ]{2,14} login\b))/g,
  ],
  ["SecureString ", /-SecureString (?:-String )?(?=["'])/g],
  ["FIED ", /IDENTIFIED (?:WITH \w+ |with \w+ )?(?:BY (?![A-Z]+ )|by (?=\\?'))/g],
  ["fied ", /identified (?:with \w+ )?by (?=\\?')/g],
];
const ORACLE_LOGIN = /(?:sqlplus (?:-\w )?["']?|:thin:)\w{1,40}\/([^\s"']{3,200})(?=@)/g;

/** Finds passwords that a command takes with no flag in front, such as `echo password | sudo -S`. */
function findBarePasswords(text: string, found: Span[]): void {
  // A plain search for a rare letter is many times faster than a pattern.
  for (const [sign, lead] of COMMANDS) {
    let match = text.includes(sign) ? matchFrom(lead, text, 0) : null;
    while (match) match = matchFrom(lead, text, takePassword(text, endOf(match), found) ?? endOf(match));
  }
  if (!text.includes("qlplus ") && !text.includes(":thin:")) return;
  for (const login of text.matchAll(ORACLE_LOGIN)) {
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
