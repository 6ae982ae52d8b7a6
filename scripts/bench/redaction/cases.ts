import { type Draw, KINDS, type Kind } from "./kinds.ts";

/** A text, and the secret in it that must not survive. */
export interface Case {
  kind: string;
  form: string;
  text: string;
  secret: string;
}

/** A piece this long of a secret counts as a leak. */
const LEAK_CHARS = 8;

const lower = (name: string): string => name.toLowerCase();
const kebab = (name: string): string => lower(name).replaceAll("_", "-");
const camel = (name: string): string =>
  lower(name).replace(/_(.)/g, (_, first: string) => first.toUpperCase());
const shell = (secret: string): string => (/^[\w./:+=-]+$/.test(secret) ? secret : `'${secret}'`);
const numbered = (text: string, mark: string): string =>
  text
    .split("\n")
    .map((line, at) => `${String(at + 1).padStart(6)}${mark}${line}`)
    .join("\n");

const FORMS: Record<string, (name: string, secret: string) => string> = {
  "env file": (name, secret) => `PORT=3000\n${name}=${secret}\nDEBUG=false`,
  "shell export": (name, secret) => `export ${name}='${secret}' && npm start`,
  "shell prefix": (name, secret) => `docker run -e ${name}=${shell(secret)} app:latest`,
  "shell flag": (name, secret) => `deploy --${kebab(name)} ${shell(secret)} --verbose`,
  "curl header": (_, secret) => `curl -H 'Authorization: Bearer ${secret}' https://example.com/v1`,
  "curl user": (_, secret) => `curl -s -u ${shell(`deploy:${secret}`)} https://example.com/v1`,
  JSON: (name, secret) => JSON.stringify({ region: "eu", [camel(name)]: secret }, null, 2),
  "JSON in JSON": (name, secret) =>
    JSON.stringify({ content: JSON.stringify({ [lower(name)]: secret, n: 1 }) }),
  "env file in JSON": (name, secret) => JSON.stringify({ content: `PORT=3000\n${name}=${secret}\nDEBUG=1` }),
  YAML: (name, secret) =>
    `service:\n  ${lower(name)}: ${/^[\w/+]/.test(secret) ? secret : `"${secret}"`}\n  port: 80`,
  "YAML name and value": (name, secret) => `env:\n  - name: ${name}\n    value: "${secret}"`,
  INI: (name, secret) => `[default]\n${lower(name)} = ${secret}\nregion = eu`,
  XML: (name, secret) =>
    `<server><${camel(name)}>${secret.replaceAll("&", "&amp;")}</${camel(name)}></server>`,
  code: (name, secret) => `const ${camel(name)}: string = "${secret}";`,
  "URL password": (_, secret) => `postgres://app:${encodeURIComponent(secret)}@db.example.com:5432/app`,
  "URL query": (name, secret) =>
    `GET https://example.com/v1?${lower(name)}=${encodeURIComponent(secret)}&page=2`,
  "numbered Read": (name, secret) => numbered(`# local\n${name}=${secret}\n`, "→"),
  "numbered Read of YAML": (name, secret) => numbered(`db:\n  ${camel(name)}: '${secret}'\n`, "\t"),
  "grep output": (name, secret) => `config/.env.local:12:${name}="${secret}"`,
};

const KEY_LABELS = ["", "RSA ", "EC ", "OPENSSH "].map((type) => `${type}PRIVATE KEY`);
const KEY_FORMS: Record<string, (pem: string) => string> = {
  "key file": (pem) => pem,
  "numbered Read": (pem) => numbered(pem, "→"),
  JSON: (pem) => JSON.stringify({ type: "service_account", private_key: pem }),
  "env file": (pem) => `SIGNING="${pem.replaceAll("\n", "\\n")}"`,
  YAML: (pem) => `tls: |\n${pem.replace(/^/gm, "    ")}`,
  "key without its end": (pem) => pem.split("\n").slice(0, 5).join("\n"),
  "key without its start": (pem) => pem.split("\n").slice(3).join("\n"),
};

/** One new secret of every kind in every form that it can take. */
export function drawCases(draw: Draw): Case[] {
  const keys = KEY_LABELS.flatMap((label) =>
    Object.entries(KEY_FORMS).map(([form, write]): Case => {
      const lines = [...Array.from({ length: 12 }, () => draw("base64", 64)), `${draw("base64", 11)}=`];
      const pem = [`-----BEGIN ${label}-----`, ...lines, `-----END ${label}-----`, ""].join("\n");
      return { kind: label, form, text: write(pem), secret: lines.join("\n") };
    }),
  );
  return [...KINDS.flatMap((kind) => casesOf(kind, draw)), ...keys];
}

function casesOf({ label, variable, hasShape, make }: Kind, draw: Draw): Case[] {
  const unnamed = { prose: (_: string, secret: string) => `Try it with ${secret}, then tell me.` };
  return Object.entries({ ...FORMS, ...(hasShape && unnamed) }).map(([form, write]) => {
    const secret = make(draw);
    const spelling = form.startsWith("URL") ? encodeURIComponent(secret) : secret;
    return { kind: label, form, text: write(variable, secret), secret: spelling };
  });
}

/** Whether any eight characters in a row of the secret are still there. */
export function leaks({ secret }: Pick<Case, "secret">, redacted: string): boolean {
  for (let at = 0; at + LEAK_CHARS <= secret.length; at++) {
    if (redacted.includes(secret.slice(at, at + LEAK_CHARS))) return true;
  }
  return false;
}
