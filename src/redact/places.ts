import { isPlaceholder, looksLikePassword, looksRandom } from "./looks.ts";
import {
  allMatches,
  endOf,
  endOfValue,
  groupOf,
  matchesAt,
  matchFrom,
  NEXT_ITEM,
  readValue,
  SAMPLE_CHARS,
  type Span,
  scan,
} from "./values.ts";

const THEN = `(?: +|${NEXT_ITEM})`;
const CURL_USER = String.raw`(?:\\?["'])?(?:\$\{[^\s}]{1,80}\}|(?!\$\{)[^\s:"']{0,100})`;

/** Flags that take a password though their names do not say so: all up to the password, and the commands that have them. */
const FLAGS: readonly (readonly [lead: RegExp, command: RegExp])[] = [
  [new RegExp(`(?:-[a-zA-Z]{0,4}[uU]|--(?:proxy-)?user(?![\\w-])=?)${THEN}?${CURL_USER}:`, "y"), /\bcurl\b/],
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
  scan(ANY_FLAG, text, ({ index: at }) => {
    const cookies = matchFrom(COOKIE_FLAG, text, at);
    if (cookies && /\bcurl\b/.test(commandBefore(at))) return findCookieList(text, endOf(cookies), found);
    for (const [lead, command] of FLAGS) {
      const match = matchFrom(lead, text, at);
      const end = match && command.test(commandBefore(at)) && takePassword(text, endOf(match), found);
      if (end) return end;
    }
    return at;
  });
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
const LAST_TOKEN = String.raw`(?=(?:[a-z]{1,3}\.)?(?=[A-Za-z]{0,40}\d)[A-Za-z\d]{20}[\w-]{0,200}(?:\r?\n|$| [|&>-]))`;
/** A command that reads a secret from its input. */
const READER = String.raw`(?:sudo -S|(?:sudo )?(?:ch)?passwd|(?:[a-z-]{2,14} ){1,3}(?:login|secrets? (?:create|put|set|versions))\b)`;
const SECRET_FILE = String.raw`[\w~./-]{0,100}(?:password|passwd|secret|token)(?:\.txt)?(?![\w./-])`;
/** The user's name in the input of `chpasswd`. */
const INPUT_USER = String.raw`(?:["']?[a-z_][\w.-]{0,31}:(?!/))?`;
const HANDED_ON = String.raw`${INPUT_USER}(?=\S{3,200} (?:\| ${READER}|> ?${SECRET_FILE}))`;
/**
 * Passwords that only their place marks: a part of the command, and a pattern from there up to the password.
 * The scan is fastest when those parts begin with rare letters.
 */
const LEADS = new Map<string, RegExp>([
  ["ho ", new RegExp(`(?<=echo )(?:-n )?${HANDED_ON}`, "y")],
  ["printf ", new RegExp(String.raw`(?:["']?%s(?:\\n)?["']? )?${HANDED_ON}`, "y")],
  ["<<<", new RegExp(String.raw` ?(?<=${READER}[^\n|]{0,200})${INPUT_USER}`, "y")],
  ["wd -", new RegExp(`(?<=(?:ht|_)passwd -)[a-zA-Z]{0,3}b[a-zA-Z]{0,3} (?:${WORD}){1,2}${LAST_WORD}`, "y")],
  ["qctl ", new RegExp(`(?:add_user|change_password|authenticate_user) ${WORD}`, "y")],
  ["wpa_passphrase ", new RegExp(WORD + LAST_WORD, "y")],
  ["mc alias set ", new RegExp(`(?:${WORD}){3}`, "y")],
  ["user ", new RegExp(`(?<=net user )${WORD}(?!/)${LAST_WORD}`, "y")],
  ["/user:", new RegExp(String.raw`(?<=net use [^\n]{1,200})${WORD}(?!/)${LAST_WORD}`, "y")],
  ["/p:", /(?<=rdp [^\n]{0,200})/y],
  ["AUTH ", new RegExp(String.raw`(?<=(?:redis-cli [^\n]{0,100}|\d> )AUTH )(?:${WORD})?${LAST_WORD}`, "y")],
  ["gin ", new RegExp(String.raw`(?<=(?:^|\n|[$&] )[a-z-]{2,20} login )${LAST_TOKEN}`, "y")],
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
const ORACLE_LOGIN = /(?:qlplus (?:-\w )?["']?|:thin:)\w{1,40}\/([^\s"']{3,200})(?=@)/dy;
/** A line of `.pgpass` from its port on. An IPv6 address has the same shape, with shorter fields. */
const PGPASS_LINE =
  /:(?:\*|[56]\d{3,4}):(?<=(?:^|[\s"'→+])[\w.*-]{1,100}:[\d*]+:)(?![\da-f]{1,4}:[\da-f]{1,4}:)[a-z*][\w-]{0,62}:[a-z*][\w.@-]{0,62}:([^\s"']{3,200})/dgi;
const TAB = String.raw`(?:[ \t]{1,8}|\\t)`;
/** The last four of the seven fields in a line of a `cookies.txt`: secure, expiry, name and value. */
const JAR_LINE = new RegExp(
  String.raw`(?:TRUE|FALSE)${TAB}(?:[\d.-]{1,20}${TAB}|(?<=\t\t))[^\s\\]{1,100}${TAB}([^\s\\]{8,})`,
  "dy",
);
/** A cookie that was copied from a browser's tools, where the domain and the path follow the value. */
const COPIED_ROW = /\t\/\S{0,100}\t(?:Session|\d{4}-)(?<=\t(\S{8,4096})\t[\w.-]{1,100}\t\/\S*\t\S+)/dy;
/** An address with no scheme: Go's `user:password@tcp(host)`, or a proxy's `user:password@host:port`. */
const NO_SCHEME =
  /@(?=tcp\(|unix\(|\/\w|(?!sha256)[\w.-]{1,100}:\d{2,5}\b)(?<=\w(?<!thin):(\$\{[^\s}]{1,100}\}|[^\s:/"'`][^\s:"'`]{0,100}(?<!\}))@)/dy;

/** Finds secrets that only their place in a command, an address or a file marks, as in `echo password | sudo -S`. */
export function findBarePasswords(text: string, found: Span[]): void {
  for (let sign = matchFrom(SIGN, text, 0); sign; ) {
    const pattern = LEADS.get(sign[0]);
    const lead = pattern && matchFrom(pattern, text, endOf(sign));
    sign = matchFrom(SIGN, text, (lead && takePassword(text, endOf(lead), found)) || sign.index + 1);
  }
  const fields = [
    ...matchesAt(ORACLE_LOGIN, text, "qlplus ", ":thin:"),
    ...allMatches(PGPASS_LINE, text),
    ...matchesAt(JAR_LINE, text, "TRUE", "FALSE"),
    ...matchesAt(COPIED_ROW, text, "\t/"),
    ...matchesAt(NO_SCHEME, text, "@"),
  ];
  for (const field of fields) addPassword(text, groupOf(field), found);
}

/** Adds the value at `at` to `found` and returns where it ends, unless it is a placeholder or a flag. */
export function takePassword(text: string, at: number, found: Span[]): number | undefined {
  const value = readValue(text, at);
  if (isPlaceholder(value.sample) || /^--?[a-z-]+$/i.test(value.sample)) return undefined;
  const end = endOfValue(text, value);
  found.push([value.start, end]);
  return end;
}

const HEADER_OPENING = /\[?\$?(\\{0,3}["'`]|\^")?/y;
/** A value is JSON, or quoted, or bare. Browsers also send cookies that have no name or no value. */
const COOKIE =
  /([^\s=;"'`\\]{1,100})(?:=(\{[^;\n]{0,2000}\}(?=[;\s"'`\\]|$)|(?:"(?![ +,])(?:[^"\\\n]|\\.){0,2000}|\\{1,3}"[^";\n]{0,2000})"(?=[;\s"'`\\]|$)|[^\s;"'`\\]*(?<!,))|(?=;))/y;
/** The rest of a value that has spaces or quotes, short of the header's end, and what parts it from the next cookie. */
const SEPARATOR =
  /(?:(?!["'`](?:[\s)}]|,(?! ?["']))|\\n)[^;\n]){0,100}?(?:;[; ]{0,4}|, ?["']?(?=[\w.-]{1,100}=))/y;
const ATTRIBUTE = /^(?:path|domain|expires|max-age|samesite)$/i;
const QUOTED = /^(\\*")(.*?)\\*"$/;
const MIN_COOKIE_CHARS = 8;

/** Finds the values in the list of cookies at `at`, but for short settings such as `theme=dark`. Returns where it stopped. */
export function findCookieList(text: string, at: number, found: Span[]): number {
  let end = at;
  let next = at + (matchFrom(HEADER_OPENING, text, at)?.[0].length ?? 0);
  for (let cookie = matchFrom(COOKIE, text, next); cookie; cookie = matchFrom(COOKIE, text, next)) {
    const [, name = "", written = ""] = cookie;
    const [, quote = "", value = written] = QUOTED.exec(written) ?? [];
    end = endOf(cookie);
    const start = end - written.length + quote.length;
    if (!ATTRIBUTE.test(name) && value.length >= MIN_COOKIE_CHARS)
      addPassword(text, [start, start + value.length], found);
    const separator = matchFrom(SEPARATOR, text, end);
    if (!separator) break;
    next = endOf(separator);
  }
  return end;
}

const SCHEME_END = /:\\?\/\\?\//g;
/** A user's name, which may be a variable with a default, and its colon. */
const USER = /(?:\$\{[^\s}]{1,100}\}|<[\w-]{1,40}>|(?!\$\{)[^\s:/"'`<>[]){0,100}:/y;
/** The last `@` before the path ends the password, since people leave `@`, `#`, `/` and quotes in it unescaped. */
const PASSWORD =
  /(?:[^\s"'`<>@]|["'`](?=\w)(?<=\w.)){0,300}(?:@[^\s"'`<>@/?,;|\\]{0,100}){0,4}(?=@(?!sha256:))/y;
/** A port or a drive, with a path or a query that happens to have an `@` in it. */
const PORT = /^(?:\d{1,5}[/?#,]|(?:port)?\/[a-zA-Z][a-z]+\/)/i;
const LONE_TOKEN = /[\w.~%-]{16,300}(?=@|:(?:x-oauth-basic)?@)/y;
const WEBHOOK =
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/|(?:\w{1,10}\.)?discord(?:app)?\.com\/api\/webhooks\/|[\w-]{1,60}\.webhook\.office\.com\/webhookb2\/)[\w/@-]{20,}/y;

/** Finds the password or token in front of a URL's host, and the path of a webhook, which is its credential. */
export function findUrlCredentials(text: string, found: Span[]): void {
  if (!text.includes("@") && !text.includes("hook")) return;
  for (const scheme of allMatches(SCHEME_END, text)) {
    const at = endOf(scheme);
    const webhook = matchFrom(WEBHOOK, text, at);
    if (webhook) found.push([at + (webhook[1]?.length ?? 0), endOf(webhook)]);
    if (!text.slice(at, at + 400).includes("@")) continue;

    const token = matchFrom(LONE_TOKEN, text, at);
    if (token && looksRandom(token[0])) found.push([at, endOf(token)]);
    const user = matchFrom(USER, text, at);
    const password = user && matchFrom(PASSWORD, text, endOf(user));
    if (password && !PORT.test(password[0])) addPassword(text, [password.index, endOf(password)], found);
  }
}

/** Adds a password, or only its default if it is a variable, unless that is a placeholder. */
function addPassword(text: string, [start, end]: Span, found: Span[]): void {
  const value = text[start] === "$" ? readValue(text, start) : undefined;
  const span: Span = value?.quote === "}" ? [value.start, Math.min(value.end ?? end, end)] : [start, end];
  if (!isPlaceholder(text.slice(...span).slice(0, SAMPLE_CHARS))) found.push(span);
}

const LINE_CHARS = 160;
/** A quoted argument that has a digit and no space. */
const ARGUMENT =
  /["'](?=[!#-&(-~]{8})(?<=[(,] ?b?["'])(?=[!#-&(-~]{0,40}\d)([!#-&(-~]{8,200})(?=["'](?:\.\w{1,12}\(\))? ?[,)])/dg;
/** The arguments between a call's bracket and the one that is judged. */
const EARLIER = String.raw`(?:[^()]|\([^()]*\))*`;
/** A call that takes a password: after an account, as the thing to hash, or to wrap it for a secret's name. */
const TAKES_PASSWORD = new RegExp(
  [
    String.raw`(?:log_?in\w*|sign_?(?:in|up)\w*|auth(?:enticate)?|credentials?|(?:create|add)\w*user)\(${EARLIER}["'], ?`,
    String.raw`(?:connect(?:ion)?|PDO|mysqli|Sequelize)\(${EARLIER}, ?["'][\w.@-]+["'], ?`,
    String.raw`(?:(?:bcrypt|argon2|password_?\w*)\.(?:hash|compare|verify|check|encode)\w*|password_hash)\(`,
    String.raw`(?:password|passwd|secret)["']? ?(?::?=|:) ?(?:new )?(?![\w.:()]*(?:get|env|find|query|read|load|fetch|locat|ref|select))[\w.:]+(?:\(\)[\w.:]+)?\(`,
  ]
    .map((call) => `${call}b?["']$`)
    .join("|"),
  "i",
);
/** A call that takes a key. Only a long random argument counts there. */
const TAKES_KEY = new RegExp(
  String.raw`(?:jwt\.\w+|hmac(?:\.new)?|Fernet|cipher(?:iv)?|(?<!get\w*)client)\(${EARLIER}["']$`,
  "i",
);
const RANDOM_RUN = /^[\w+/-]{24,}={0,2}$/;
const UUID = /^[\da-f]{8}-[\da-f]{4}-/i;

/** The word after a slash that stands alone. */
const AFTER_SLASH = /\/(?<= \/) [`"'*]{0,2}([!#-&(-)+-_a-~]{8,64}?)(?=[`"'*]{0,2}[.,;)]?(?:\s|\\n|$))/dy;
/** An address or a usual account's name, or any name in a line that speaks of logging in. */
const ACCOUNT =
  /(?:@[\w.-]+\.[a-z]{2,}|(?<![\w/-])(?:admin|root)|(?:\blog ?in|\bsign ?in|\baccount|\bpw\b|\bcred)[^/]{0,60}[a-z]\w*)[`"'*]{0,2} \/ [`"'*]{0,2}$/i;

/** Finds passwords and keys that no name marks: an argument of a call that logs in, and `account / password`. */
export function findLogins(text: string, found: Span[]): void {
  const take = (match: RegExpExecArray, lead: RegExp): void => {
    const [start, end] = groupOf(match);
    const near = text.slice(Math.max(0, start - LINE_CHARS), start);
    if (lead.test(near.slice(near.lastIndexOf("\n") + 1))) found.push([start, end]);
  };
  for (const match of allMatches(ARGUMENT, text)) {
    const value = match[1] ?? "";
    const isKey = RANDOM_RUN.test(value) && !UUID.test(value) && looksRandom(value);
    if (isKey) take(match, TAKES_KEY);
    if (isKey || looksLikePassword(value)) take(match, TAKES_PASSWORD);
  }
  for (const match of matchesAt(AFTER_SLASH, text, "/ ")) {
    if (looksLikePassword(match[1] ?? "")) take(match, ACCOUNT);
  }
}
