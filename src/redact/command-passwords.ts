import { findCookieList } from "./cookies.ts";
import { isPlaceholder } from "./looks.ts";
import { endOf, matchFrom, type Span } from "./span.ts";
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
    /^(?!.*\b(?:mysql|mariadb|journalctl|systemd|docker|podman|rsync|(?:sort|tar|pip|uv|pytest|install)\b)).* (?:-[uU]|--user(?:name)?) ["']?[a-zA-Z$]/s,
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
/** A command that reads a secret from its input. */
const READER = String.raw`(?:sudo -S|(?:sudo )?(?:ch)?passwd|(?:[a-z-]{2,14} ){1,3}(?:login|secrets? (?:create|put|set|versions))\b)`;
const SECRET_FILE = String.raw`[\w~./-]{0,100}(?:password|passwd|secret|token)(?:\.txt)?(?![\w./-])`;
/** The user's name in the input of `chpasswd`. */
const ACCOUNT = String.raw`(?:["']?[a-z_][\w.-]{0,31}:(?!/))?`;
const HANDED_ON = String.raw`${ACCOUNT}(?=\S{3,200} (?:\| ${READER}|> ?${SECRET_FILE}))`;
/** Passwords that only their place marks: a text that must be there, and a pattern for all up to the password. */
const COMMANDS: readonly (readonly [sign: string, lead: RegExp])[] = [
  ["echo ", new RegExp(`echo (?:-n )?${HANDED_ON}`, "g")],
  ["printf ", new RegExp(String.raw`printf (?:["']?%s(?:\\n)?["']? )?${HANDED_ON}`, "g")],
  ["<<<", new RegExp(String.raw`<<< ?(?<=${READER}[^\n|]{0,200})${ACCOUNT}`, "g")],
  ["wd -", new RegExp(`(?:ht|_)passwd -[a-zA-Z]{0,3}b[a-zA-Z]{0,3} (?:${WORD}){1,2}${LAST_WORD}`, "g")],
  ["qctl ", new RegExp(`rabbitmqctl (?:add_user|change_password|authenticate_user) ${WORD}`, "g")],
  ["wpa_", new RegExp(`wpa_passphrase ${WORD}${LAST_WORD}`, "g")],
  ["mc alias", new RegExp(`mc alias set (?:${WORD}){3}`, "g")],
  ["net use", new RegExp(`(?:net user |/user:)${WORD}(?!/)${LAST_WORD}`, "g")],
  ["/p:", /\/p:(?<=rdp [^\n]{0,200})/g],
  [
    "AUTH ",
    new RegExp(String.raw`AUTH (?<=(?:redis-cli [^\n]{0,100}|\d> )AUTH )(?:${WORD})?${LAST_WORD}`, "g"),
  ],
  ["vault login", /vault login (?=[\w.]{20})/g],
  ["SecureString ", /-SecureString (?:-String )?(?=["'])/g],
  ["FIED ", /IDENTIFIED (?:WITH \w+ |with \w+ )?(?:BY (?![A-Z]+ )|by (?=\\?'))/g],
  ["fied by", /identified by (?=\\?')/g],
  ["fied with", /identified with \w+ by (?=\\?')/g],
  ["gin(", /[lL]ogin\(["'][\w.@+-]{1,80}["'], ?(?=["'][^\s"']{6})/g],
  ["WORD FOR", /PASSWORD FOR \S{1,100} = (?=')/g],
];
const ORACLE_LOGIN = /(?:sqlplus (?:-\w )?["']?|:thin:)\w{1,40}\/([^\s"']{3,200})(?=@)/g;
/** A line of `.pgpass` from its port on. An IPv6 address has the same shape, with shorter fields. */
const PGPASS_LINE =
  /:(?:\*|[56]\d{3,4}):(?<=(?:^|[\s"'→+])[\w.*-]{1,100}:[\d*]+:)(?![\da-f]{1,4}:[\da-f]{1,4}:)[a-z*][\w-]{0,62}:[a-z*][\w.@-]{0,62}:([^\s"']{3,200})/gi;

/** Logins whose group is the password, each with a text that must be there. */
const LOGINS: readonly (readonly [sign: string, login: RegExp])[] = [
  ["qlplus ", ORACLE_LOGIN],
  [":thin:", ORACLE_LOGIN],
  [":", PGPASS_LINE],
];

/** Finds passwords that a command or a file has with no flag or name in front, such as `echo password | sudo -S`. */
function findBarePasswords(text: string, found: Span[]): void {
  // A plain search for a rare letter is many times faster than a pattern.
  for (const [sign, lead] of COMMANDS) {
    let match = text.includes(sign) ? matchFrom(lead, text, 0) : null;
    while (match) match = matchFrom(lead, text, takePassword(text, endOf(match), found) ?? endOf(match));
  }
  for (const [sign, pattern] of LOGINS) {
    for (const login of text.includes(sign) ? text.matchAll(pattern) : []) {
      const password = login[1] ?? "";
      if (!isPlaceholder(password)) found.push([endOf(login) - password.length, endOf(login)]);
    }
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
