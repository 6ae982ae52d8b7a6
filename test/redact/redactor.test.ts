import { describe, expect, test } from "bun:test";
import { drawCases, leaks } from "../../scripts/bench/redaction/cases.ts";
import { seededDraw } from "../../scripts/bench/redaction/kinds.ts";
import { NEAR_SECRETS } from "../../scripts/bench/redaction/near-secrets.ts";
import { createRedactor, MASK } from "../../src/redact/redactor.ts";
import { expectMasked } from "./expect-masked.ts";

const redact = createRedactor({});
const draw = seededDraw(7);

test("at least 99% of made-up secrets of every kind and form are removed", () => {
  const cases = [...drawCases(draw), ...drawCases(draw)];
  expect(cases.every((one) => leaks(one, one.text))).toBe(true);
  expect(cases.filter((one) => leaks(one, redact(one.text))).length / cases.length).toBeLessThan(0.01);
});

test.each([
  "API_\u001b[01;31m\u001b[KTOKEN\u001b[m\u001b[K=§\nnext",
  '\u001b[34;1m"password"\u001b[0m: \u001b[0;32m"§"\u001b[0m',
  "\u001b[32m+DB_PASSWORD=§\u001b[m\n\u001b[31m-DB_PASSWORD=§",
])("a secret goes from coloured output, and so do the colours: %j", (template) => {
  expectMasked(template, "Mm81kLmq02PpaQ7r");
});

describe("a password goes, even one plain word, from", () => {
  test.each([
    "DB_PASSWORD=§",
    "PGPASSWORD=§ psql -h db",
    "export MYSQL_PWD='§'",
    "  - POSTGRES_PASSWORD=§\n  - POSTGRES_DB=app",
    "spring.datasource.password=§",
    "    12→  password: §\n    13→  port: 5432",
    "+  password: § # for staging",
    "password = §\nuser = app",
    "password: |\n  §\nnext: 1",
    '"password":\n    "§"',
    '{\\"user\\":\\"app\\",\\"password\\":\\"§\\"}',
    '{\\\\\\"password\\\\\\":\\\\\\"§\\\\\\"}',
    "connect(user='app', password='§', port=1)",
    "$config['db_password'] = '§';",
    "'password' => '§',",
    'password := "§"',
    'const DB_PASSWORD: &str = "§";',
    '$env:ADMIN_PASSWORD = "§"',
    'auth: { user: "app", pass: "§" }',
    "<password>§</password>",
    '<add key="SmtpPassword" value="§" />',
    "<key>Password</key>\n<string>§</string>",
    '{"name": "DB_PASSWORD", "value": "§"}',
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "Driver={SQL Server};Uid=sa;Pwd=§;",
    "host=db user=app password=§ sslmode=require",
    "jdbc:mysql://db/app?user=app&password=§&ssl=true",
    "redis://:§@cache:6379/0",
    "mongodb+srv://app:§@cluster.example.com/app?w=1",
    "https:\\/\\/app:§@example.com",
    "app:§@tcp(db:3306)/app",
    "machine example.com login app password §",
    "machine example.com\n  login app\n  password §\n",
    "     2\t  login app\n     3\t  password §\n",
    "tool --password § --verbose",
    "tool --db-password=§",
    "keytool -list -storepass §",
    "openssl rsa -passin pass:§ -in a.pem",
    "mysql -u root -p§ app",
    "sshpass -p '§' ssh -p 22 host",
    "docker login -u app -p § registry.example.com",
    "redis-cli -h cache -a § ping",
    "curl -sS \\\n  -u app:§ \\\n  https://example.com",
    "htpasswd -bc .htpasswd app §",
    "ENV DB_PASSWORD §",
    "requirepass §",
    "CREATE USER app IDENTIFIED BY '§';",
    "ALTER ROLE app WITH PASSWORD '§';",
    "**Password**: `§`",
    "PASS=§",
    "MAILPASS=§\ndbpwd: §",
    "PASSWORD_ADMIN=§",
    'psk="§"',
    'password <- "§"',
    "password：§",
    "CREATE LOGIN app WITH PASSWORD = N'§';",
    "CREATE USER app IDENTIFIED BY §;",
    'secret := []byte("§")',
    'let password = String::from("§");',
    "<password><![CDATA[§]]></password>",
    "<name>fs.password</name>\n  <value>§</value>",
    '<property name="connection.password">§</property>',
    '<wsse:Password Type="PasswordText">§</wsse:Password>',
    '{"ParameterKey":"DbPassword","ParameterValue":"§"}',
    'get(url, auth=("app", "§"))',
    'req.SetBasicAuth("app", "§")',
    "gh secret set DB_PASSWORD --body '§'",
    "echo '§' | docker login -u app --password-stdin",
    "echo § | sudo -S ls",
    'echo "root:§" | chpasswd',
    'ConvertTo-SecureString "§" -AsPlainText',
    "sqlplus app/§@db\njdbc:oracle:thin:app/§@db:1521/x",
    "smbclient -U app%§ //files/a",
    "http -a app:§ example.com",
    "unzip -P § a.zip",
    "curl -H 'X-Password: §' example.com",
    "openssl enc -d -k § -in a",
  ])("%j", (template) => {
    expectMasked(template, ["open", "sesame"].join(""));
    expectMasked(template, `${draw("letters", 7)}${draw("digits", 2)}${draw("letters", 3)}`);
  });
});

describe("a value that looks like a secret goes from", () => {
  test.each([
    "The admin password is §, so log in first.",
    "define('DB_PASSWORD', '§');",
    'user.setPassword("§");',
    'os.getenv("API_KEY", "§")',
    'process.env.JWT_SECRET || "§"',
    'if (password === "§") {',
    "| API key | § |",
    "API key: §",
    "api_token:\n  §\nport: 80",
    "export API_TOKEN=\\\n  §",
    "aws configure set aws_secret_access_key §",
    "//registry.example.com/:_authToken=§",
    '{"auths":{"example.com":{"auth":"§"}}}',
    "client-key-data: §",
    "https://§@example.com/repo.git",
    "https://example.com/blob?sv=2024&sig=§&sp=r",
    "AccountName=app;AccountKey=§;EndpointSuffix=example.com",
    "https://hooks.slack.com/services/§",
    "Authorization: Basic §",
    "> Proxy-Authorization: §",
    '{"Authorization": "Token §"}',
    'req.Header.Set("Authorization", "Bearer §")',
    "send Bearer § with it",
    "-H 'X-Api-Key: §'",
    "PRIVATE-TOKEN: §",
    "Cookie: theme=dark; sid=§; csrf=§",
    "Set-Cookie: session=§; Path=/accounts; HttpOnly",
    "curl -b 'sid=§' https://example.com",
    "curl --cookie 'sid=§' https://example.com",
    "Your API key is §.",
    'User has answered your questions: "What is the password of the staging db?"="§". Go on.',
    "The key is §",
    "The password for the staging db is §",
    "AWS Secret Access Key [None]: §",
    "Unseal Key 1: §",
    "│ DB_PASSWORD │ § │",
    "config('DB_PASSWORD', default='§')",
    'variable "api_token" {\n  default = "§"\n}',
    "?next=a%3Ftoken%3D§",
    "REDISCLI_AUTH=§",
    "Authorization: Splunk §",
    '<meta-data android:name="app.API_KEY" android:value="§" />',
  ])("%j", (template) => {
    expectMasked(template, `${draw("base62", 23)}4`);
    expectMasked(template, draw("hex", 32));
  });
});

test("a key with the shape of a commit hash or a UUID goes from a variable, a header or a query", () => {
  for (const template of [
    "GITHUB_PAT=§",
    "TOKEN_CI: §",
    "x-functions-key: §",
    "/v1?key=§",
    "consumer_key: §",
  ]) {
    expectMasked(template, draw("hex", 40));
    expectMasked(template, [8, 4, 4, 4, 12].map((count) => draw("hex", count)).join("-"));
  }
});

test("a token that starts with a dash is not taken for a flag", () => {
  expectMasked("client.setApiKey('§')", `-7${draw("base62", 30)}`);
});

test("a password goes whole, whatever it holds", () => {
  expectMasked('password = "§"', "correct horse battery staple");
  expectMasked('{"password": "§", "n": 1}', 'ab\\"cd ef');
  expectMasked("postgres://app:§@db/app", "p@ssw#rd");
  expectMasked("API_TOKEN=§\nPORT=1", draw("base64", 5000));
  expectMasked("secret: >-\n  §\nport: 80", [64, 64, 20].map((count) => draw("base64", count)).join("\n  "));
  expectMasked("DB_PASSWORD=§", "open.says.me");
  expectMasked("api_key: §", `live.${draw("hex", 24)}`);
  expectMasked('DB_PASSWORD=§\npassword: "§"', "OPEN_SAYS_ME");
  expectMasked("DB_PASSWORD=§", "пароль-123");
});

test("a vendor's token goes without a name, also after an escape or a colour code", () => {
  for (const template of ["§", "a\\n§\\n", "x%3D§ ", "\u001b[32m§\u001b[0m", "(§)", "鍵は§です", "Use §."]) {
    expectMasked(template, `ghp_${draw("base62", 36)}`);
  }
});

test.each([
  "nvapi-",
  "tvly-dev-",
  "lsv2_pt_",
  "pcsk_",
  "sqp_",
  "HRKU-",
  "CFPAT-",
  "CCIPAT_",
  "pat-na1-",
  "dapi",
  "SK",
])("a token that begins with %s goes without a name", (prefix) =>
  expectMasked("Try § now.", prefix + draw("hex", 32)),
);

describe("a private key", () => {
  const marker = (word: string) => `-----${word} RSA ${"private key".toUpperCase()}-----`;
  const lines = [draw("base64", 64), draw("base64", 64), draw("base64", 64), `${draw("base64", 6)}==`];
  const [begin, end] = [marker("BEGIN"), marker("END")];

  test.each([
    ["as a file", `${begin}\n§\n${end}\nafter`, "\n"],
    ["with Windows line ends", `${begin}\r\n§\r\n${end}`, "\r\n"],
    ["in a JSON string", `{"pem":"${begin}\\n§\\n${end}\\n"}`, "\\n"],
    ["on one line", `${begin} § ${end}`, " "],
    ["in numbered lines", `1→${begin}\n     2→§\n     6→${end}`, "\n     3→"],
    ["in grep output", `${begin}\nkeys/a.pem-2-§\nkeys/a.pem-6-${end}`, "\nkeys/a.pem-3-"],
    ["in joined strings", `"${begin}\\n" +\n"§\\n" +\n"${end}"`, '\\n" +\n"'],
    ["cut off before its end", `${begin}\n§\n\nThe file was cut.`, "\n"],
    ["cut off in numbered lines", `${begin}\n     2\t§`, "\n     3\t"],
    ["cut off before its start", `$ tail a.pem\n§\n${end}`, "\n"],
  ])("goes %s", (_, template, lineBreak) => {
    const redacted = redact(template.replace("§", lines.join(lineBreak)));
    for (const line of lines) expect(redacted).not.toContain(line.slice(0, 6));
    expect(redacted).toStartWith(template.slice(0, template.indexOf("§")));
    expect(redacted).toEndWith(template.slice(template.indexOf("§") + 1).slice(-10));
  });

  test("goes when it is encrypted, or encoded once more", () => {
    const pem = [
      begin,
      "Proc-Type: 4,ENCRYPTED",
      `DEK-Info: AES-128-CBC,${draw("hex", 32).toUpperCase()}`,
      "",
      ...lines,
      end,
    ].join("\n");
    expect(redact(pem)).not.toContain(lines[0]);
    expectMasked("tls.pem: §\nkind: Secret", btoa(pem));
  });

  test("that code only mentions takes nothing with it", () => {
    const code = `if (pem.startsWith("${begin}")) return parseTraditionalPrivateKey(pem);\nconst last = "${end}";`;
    expect(redact(code)).toBe(code);
  });
});

describe("the environment", () => {
  test("gives away the values of secret-named variables, however they are spelled", () => {
    const secret = `a"b/${draw("lower", 8)}`;
    const text = `${secret} ${JSON.stringify(secret)} ${encodeURIComponent(secret)}`;
    expect(createRedactor({ MY_SERVICE_TOKEN: secret })(text)).toBe(`${MASK} "${MASK}" ${MASK}`);
  });

  test("keeps paths, switches, counts and names", () => {
    const env = {
      PWD: "/srv/App1",
      SSH_AUTH_SOCK: "/tmp/ssh-Xy12/agent.1",
      GOOGLE_APPLICATION_CREDENTIALS: "/home/dev/key.json",
      MAX_THINKING_TOKENS: "31999",
      GIT_AUTHOR_NAME: "Some Author",
      USE_TOKEN: "true",
      DB_PASSWORD: "postgres",
      EMPTY_SECRET: "",
    };
    const text = Object.values(env).join(" ");
    expect(createRedactor(env)(text)).toBe(text);
  });
});

test("a secret is still found after a long line of near-secrets of any sort", () => {
  const secret = draw("base62", 30);
  for (const beginning of NEAR_SECRETS) {
    expect(redact(`${beginning.repeat(2000)}\n\nAPI_KEY=${secret}`)).not.toContain(secret);
  }
});

test("a backslash at the end of an open value hides no secret on the next line, and a continued value is masked whole", () => {
  const redact = createRedactor({});
  expect(redact('password="\\\n"apiKey": "Zq81xKt0mPw4Lr7vNc2Hd9Js5Bg3Fy6Ea1Uo"')).not.toContain("Zq81");
  expect(redact('PASSWORD="Zq81xKt0\\\nmPw4Lr7v"')).toBe(`PASSWORD="${MASK}"`);
});
