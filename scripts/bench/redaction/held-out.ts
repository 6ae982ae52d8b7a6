// A model wrote these forms from memory of real tools and files. Do not fit a rule to one of them:
// they are here to measure the rules on text that the rules were not tried on.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the forms quote other languages
import type { Case } from "./cases.ts";
import type { Draw } from "./kinds.ts";

/** Texts with `§` in the place of a password that a person chose. */
const CHOSEN: Record<string, string> = {
  "wp-config": "define( 'DB_USER', 'wp' );\ndefine( 'DB_PASSWORD', '§' );",
  "Django databases": "'default': {\n    'USER': 'shop',\n    'PASSWORD': '§',\n    'HOST': 'db',\n}",
  "Rails fetch": "  password: <%= ENV.fetch('SHOP_DATABASE_PASSWORD') { '§' } %>",
  "Laravel env": "'password' => env('DB_PASSWORD', '§'),",
  "Spring default": "spring.datasource.password=${DB_PASS:§}",
  "Gradle signing": "release {\n    storePassword '§'\n    keyAlias 'upload'\n}",
  "Maven server":
    "<server>\n  <id>nexus</id>\n  <username>ci</username>\n  <password>§</password>\n</server>",
  "Tomcat users": '<user username="manager" password="§" roles="manager-gui"/>',
  "my.cnf": "[client]\nuser=backup\npassword=§\nhost=127.0.0.1",
  pgpass: "$ cat ~/.pgpass\ndb.example.com:5432:shop:shop_rw:§",
  "PgBouncer users": '$ cat userlist.txt\n"shop" "§"',
  msmtprc: "account work\nhost smtp.example.com\nuser ada\npassword §\ntls on",
  muttrc: 'set imap_user = "ada"\nset imap_pass = "§"',
  "fstab share": "//nas/media /mnt/media cifs username=ada,password=§,uid=1000 0 0",
  nmcli: "nmcli dev wifi connect Office password §",
  netsh: "    Security key           : Present\n    Key Content            : §",
  "net user": "net user deploy § /add",
  rabbitmqctl: "rabbitmqctl add_user shop §",
  "Redis AUTH": "127.0.0.1:6379> AUTH §\nOK",
  "Mongo user": 'db.createUser({ user: "shop", pwd: "§", roles: ["readWrite"] })',
  "SQL insert": "INSERT INTO users (email, password, role) VALUES ('ada@example.com', '§', 'admin');",
  "SQL update": "UPDATE accounts SET password = crypt('§', gen_salt('bf')) WHERE id = 4;",
  "psql table":
    " id | login |     password      \n----+-------+-------------------\n  1 | ada   | §\n(1 row)",
  "MySQL vertical row": "*************** 1. row ***************\n    user: ada\npassword: §\n  active: 1",
  "kubectl literal":
    "kubectl create secret generic db --from-literal=username=shop --from-literal=password=§",
  "kubectl describe": "    Environment:\n      DB_HOST:      db\n      DB_PASSWORD:  §\n    Mounts: <none>",
  "Helm set": "helm install db bitnami/postgresql --set auth.postgresPassword=§,auth.database=shop",
  "Compose Neo4j": "    environment:\n      NEO4J_AUTH: neo4j/§",
  "Compose health check": 'test: ["CMD", "mysqladmin", "ping", "-h", "localhost", "-p§"]',
  "docker inspect": '"Env": [\n    "MARIADB_ROOT_PASSWORD=§",\n    "LANG=C.UTF-8"\n],',
  "Dockerfile argument": "ARG NEXUS_PASSWORD=§\nRUN ./fetch.sh",
  "Ansible inventory": "web1 ansible_host=10.0.0.4 ansible_user=ops ansible_become_pass=§",
  "cloud-init": "chpasswd:\n  list: |\n    ubuntu:§\n  expire: false",
  "Terraform variable":
    'variable "db_password" {\n  description = "For the main database"\n  type = string\n  default = "§"\n}',
  "Terraform flag": "terraform apply -var 'admin_password=§' -auto-approve",
  "CloudFormation default": "  DBPassword:\n    Type: String\n    NoEcho: true\n    Default: §",
  "RDS flag": "aws rds create-db-instance --master-username shop --master-user-password § --engine postgres",
  "Secrets Manager":
    '"Name": "prod/db",\n"SecretString": "{\\"username\\":\\"shop\\",\\"password\\":\\"§\\"}",',
  Playwright: "await page.getByLabel('Password').fill('§');",
  Cypress: "cy.get('#password').type('§')",
  Selenium: 'driver.find_element(By.ID, "password").send_keys("§")',
  smtplib: 'server.login("ada@example.com", "§")',
  JDBC: 'DriverManager.getConnection("jdbc:mysql://db/shop", "root", "§");',
  mysqli: '$db = new mysqli("localhost", "root", "§", "shop");',
  Arduino: 'const char* ssid = "Office";\nconst char* password = "§";',
  "C macro": '#define WIFI_PASSWORD "§"',
  Elixir: 'config :shop, Shop.Repo,\n  username: "postgres",\n  password: "§",\n  pool_size: 10',
  Clojure: '{:dbtype "postgres" :user "shop" :password "§"}',
  "Python repr": "Settings(host='db', user='shop', password='§', debug=False)",
  "Go struct print": "config loaded: {Host:db Port:5432 User:shop Password:§ Debug:false}",
  "PHP print_r": "Array\n(\n    [user] => shop\n    [password] => §\n)",
  "form post": "curl -d 'username=ada&password=§' https://example.com/login",
  "multipart form": 'Content-Disposition: form-data; name="password"\r\n\r\n§\r\n--boundary--',
  "expect script": 'expect "Password:"\nsend "§\\r"',
  lftp: "lftp -u deploy,§ ftp.example.com",
  "Elasticsearch reset": "Password for the [elastic] user successfully reset.\nNew value: §",
  "MySQL first start": "[Note] A temporary password is generated for root@localhost: §",
  "chat login": "You can log in to staging with ada@example.com / §",
  "chat password": "ssh in as deploy, the password is §",
  "README table": "| Role | Email | Password |\n|---|---|---|\n| Admin | ada@example.com | § |",
  "README list": "- **Username:** admin\n- **Password:** §",
  "browser export": "name,url,username,password,note\nexample.com,https://example.com/,ada,§,",
  "German note": "Zugang zum Testserver\nBenutzer: ada\nKennwort: §",
  "Spanish chat": "El usuario es ada y la contraseña es §",
  "Chinese note": "数据库账号：root，密码：§",
  "Cisco user": "username admin privilege 15 secret 0 §",
};

/** Texts with `§` in the place of 32 random letters and digits. */
const ISSUED: Record<string, string> = {
  "AWS credentials CSV": "Access key ID,Secret access key\nEXAMPLEID,§",
  "AWS session": '"Credentials": {\n    "SessionToken": "§",\n    "Expiration": "2026-01-01T00:00:00Z"\n}',
  "SSM parameter": '"Name": "/shop/prod/api_key",\n"Type": "SecureString",\n"Value": "§",\n"Version": 3',
  "SSM put": "aws ssm put-parameter --name /shop/api-token --type SecureString --value §",
  "presigned URL": "https://b.s3.amazonaws.com/a.zip?X-Amz-Expires=600&X-Amz-Security-Token=§&x-id=GetObject",
  "Azure principal": '{\n  "appId": "shop",\n  "displayName": "ci",\n  "password": "§",\n  "tenant": "t"\n}',
  "Azure storage keys": '{\n  "keyName": "key1",\n  "permissions": "FULL",\n  "value": "§"\n}',
  "Azure registry table": "USERNAME    PASSWORD\n----------  --------------------------------\nshopacr     §",
  "Service Bus": "Endpoint=sb://shop.example.net/;SharedAccessKeyName=Root;SharedAccessKey=§",
  "gcloud key": "displayName: maps\nkeyString: §\nuid: 12",
  "gcloud secret": 'printf "§" | gcloud secrets create api-token --data-file=-',
  "Terraform output": 'Outputs:\n\nclient_secret = "§"\nregion = "eu-west-1"',
  "Terraform plan": '  ~ auth_token = "old" -> "§"',
  "Vault read":
    "Key                Value\n---                -----\nlease_duration     1h\npassword           §",
  "Vault AppRole": "vault write auth/approle/login role_id=shop secret_id=§",
  "Heroku config": "=== shop Config Vars\nLANG:            en_US.UTF-8\nSESSION_SECRET:  §",
  "Fly secrets": "fly secrets set COOKIE_SIGNING_KEY=§ -a shop",
  "Netlify variable": "netlify env:set CMS_API_TOKEN §",
  "dotnet secrets": 'dotnet user-secrets set "Mail:ApiKey" "§"',
  setx: 'setx WEATHER_API_KEY "§"',
  fish: "set -gx DEPLOY_TOKEN §",
  "declare output": 'declare -x CI_JOB_TOKEN="§"',
  "systemd unit": '[Service]\nEnvironment="METRICS_TOKEN=§"',
  "Kubernetes Secret": "kind: Secret\nmetadata:\n  name: mail\nstringData:\n  smtp: §",
  kubeconfig: "users:\n- name: ci\n  user:\n    token: §",
  "kubeadm join": "kubeadm join 10.0.0.1:6443 --token § --node-name w1",
  "runner config": '[[runners]]\n  name = "docker"\n  token = "§"',
  "gh hosts": "github.com:\n    oauth_token: §\n    git_protocol: https",
  "git remote": "origin\thttps://oauth2:§@git.example.com/shop/app.git (fetch)",
  yarnrc: 'npmScopes:\n  shop:\n    npmAuthToken: "§"',
  "gem credentials": "---\n:rubygems_api_key: §",
  "NuGet push": "dotnet nuget push shop.nupkg -k § -s https://nuget.example.com",
  "cargo login": "cargo login §",
  ngrok: "ngrok config add-authtoken §",
  Jupyter: "    To access the server, open:\n        http://127.0.0.1:8888/lab?token=§",
  "Jenkins first start": "Please use the following password to proceed to installation:\n\n§\n\n",
  WireGuard: "[Peer]\nPresharedKey = §\nAllowedIPs = 10.0.0.2/32",
  rclone: "[store]\ntype = b2\naccount = 0012\nkey = §",
  "MinIO alias": "mc alias set local http://localhost:9000 minio §",
  "Sentry DSN": 'Sentry.init({ dsn: "https://§@o1.ingest.example.io/42" });',
  "MCP server arguments": '"args": ["-y", "search-mcp", "--api-key", "§"]',
  "MCP server variables": '"env": { "SEARCH_API_KEY": "§" }',
  "Postman variable":
    '{\n  "key": "accessToken",\n  "value": "§",\n  "type": "secret",\n  "enabled": true\n}',
  "HAR cookie": '"cookies": [{"name": "PHPSESSID", "value": "§", "httpOnly": true}]',
  "curl cookie jar": "#HttpOnly_example.com\tFALSE\t/\tTRUE\t0\tsessionid\t§",
  "curl verbose": "< HTTP/2 200\n< set-cookie: _shop_session=§; path=/; secure",
  "requests cookies": "requests.get(url, cookies={'sessionid': '§'})",
  "fetch header": 'fetch(url, { headers: { "x-auth-token": "§" } })',
  "nginx header": 'proxy_set_header X-Api-Key "§";',
  "OAuth answer": '{"token_type":"bearer","expires_in":3600,"refresh_token":"§"}',
  "OAuth fragment": "https://app.example.com/cb#access_token=§&state=1",
  "access log": '10.0.0.9 - - [01/Jan/2026:10:00:00 +0000] "GET /v1/rates?apikey=§ HTTP/1.1" 200 512',
  "JWT signing": 'jwt.sign({ id: user.id }, "§", { expiresIn: "1h" });',
  "client constructor": 'const weather = new WeatherClient("§");',
  "local storage": 'localStorage.setItem("authToken", "§");',
  "Android string": '<string name="maps_api_key" translatable="false">§</string>',
  "Swift constant": 'private static let clientSecret: String = "§"',
  "one-time password URI": "otpauth://totp/Shop:ada?secret=§&issuer=Shop",
  "error message": "Error: invalid API key provided: §",
  "chat token": "here's my token, use it for the deploy: §",
};

const WORDS = ["Maple", "harbor", "Tiger", "velvet", "Copper", "meadow", "Rocket"];

/** Each form once. Chosen passwords take turns at being a word and a year, the same with a sign, and two words. */
export function drawHeldOutCases(draw: Draw): Case[] {
  const chosen = Object.entries(CHOSEN).map(([form, template], at) => {
    const ending = [`20${draw("digits", 2)}`, `${draw("digits", 3)}!`, "lantern"][at % 3];
    return { kind: "chosen password", form, template, secret: `${WORDS[at % WORDS.length]}${ending}` };
  });
  const issued = Object.entries(ISSUED).map(([form, template]) => {
    return { kind: "issued key", form, template, secret: draw("base62", 32) };
  });
  return [...chosen, ...issued].map(({ template, ...rest }) => ({
    ...rest,
    text: template.replace("§", rest.secret),
  }));
}
