import { describe, expect, test } from "bun:test";
import { seededDraw } from "../../scripts/bench/redaction/kinds.ts";
import { createRedactor, MASK } from "../../src/redact/redactor.ts";
import { expectMasked } from "./expect-masked.ts";

const redact = createRedactor({});
const draw = seededDraw(19);
const RANDOM = [`${draw("base62", 27)}4`, draw("hex", 32), `${draw("base64", 43)}=`];
const CHOSEN = "Lantern2031!";
/** What a file of one line looks like when it is read, written and edited. */
const VIEWS = ["§", "§\r\n", "     1\t§", "1→§\n2→", "content: §\n", "new_string: §\nold_string: §"];

function expectMaskedInFile(path: string, template: string, secret: string): void {
  expect(redact(template.split("§").join(secret), path)).toBe(template.split("§").join(MASK));
}

describe("a file's path names what is in it:", () => {
  test.each([
    "/srv/shop/secrets/smtp_password.txt",
    "C:\\My Projects\\shop\\admin-password",
    "/home/dev/.vault_pass",
    "jwt.secret",
  ])("any word goes from %s", (path) => {
    for (const view of VIEWS) {
      for (const secret of [...RANDOM, CHOSEN, "opensesame", "quiet river kettle song", "a(b]7;cd=x"])
        expectMaskedInFile(path, view, secret);
    }
  });

  test.each([
    "config/credentials/production.key",
    "/home/dev/.vault-token",
    "/run/secrets/mailer",
    "api_keys.txt",
    ".env",
    "deploy/.env.production",
  ])("a random value goes from %s", (path) => {
    for (const view of [...VIEWS, "1\t# rotated in May\n2\t§\n3\t§"]) {
      for (const secret of RANDOM) expectMaskedInFile(path, view, secret);
    }
  });

  test("a token with the shape of a commit hash goes from a folder of secrets", () => {
    expectMaskedInFile("/run/secrets/registry", "1\t§", draw("hex", 40));
  });

  test("a setting in such a file keeps its name", () => {
    expectMaskedInFile("db_password.txt", "1\tDB_PASSWORD=§", CHOSEN);
    expectMaskedInFile(".env", "new_string: §\nold_string: unset", CHOSEN);
  });

  test("a secret in the path leaves no mark in the text", () => {
    expect(redact("hello", `/tmp/ghp_${draw("base62", 36)}`)).toBe("hello");
  });

  test.each([
    ["src/auth/password.ts", `1\t${RANDOM[0]}`],
    ["docs/secrets/README.md", "1\tOverview2031"],
    ["secrets/db_user.txt", "1\tshop"],
    ["secrets/db_password.txt", "File does not exist."],
    ["secrets/db_password.txt", "1\t<your-password>"],
    ["bin/reset-password", "1\t#!/bin/sh\n2\tif true\n3\tthen\n4\tdone"],
    [".env", "new_string: production\nold_string: development"],
    [".env", "1\tPORT=8080\n2\tREGION=eu-west-1"],
    ["REVISION", `1\t${draw("hex", 32)}`],
  ])("ordinary text stays in %s: %j", (path, text) => expect(redact(text, path)).toBe(text));
});

test.each([
  "$ cat config/master.key\n§",
  "$ docker exec db cat /run/secrets/mailer\n§\n",
  "$ head -n 3 'deploy.token'\n§\n# the old one\n§",
  '$ redis-cli CONFIG GET masterauth\n1) "masterauth"\n2) "§"',
  "$ redis-cli config get requirepass\nrequirepass\n§",
  '1) "name"\n2) "ada"\n3) "password"\n4) "§"',
])("a command or a reply names the value in %j", (template) => {
  for (const secret of RANDOM) expectMasked(template, secret);
});

test.each([
  "element: Password textbox\nref: e7\ntext: §\nsubmit: true",
  "text: §\nselector: #login-password",
  "selector: input[type=password]\nvalue: §",
  '{"element": "Confirm password field", "text": "§"}',
])("a field that names a password's box gives away what is typed in %j", (template) => {
  for (const secret of [...RANDOM, CHOSEN, "opensesame"]) expectMasked(template, secret);
});

describe("a wallet's", () => {
  const words = "pond lunar fabric you oak ribbon this velvet canyon mimic toast urban".split(" ");
  const key = draw("hex", 64);

  test.each([
    "MNEMONIC=§\nport=80",
    '{ seedPhrase: "§" }',
    "Wallet.fromPhrase('§')",
    "My recovery phrase is §.",
    "Write down this mnemonic and keep it safe.\n\n§\n",
  ])("recovery phrase goes from %j", (template) => {
    expectMasked(template, words.join(" "));
    expectMasked(template, [...words, ...words].join(" "));
  });

  test("recovery phrase goes from a numbered list and from a file that is named for it", () => {
    expectMasked("Seed words:\n1. §", words.map((word, at) => (at ? `${at + 1}. ${word}` : word)).join("\n"));
    expectMaskedInFile("wallet/mnemonic.txt", "     1\t§", words.join(" "));
  });

  test.each([
    "OWNER_PK=§",
    'new ethers.Wallet("§", provider)',
    "privateKeyToAccount('§')",
    'accounts: ["§"]',
    "cast send --private-key §",
  ])("key goes from %j", (template) => {
    for (const secret of [key, `0x${key}`]) expectMasked(template, secret);
  });

  test("key goes in the forms of Bitcoin and Solana", () => {
    expectMasked("wif: §", `K${draw("letters", 51)}`);
    expectMasked("Import § first.", `xprv${draw("letters", 107)}`);
    const bytes = JSON.stringify([...Buffer.from(key + key, "hex")]);
    expectMaskedInFile("/home/dev/.config/solana/id.json", "1\t§", bytes);
  });

  test("secrets in the environment go wherever they stand", () => {
    const env = { MNEMONIC: words.join(" "), OWNER_PK: `0x${key}` };
    expect(createRedactor(env)(`${env.MNEMONIC}, ${env.OWNER_PK}`)).toBe(`${MASK}, ${MASK}`);
  });
});

test.each([
  "$ ls secrets\nmailer2031\nsmtp",
  "$ kubectl get secrets -o name\nsecret/shop-db-v2\nsecret/tls",
  '1) "email"\n2) "password"\n3) "address2031"',
  "element: Email input\ntext: ada2031",
  "element: Forgot password link\ntext: Reset",
  '{ key: "password", text: "Choose one" }',
  "$ ls\nseed\nbuild\ncheck\nclean\ndeploy\nformat\nlint\nmigrate\npack\nserve\nstart\ntest\nwatch",
  'mnemonic = "mov"; seed = 20310405; user_pk = 4812',
  "Seed phrase: keep this very safe because anyone with these words can take your funds away",
  `transactionHash: 0x${draw("hex", 64)}\nwallet: 0x${draw("hex", 40)}`,
])("text that only resembles these stays: %j", (text) => expect(redact(text)).toBe(text));

test.each(["%:1:§", "%:§", "==> % <==\n§\n", "+++ b/%\n@@ -1 +1 @@\n-§\n+§", "path: /app/%\n§"])(
  "a file's name before its line, as in %j, names that line",
  (form) => {
    const textFor = (path: string, value: string) => form.replace("%", path).replaceAll("§", value);
    expect(redact(textFor("secrets/db_password.txt", RANDOM[0]))).toBe(
      textFor("secrets/db_password.txt", MASK),
    );
    expect(redact(textFor("src/token.ts", "parseToken(input2)"))).toBe(
      textFor("src/token.ts", "parseToken(input2)"),
    );
  },
);
