import type { Env } from "../system/process.ts";
import { isLocation, looksRandom } from "./looks.ts";
import { findPrinted, findUnderFileNames, namedValueFinder } from "./named-values.ts";
import { secrecyOf } from "./names.ts";
import { findBarePasswords, findCommandPasswords, findLogins, findUrlCredentials } from "./places.ts";
import { findPrivateKeys, findTokens, findWalletSecrets, WALLET_SECRETS } from "./shapes.ts";
import type { Span } from "./values.ts";

export const MASK = "[REDACTED]";

/** Colours, cursor movements, titles and links, and the bare character that opens them. */
const ESCAPES =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: terminal escapes are made of them
  /\u001b(?:\[[0-?]{0,60}[ -/]?[@-~]|\][^\u0007\u001b\n]{0,2000}(?:\u0007|\u001b\\)|\([A-Z0-9]|[78=>])?/g;

const FINDERS = [
  findTokens,
  findPrivateKeys,
  findWalletSecrets,
  findPrinted,
  findUnderFileNames,
  findUrlCredentials,
  findCommandPasswords,
  findBarePasswords,
  findLogins,
];

/**
 * Returns a function that puts `[REDACTED]` in place of each secret. It also takes out terminal escapes, which
 * `grep --color` and `jq -C` put between a name and its value, and changes nothing else.
 * Give it whole texts: a secret that was cut in two may no longer be recognised. With a file's content, or a
 * change to it, give the file's `path` too, since that may be the only name that the secret has.
 */
export function createRedactor(env: Env): (text: string, path?: string) => string {
  const finders = [envValueFinder(env), namedValueFinder(), ...FINDERS];
  return (written, path) => {
    // A file is read as the output of `cat`, so that one set of rules serves both.
    const command = path ? `$ cat ${path.replace(/\s/g, "_")}\n` : "";
    const text = command + written.replace(ESCAPES, "");
    const found: Span[] = [];
    for (const find of finders) find(text, found);
    return mask(text, found, command.length);
  };
}

/** Returns the text from `from` on, with one mask for each run of spans that touch. */
function mask(text: string, spans: Span[], from: number): string {
  let masked = "";
  let done = from;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (end <= done) continue;
    if (start > done || masked === "") masked += text.slice(done, start) + MASK;
    done = end;
  }
  return masked + text.slice(done);
}

const HINT = /pass|pw|psk|secret|token|key|auth|cred|salt|cookie|_pat$|mnemonic|phrase|seed|pk$/i;
/** A shorter value, a small number or one plain word would match ordinary text. */
const TOO_PLAIN = /^(?:.{0,5}|\d{1,7}|[a-z]{1,9})$/;

/** Finds the values of secret-named variables wherever they stand, also JSON-escaped or URL-encoded. */
function envValueFinder(env: Env): (text: string, found: Span[]) => void {
  const spell = (value: string): string[] => [
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(value.toWellFormed()),
  ];
  const secrets = [...new Set(secretValuesIn(env).flatMap(spell))];
  return (text, found) => {
    for (const secret of secrets) {
      for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) {
        found.push([at, at + secret.length]);
      }
    }
  };
}

function isSecret(name: string, value: string): boolean {
  if (TOO_PLAIN.test(value) || isLocation(value) || name === "PWD" || name === "OLDPWD") return false;
  if (WALLET_SECRETS.some((pattern) => `${name}=${value}`.search(pattern) >= 0)) return true;
  const secrecy = secrecyOf(name);
  if (secrecy !== "maybe") return secrecy !== undefined;
  return looksRandom(value) || (value.length >= 12 && /_(?:KEY|PAT|CREDENTIALS?)$/i.test(name));
}

/** Lists the values that a redactor for `env` masks wherever they stand. Nothing else in `env` affects it. */
export function secretValuesIn(env: Env): string[] {
  return Object.keys(env).flatMap((name) => {
    const value = HINT.test(name) ? env[name]?.trim() : undefined;
    return value && isSecret(name, value) ? value : [];
  });
}
