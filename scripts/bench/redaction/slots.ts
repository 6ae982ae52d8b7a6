import { type Draw, KINDS, word } from "./kinds.ts";

const SLOT = /«(\w+)(?::(\d+))?»/g;
const ALPHABET_OF: Record<string, Parameters<Draw>[0]> = {
  alnum: "base62",
  b64: "base64",
  hex: "hex",
  lower: "lower",
  upper: "upper",
  symbols: "symbols",
};

/** A text, and the values that were put in its slots. */
export interface Filled {
  text: string;
  values: string[];
}

type Make = (draw: Draw) => string;

const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
const kind = (label: string): Make => {
  const found = KINDS.find((one) => one.label === label);
  if (!found) throw new Error(`no kind of secret is called ${label}`);
  return found.make;
};
const oneOf =
  (makers: readonly Make[]): Make =>
  (draw) =>
    makers[Number(draw("digits", 4)) % makers.length]?.(draw) ?? "";

/** Passwords that need no escape in a URL or a shell. */
const UNESCAPED: readonly Make[] = [
  (d) => `${capital(word(d))}20${d("digits", 2)}`,
  (d) => `${word(d)}${d("digits", 3)}`,
  (d) => `${word(d)}_${word(d)}${d("digits", 1)}`,
  (d) => d("base62", 16),
];
const WITH_SIGNS: readonly Make[] = [
  (d) => `${capital(word(d))}${d("digits", 3)}!`,
  (d) => `${capital(word(d))}@20${d("digits", 2)}`,
  (d) => `${d("base62", 3)}#${d("base62", 4)}$${d("base62", 3)}!${d("base62", 2)}`,
];

const NAMED: Record<string, Make> = {
  pw: oneOf([...UNESCAPED, ...WITH_SIGNS]),
  urlpw: oneOf(UNESCAPED),
  word: (d) => word(d) + word(d),
  phrase: kind("passphrase"),
  apppw: (d) => [4, 4, 4, 4].map((count) => d("letters", count).toLowerCase()).join(" "),
  uuid: kind("Heroku"),
  aiza: kind("Google API"),
  akia: kind("AWS key id"),
  anthropic: kind("Anthropic"),
  asia: (d) => `ASIA${d("upper", 16)}`,
  azure: (d) => `${d("base62", 3)}8Q~${d("url", 34)}`,
  gho: (d) => `gho_${d("base62", 36)}`,
  ghp: kind("GitHub classic"),
  glpat: kind("GitLab"),
  hvs: kind("Vault"),
  jwt: kind("JWT"),
  npm: kind("npm"),
  openai: kind("OpenAI project"),
  pypi: kind("PyPI"),
  stripe: kind("Stripe"),
  telegram: kind("Telegram bot"),
  whsec: kind("Stripe webhook"),
  ya29: kind("Google access"),
};

/** Puts a made-up value in each slot of a form, such as `«pw»` or `«hex:32»`. */
export function fillSlots(form: string, draw: Draw): Filled {
  const values: string[] = [];
  const text = form.replace(SLOT, (slot, name: string, length: string | undefined) => {
    const alphabet = ALPHABET_OF[name];
    const value = alphabet ? draw(alphabet, Number(length)) : NAMED[name]?.(draw);
    if (!value) throw new Error(`cannot fill ${slot}`);
    values.push(value);
    return value;
  });
  return { text, values };
}
