// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the forms quote the shell
import { describe, test } from "bun:test";
import { seededDraw } from "../../scripts/bench/redaction/kinds.ts";
import { expectMasked } from "./expect-masked.ts";

const draw = seededDraw(11);
const RANDOM = [`${draw("base62", 27)}4`, draw("hex", 32)];
const ANY = [...RANDOM, "opensesame", "Winter2031!", "quiet_river_password"];

function goes(title: string, secrets: string[], templates: string[]) {
  describe(title, () => {
    test.each(templates)("%j", (template) => {
      for (const secret of secrets) expectMasked(template, secret);
    });
  });
}

goes("every cookie of a list goes from", RANDOM, [
  ".example.com\tTRUE\t/\tTRUE\t\tvisit\t§",
  "visit\t§\t.example.com\t/\tSession\t40",
  'Cookie: who=o\'b; ids=[1,"a"]; sid=§',
  '"Set-Cookie": ["a=1; Path=/", "b=§; Path=/"]',
  "Set-Cookie: a=1; Path=/, b=§; Path=/",
  '{"name":"Cookie","value":"a=1; b=§"}',
  "curl example.com \\\n  -H 'x: a | b' \\\n  -b 'one=§'",
  'Cookie: ui={"a":1}; flag; empty=; sid=§',
  'Cookie: a="§"; b=§;c=§',
  "Cookie: seen=Mon Jan 5 2026; cart[0]=1; sid=§",
  '{"cookie":"ui=\\"a\\"; sid=§"}',
  "curl example.com -b 'lang=en; one=§; two=§' -o out",
  'curl -sb "lang=en; one=§" example.com',
  "curl example.com -b $'lang=en; one=§'",
  `curl example.com \\\n${"  -H 'x-filler: a, b, c, d, e, f, g' \\\n".repeat(40)}  -b 'a=1; one=§' \\\n  -u app:§`,
  "cookies = {'lang': 'en', 'one': '§', 'two': '§'}",
  ".example.com\tTRUE\t/\tFALSE\t1900000000\tvisit\t§\n.example.com\tTRUE\t/\tFALSE\t0\tlang\ten",
  '[\n  {\n    "domain": ".example.com",\n    "hostOnly": false,\n    "name": "visit",\n    "value": "§"\n  }\n]',
  '{"name":"visit","value":"§","domain":"example.com","path":"/"}',
  "Name\tValue\tDomain\tPath\nvisit\t§\texample.com\t/\nlang\ten\texample.com\t/",
]);

goes("the password of an address goes from", ANY, [
  "proxy=app:§@proxy.example.com:3128",
  "postgres://app:§@/shop?host=/run/db",
  "mysql://app:§@:3306/shop amqp://app:§@",
  "_redis://app:§@cache_ and ~~ftp://app:§@old~~ and *ftp://app:§@new*!",
  "[db](mysql://app:§@db) |mysql://app:§@db|",
  "postgres://app:§@<host>/shop postgres://app:§@{{host}}/shop",
  "postgres://${DB_USER:-app}:§@db postgres://${DB_USER:-app}:${LOGIN:-§}@db",
  "smtp://ada@example.com:§@mail.example.com:587",
  "app:§@unix(/run/db.sock)/shop app:§@/shop",
]);

goes("a flag's value goes from the next item of", ANY, [
  "command: [server, --requirepass, §]",
  "Args:\n  --password\n  §\n  --port",
  '"--password" "§"',
  '["server", "--db-password", "§", "--port", "80"]',
  "['--password','§']",
  '{\\"args\\":[\\"--password\\",\\"§\\"]}',
  '     4→    "--password",\n     5→    "§",',
  'args:\n- "--password"\n- "§"\n- --port',
  "+  - --masterauth\n+  - §",
  "<string>--password</string>\n  <string>§</string>",
  "tool --password \\\n  § --port 80",
  '["redis-cli", "-a", "§", "ping"]',
  '[\n  "curl",\n  "-u",\n  "app:§"\n]',
  "command:\n  - redis-cli\n  - -a\n  - §",
  '["docker", "login", "-u", "app", "-p", "§"]',
  '["sshpass", "-p", "§", "ssh", "-p", "22"]',
]);

goes("a password goes from behind YAML's tags and anchors in", ANY, [
  '"password": !!str §',
  "password:\n  !!str §",
  "password: &login §\nagain: *login",
  'password: &login !!str "§"',
  "  password: !unsafe '§'",
  "password: !!binary |\n  §",
  "password: &login >- # staging\n  §",
  "- name: DB_PASSWORD\n  value: !!str §",
]);

goes("a default goes from", ANY, [
  "run ${DB_PASSWORD-§} now",
  "run ${DB_PASSWORD:-§} now",
  'DB_PASSWORD="${LOGIN:-§}"',
  ": ${DB_PASSWORD:=§}",
  "DB_PASSWORD=${LOGIN-§}",
  "DB_PASSWORD=${ONE:-${TWO:-§}}",
  'X=${DB_PASSWORD:-"§"}',
  '@Value("${mail.password:§}")',
  "tool --password ${LOGIN:-§}",
  'os.environ.get("DB_PASSWORD", "§")',
  'password = os.getenv("LOGIN", "§")',
  "password: process.env.LOGIN ?? '§',",
  "password: \"{{ login | default('§') }}\"",
  'password: str = Field(default="§")',
]);

goes(
  "a password with a quote in it goes whole from a bare value:",
  ["it's4me", 'a"b4cde', "x9`yz"],
  ["DB_PASSWORD=§\nPORT=80", "password: §\nport: 80", "postgres://app:§@db"],
);
goes(
  "a password goes whole with its escaped quote:",
  ["it''s4me", "it'\\''s4me", `it'"'"'s4me`, 'a"b'],
  ["password: '§'\nport: 80", "export DB_PASSWORD='§' && run"],
);

goes(
  "a password of plain words goes from a settings file:",
  [
    "shop_admin_pass",
    "mysecret",
    "SuperSecretPassword",
    "open.says.me",
    "blue_kettle_song",
    "abcd efgh ijkl mnop",
  ],
  [
    "db:\n  user: shop\n  password: §\n  port: 80",
    "[db]\npassword = §\nport = 80",
    "db.password=§",
    "     7→  secret: §",
  ],
);
goes(
  "a password of plain words goes from a sentence:",
  ["sunflower", "blue_kettle_song", "481516"],
  [
    "The password is §.",
    "the password for the wiki is `§` for now",
    "I changed the password to '§' today",
    'account.setPassword("§")',
  ],
);

goes("a value goes from another field of its record in", ANY, [
  '{"field": "db_password", "value": "§"}',
  "   - name: DB_PASSWORD\n-    value: §\n+    value: §",
  "app.yml:7:  - name: DB_PASSWORD\napp.yml-8-    value: §",
  'env {\n  name = "DB_PASSWORD"\n\n  value = "§"\n}',
  '<setting name="Password" as="String">\n  <value>§</value>',
  'resource "vault_item" "db_password" {\n  value = "§"\n}',
  '{"name": "Admin password", "value": "§"}',
  '{"label": "password", "secureValue": "§"}',
  '{"name": "DB_PASSWORD", "slotSetting": false, "value": "§"}',
  '[{"value":"§","name":"DB_PASSWORD"},{"value":"eu-west-1","name":"REGION"}]',
  '{\\"Name\\":\\"/shop/db/password\\",\\"Type\\":\\"String\\",\\"Value\\":\\"§\\"}',
  '{\n  "OutputKey": "AdminPassword",\n  "Description": "For the console",\n  "OutputValue": "§"\n}',
  '{\n  "name": "db-password",\n  "tags": {\n    "team": "shop"\n  },\n  "value": "§"\n}',
  '{\n  "Name": "/shop/smtp",\n  "Type": "SecureString",\n  "Value": "§"\n}',
  '{\n  "Name": "shop/smtp",\n  "SecretString": "§"\n}',
  '{\n  "id": "https://shop.vault.azure.net/secrets/smtp/1",\n  "value": "§"\n}',
  '"db_password": {\n  "type": "string",\n  "value": "§"\n},\n"region": {\n  "value": "eu-west-1"\n}',
  '{"login":{"sensitive":true,"type":"string","value":"§"},"region":{"sensitive":false,"value":"eu-west-1"}}',
  '"attributes": {\n  "length": 16,\n  "min_special": 0,\n  "result": "§"\n}',
  'set {\n  name  = "auth.rootPassword"\n  value = "§"\n}',
  '  + environment {\n      + name  = "DB_PASSWORD"\n      + type  = "PLAINTEXT"\n      + value = "§"\n    }',
  '  - environment {\n      - name  = "DB_PASSWORD" -> null\n      - value = "§" -> null\n    }',
  '    name  = "DB_PASSWORD"\n  ~ value = "§" -> "§"',
  '     1→variable "admin_password" {\n     2→  type    = string\n     3→  default = "§"\n     4→}',
  "- value: §\n  name: DB_PASSWORD\n- value: eu-west-1\n  name: REGION",
  "- name: DB_PASSWORD\n  # for staging\n  value: §\n- name: REGION\n  value: eu-west-1",
  "db_password:\n  value: §",
  "Name  : REGION\nValue : eu-west-1\n\nName  : DB_PASSWORD\nValue : §",
  "Name: REGION\nValue: eu-west-1\nName: DB_PASSWORD\nValue: §",
  '<Parameter value="§" override="false" name="db.password"/><Parameter value="eu-west-1" name="region"/>',
  "<property><name>db.password</name><final>true</final><value>§</value></property>",
  "az keyvault secret set --vault-name shop --name smtp --value '§'",
  "cli put \\\n  --name /shop/db_password \\\n  --overwrite \\\n  --value §",
  "ParameterKey=Region,ParameterValue=eu-west-1 ParameterKey=DbPassword,ParameterValue=§",
  "apiVersion: v1\ndata:\n  dsn: §\n  other: §\nkind: Secret\nmetadata:\n  name: shop-database",
]);

goes("a value goes from its column in", ANY, [
  "id,password\n1,§",
  "user,password,role\nada,§,admin\nbob,§,viewer\n\nthanks,everyone,here",
  '"Login";"Note";"Password"\r\n"ada";"a; b";"§"\r\n',
  "     1\temail,password\n     2\tada@example.com,§",
  '{"out":"login,password\\nada,§\\nbob,§"}',
  "host\tpassword\tport\ndb\t§\t5432",
  "+------+----------+\n| user | password |\n+------+----------+\n| ada  | § |\n+------+----------+",
  "| Account | Password |\n| :-- | :-- |\n| ada | `§` |",
  "User name,Console password,Sign-in URL\nada,§,https://example.com",
  "Name         Sticky    Value\n-----------  --------  -----\nREGION       False     eu-west-1\nDB_PASSWORD  False     §",
  "key,value\nregion,eu-west-1\ndb_password,§",
  "┌──────┬───────┐\n│ NAME │ VALUE │\n├──────┼───────┤\n│ DB_PASSWORD │ § │\n└──────┴───────┘",
  "INSERT INTO staff (id, password, name)\nVALUES (1, '§', 'Ada'),\n  (2, '§', 'Bob');",
  "用户名,密码\nada,§",
]);

goes("a random value goes from", RANDOM, [
  "|  Name  | /shop/api_key |\n|  Type  | String |\n|  Value | § |",
  "ROW\t/shop/smtp\tSecureString\t§\t1",
  "login, password\nada, §",
  '{"primaryKey": "§"}',
  "Authorization: Bearer ${LOGIN:-§}",
  "PARAMETER\t/shop/api_token\tString\t§\t3",
  "SHOP_API_KEY,§",
  "service,api_key\nmaps,§",
  "KeyName    Permissions    Value\n---------  -------------  -----\nkey1       Full           §",
  '"api_keys": ["§", "§"]',
  "tokens:\n  - §\n  - §",
  "secrets:\n  mail: §\n  maps: §",
]);
goes("a key goes from a sentence:", [`abc-${draw("base62", 36)}`], ["try the key § again"]);

goes(
  "a password goes after its name in Chinese, Japanese, Korean or Russian:",
  [...RANDOM, "Winter2031", "sunflower"],
  [
    "服务器密码：§，请保密",
    "密码是§。",
    "管理員密碼為 §",
    "把密码改成§",
    '{"数据库密码": "§"}',
    "パスワードは§です",
    "パスワードは「§」です",
    "管理者パスワード: §",
    "비밀번호는 §입니다",
    "DB 비밀번호 : §",
    "Пароль: §",
    "Пароль от БД: §",
    "비밀번호가 §입니다",
    "пароль от тестовой базы — §, не теряй",
    "ПАРОЛЬ=§",
  ],
);
goes("a key goes after its name in those languages:", RANDOM, [
  "密钥：§",
  "APIキーは§です",
  "토큰: §",
  "вот токен § для бота",
  "ключ доступа: §",
]);

goes("a password that only its place marks goes from", ANY, [
  "db.example.com:5432:shop:app:§\n*:*:*:report:§",
  'echo "localhost:6432:*:app:§" >> ~/.pgpass',
  "cf login -a api.example.com -u ada -p § -o shop",
  "cqlsh db -u cassandra -p §",
  "ipmitool -H bmc -U ADMIN -P § power status",
  "rabbitmqctl add_user app §",
  "127.0.0.1:6379> AUTH §",
  "lftp -u ada,§ files.example.com",
  "net user ada § /add",
  "htpasswd -bc users ada § && ls",
  "security add-generic-password -a ada -s shop -w §",
  "printf '%s' '§' | docker login -u ada --password-stdin",
  'docker login -u ada --password-stdin <<< "§"',
  "chpasswd <<< 'root:§'",
  'echo "§" > /run/secrets/db_password',
  'smtp.login("ada@example.com", "§")',
  "await page.getByLabel('Password').fill('§')",
  "Credentials: ada / §",
]);

goes(
  "a password that is a plain word goes from",
  ["marzipan", "QuietHarbour"],
  [
    "login: ada / password: §",
    "{user: ada, password: §}",
    "Config{User:ada Password:§ Host:db}",
    "my password is § and the host is db",
    "Your new password: §",
    "- Password: § (change it later)",
    "user     | ada\npassword | §",
    "create role app login password '§';",
    "bindpw §",
    'adminPassword     §\n  password "§";',
    "skopeo copy --src-creds ada:§ docker://a docker://b",
    'dotnet user-secrets set "Db:Password" "§"',
  ],
);

goes(
  "an unquoted password goes whole from",
  ["q7&Rt4=wZp2k", "salt&vinegar=9x", "Qx;ab=7Lmnop", "amber kettle window river"],
  ["DB_PASSWORD=§\nPORT=80", "password: §", "db.password=§", "password = §"],
);

goes("a secret that a sentence or a command leads up to goes from", RANDOM, [
  "$ echo $API_TOKEN\n§",
  '$ terraform output -raw db_password\n"§"',
  "$ printenv STRIPE_KEY\n§",
  "Here is the token for staging:\n\n§",
  "The token that I got from the dashboard is §",
]);

const CHOSEN = ["Winter2031", "otter482!", "r7#Kq$2mVx"];

goes(
  "a password goes after its name in a language with Latin letters:",
  [...RANDOM, ...CHOSEN],
  [
    "la contraseña de la base es §",
    "SENHA_BANCO=§",
    "a senha do painel é §",
    "Kennwort: §",
    "das Passwort für den Server lautet §",
    "le mot de passe est §",
    "la password è §",
    "Wachtwoord: §",
    '{"hasło": "§"}',
  ],
);

goes(
  "a password goes from the argument of a call that takes one:",
  [...RANDOM, ...CHOSEN],
  [
    'pymysql.connect("db", "app", "§", "shop")',
    "new PDO($dsn, 'app', '§');",
    'create_superuser("ada", "ada@example.com", "§")',
    'await signInWithEmail(getAuth(), "ada@example.com", "§")',
    'await bcrypt.hash("§", 10)',
    'Password: aws.String("§"),',
    'password: Secret::new("§".to_string()),',
    "SET password = crypt('§', gen_salt('bf'))",
  ],
);
goes("a key goes from the argument of a call that takes one:", RANDOM, [
  "createHmac('sha256', '§')",
  "jwt.verify(token, '§')",
  'maps = MapsClient("§")',
  "secret = new TextEncoder().encode('§')",
]);

goes("a password goes from behind an account, a dash or a command that prints it:", CHOSEN, [
  "try ada@example.com / § on staging",
  "Login: `ada` / `§`.",
  "Password - §",
  "password for staging → §",
  "pw is §",
  "$ echo $DB_PASSWORD\n§",
  "$ cat password.txt\n§",
  "$ kubectl get secret db -o jsonpath='{.data.password}' | base64 -d\n§",
  "DB_PASSWORD_REPLICA=§",
]);

goes(
  "a token with the shape of a hash goes from",
  [draw("hex", 40)],
  [
    "call it with token § next time",
    "$ gh auth token\n§",
    "$ wandb login §",
    "vault write auth/approle/login secret_id=§",
  ],
);

goes(
  "a password that could be a variable goes where none can stand:",
  ["marzipan", "quiet_river7"],
  [
    "helm install db --set db.password=§,db.name=shop",
    'password: <%= ENV.fetch("DB_PASSWORD") { "§" } %>',
    '<entry key="db.password" type="string">§</entry>',
    'Content-Disposition: form-data; name="password"\r\n\r\n§\r\n--end--',
    "user ada\npassword §\ntls on",
    "The password is §, so try again.",
    "    [db]\n    password = §",
  ],
);

test("a dotted token goes from a flag, and Docker's encoded logins go with no name", () => {
  expectMasked("join --token § --name a", "kelpab.qmtqvko773o8q8ew");
  expectMasked("config: §", btoa(JSON.stringify({ auths: { "example.com": { auth: RANDOM[0] } } })));
});

test("a value that the shell glues together goes whole", () => {
  expectMasked("DB_PASSWORD='§ run", "ab'cd42ef");
  expectMasked("DB_PASSWORD=§ run", "ab\\ cd42");
});
