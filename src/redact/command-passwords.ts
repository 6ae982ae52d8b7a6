import { endOfValue, readValue } from "./links.ts";
import { isPlaceholder } from "./looks.ts";
import { endOf, matchFrom, type Span } from "./span.ts";

/** Flags that take a password though their names do not say so: all up to the password, and the commands that have them. */
const FLAGS: readonly (readonly [lead: RegExp, command: RegExp])[] = [
  [/ (?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])(?:\\?["'])?[^\s:"']{0,100}:/y, /\bcurl\b/],
  [/ -b (?:\\?["'])?[\w.-]{1,80}=/y, /\bcurl\b/],
  [/ -p(?!rint|rune|ath |erm )(?=[^\s\d]|\d{1,20}[^\s\d:])/y, /\b(?:mysql|mariadb)\w*\s|\bsshpass$/],
  [
    / -p (?!\d+(?::|\s|$))/y,
    /\b(?:sshpass$|(?:docker|podman|az|oc|registry) login\b|mongo(?:sh|dump|restore)?\s)/,
  ],
  [/ -a /y, /\bredis-cli\b/],
  [/ -a [^\s:]{1,100}:/y, /(?:^|\s)https? |\bhttps?$/],
  [/ -U [^\s%]{1,100}%/y, /\bsmbclient\b/],
  [/ -P ?/y, /\b(?:sqlcmd|mosquitto_[ps]ub|(?:un)?zip(?!\S))\b/],
  [/ -k /y, /\bopenssl (?:enc|aes)/],
  [/ -w /y, /\bldap(?:search|add|modify)\b/],
  [/ -[a-zA-Z]{0,3}b[a-zA-Z]{0,3} (?:\S{1,100} )?\S{1,100} (?=\S{1,200}(?:\n|$))/y, /\bhtpasswd$/],
  [/ (?:by (?=\\?')|BY (?![A-Z]+ ))/y, /\bidentified(?: with \w+)?$/i],
];
const ANY_FLAG = / (?:-[a-zA-Z]{0,4}[puUPawbk]|--(?:proxy-)?user|BY |by \\?')/g;
const COMMAND_BREAK = /[^\\]\n| (?:&&|\|\|?) /;
const MAX_COMMAND_CHARS = 300;

/** Finds passwords on command lines such as `curl -u name:password` and `mysql -ppassword`. */
export function findCommandPasswords(text: string, found: Span[]): void {
  let from = 0;
  for (let flag = matchFrom(ANY_FLAG, text, 0); flag; flag = matchFrom(ANY_FLAG, text, from)) {
    from = endOf(flag);
    for (const [lead, command] of FLAGS) {
      const match = matchFrom(lead, text, flag.index);
      if (!match || !command.test(commandBefore(text, flag.index))) continue;
      const value = readValue(text, endOf(match));
      if (isPlaceholder(value.sample) || /^--?[a-z-]+$/i.test(value.sample)) continue;
      from = Math.max(from, endOfValue(text, value));
      found.push([value.start, from]);
      break;
    }
  }
}

function commandBefore(text: string, end: number): string {
  const near = text.slice(Math.max(0, end - MAX_COMMAND_CHARS), end);
  return near.replaceAll("\\n", " ").split(COMMAND_BREAK).at(-1) ?? "";
}

/** By the word that leads to it, all up to the end of a password, which is the group. */
const COMMANDS = Object.entries({
  "echo ":
    /(?:-n )?["']?(?:[\w.-]{1,40}:(?=\S{1,200} \| (?:sudo )?chpasswd))?([^\s"']{3,200})(?=["']? \| (?:sudo -S|(?:sudo )?chpasswd|[a-z ]{2,14} login\b))/y,
  "-SecureString ": /(?:-String )?["']([^\n"']{3,200})/y,
  "sqlplus ": /(?:-\w )?["']?\w{1,40}\/([^\s"']{3,200})(?=@)/y,
  ":thin:": /\w{1,40}\/([^\s"']{3,200})(?=@)/y,
});

/** Finds passwords that a command takes with no flag in front, such as `echo password | sudo -S`. */
export function findBarePasswords(text: string, found: Span[]): void {
  // Four plain searches are several times faster than one pattern.
  for (const [word, rest] of COMMANDS) {
    for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
      const match = matchFrom(rest, text, at + word.length);
      if (match?.[1] && !isPlaceholder(match[1])) found.push([endOf(match) - match[1].length, endOf(match)]);
    }
  }
}
