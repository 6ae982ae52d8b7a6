import { isPlaceholder, looksRandom } from "./looks.ts";
import { allMatches, endOf, groupOf, matchesAt, matchFrom, SAMPLE_CHARS, type Span, scan } from "./values.ts";

/** How each vendor's tokens begin. Each must end in one of `- _ . A J`, which is all that the scan stops at. */
const PREFIXES = [
  "sk-", // OpenAI, Anthropic, OpenRouter and others
  "[sr]k_(?=(?:live|test|prod)_|[A-Za-z\\d]{16})", // Stripe and others
  "whsec_",
  "gh[pousr]_",
  "github_pat_",
  "gl(?:pat|rt|dt|ptt|cbt)-",
  "gl(?:sa|c)_", // Grafana
  "gsk_", // Groq
  "xox[a-z][-.]", // Slack
  "xapp-",
  "xai-",
  "xkeysib-", // Brevo
  "A(?=Iza)", // Google
  "GOCSPX-",
  "ya29\\.",
  "A(?=TATT)", // Atlassian
  "AGE-SECRET-KEY-",
  "SG\\.", // SendGrid
  "npm_",
  "pypi-",
  "pplx-",
  "pscale_",
  "pul-",
  "hf_",
  "hv[sb]\\.", // Vault
  "r8_", // Replicate
  "rubygems_",
  "do[por]_v1_", // DigitalOcean
  "dckr_pat_",
  "dp\\.(?:pt|st)\\.", // Doppler
  "shp(?:at|ca|pa|ss)_", // Shopify
  "sq0(?:atp|csp)-", // Square
  "sbp_", // Supabase
  "sb_secret_",
  "sntry[su]_", // Sentry
  "lin_api_",
  "ntn_", // Notion
  "nfp_", // Netlify
  "figd_",
  "tskey-",
  "PMAK-", // Postman
  "NRAK-", // New Relic
  "nvapi-",
  "tvly-",
  "lsv2_", // LangSmith
  "pcsk_", // Pinecone
  "sq[apu]_", // SonarQube
  "HRKU-", // Heroku
  "CFPAT-", // Contentful
  "CCIPAT_", // CircleCI
  "pat-(?:na|eu)1-", // HubSpot
  "A[KS]IA(?=[A-Z0-9]{16}\\b)", // AWS
  "key-(?=[0-9a-f]{32}\\b)", // Mailgun
  "secret_(?=[A-Za-z0-9]{43}\\b)", // Notion
  "(?:bot)?\\d{8,10}:A(?=A[\\w-]{33})", // Telegram
  "[MNO][\\w-]{23,25}\\.[\\w-]{6}\\.(?=[\\w-]{27})", // Discord
  "eyJ", // JWT, or other encoded JSON
];

/** A token starts a word, also after an escaped line break, a percent escape or a colour code. */
const WORD_START = String.raw`(?:^|[^A-Za-z\d]|\\[nrt]|%[\dA-F]{2}|\[[\d;]{1,9}m)`;
// Looking back from one rare character is several times faster than trying every prefix at every position.
const PREFIX_END = new RegExp(
  String.raw`[-_.AJ](?=[\w.-]{16})(?<=${WORD_START}(${PREFIXES.join("|")}))`,
  "g",
);
const REST = /[\w-]*(?:\.[\w-]{12,}){0,3}={0,2}/y;
/** The group matches in a JWT, and in Docker's logins, which begin with `{"auths":`. */
const JWT_REST =
  /(?:(?!hdXRocyI6)[\w=-]*)?(hdXRocyI6[\w+/=]*|\.[\w=-]*\.[\w-]+(?:\.[\w-]{8,}){0,2}|\.eyJ[\w-]*)?/y;
/** Databricks and Twilio, whose prefixes have no such character. */
const HEX_TOKEN = /(?:dapi|SK)[\da-f]{32}\b/y;

/** Finds tokens that their own shape gives away: vendors' keys and JWTs. */
export function findTokens(text: string, found: Span[]): void {
  scan(PREFIX_END, text, (hit) => {
    const prefix = hit[1] ?? "";
    const rest = matchFrom(prefix === "eyJ" ? JWT_REST : REST, text, endOf(hit));
    const end = endOf(hit) + (rest?.[0].length ?? 0);
    const isToken = prefix === "eyJ" ? rest?.[1] : /^A[KS]IA/.test(prefix) || isTokenBody(rest?.[0] ?? "");
    if (isToken) found.push([endOf(hit) - prefix.length, end]);
    return end;
  });
  for (const hit of matchesAt(HEX_TOKEN, text, "dapi", "SK")) found.push([hit.index, endOf(hit)]);
}

/** Tells a token from a name that begins the same way, such as `npm_config_user_agent`. */
function isTokenBody(body: string): boolean {
  const sample = body.slice(0, SAMPLE_CHARS);
  return (
    body.length >= 16 && !isPlaceholder(sample) && (/[A-Za-z\d]{20}/.test(sample) || looksRandom(sample))
  );
}

const MARKER = /PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+/g;
const CLOSING_LABEL = /(?<=(END [A-Z\d ]{0,20}?))/y;
/** How the common key formats begin once encoded, for a key that has lost its markers or is encoded twice. */
const BARE_KEY =
  /MII[\w+/]{3}IBA(?:DANBg|AK[BC])|MIGHAgEAMB|MHcCAQEE[\w+/]{24}|MC4CAQAwBQ|b3BlbnNzaC1rZXktdjE|LS0tLS1CRUdJTiB(?:QUklW|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)/g;
const RUN = /(?:[A-Za-z\d+/=]|\\\/){16,}/g;
/** A last line that is too short to be a run, after whatever a tool puts in front of each line. */
const SHORT_LINE =
  /(?:\r?\n|(?:\\+r)?\\+n)[ \t]{0,20}(?:\d{1,7}(?:→|\\?t|\t|[:-]))?[A-Za-z\d+/=]{1,15}(?=$|[\r\n"'\\…]|\.\.\.)/y;
/** Room between two lines of a key for line numbers, a file name, quotes or the headers of an encrypted key. */
const MAX_GAP = 160;
const MAX_KEY_CHARS = 16_000;

/** Finds the body of a private key, however its lines are numbered, quoted or escaped, and with either marker cut off. */
export function findPrivateKeys(text: string, found: Span[]): void {
  let done = 0;
  const take = (sign: RegExpExecArray, body: Span | undefined): number => {
    if (body) found.push(body);
    done = Math.max(endOf(sign), body?.[1] ?? 0);
    return done;
  };
  // A plain search is several times faster than the pattern, and few texts have a marker.
  if (text.includes("VATE KEY") || text.includes("Private-Lines")) {
    scan(MARKER, text, (marker) => {
      const closing = matchFrom(CLOSING_LABEL, text, marker.index)?.[1];
      if (!closing) return take(marker, bodyAfter(text, endOf(marker)));
      const from = Math.max(done, marker.index - MAX_KEY_CHARS);
      return take(marker, bodyBefore(text, from, marker.index - closing.length));
    });
  }
  scan(BARE_KEY, text, (start) => take(start, bodyAfter(text, start.index)));
}

function bodyAfter(text: string, from: number): Span | undefined {
  let start: number | undefined;
  let end = from;
  for (let line = nextLine(text, end); line; line = nextLine(text, end)) {
    start ??= line[0];
    end = line[1];
  }
  if (start === undefined) return undefined;
  const closing = text.slice(end, end + MAX_GAP).search(/-{4,5} ?END /);
  if (closing >= 0)
    return [start, end + text.slice(end, end + closing).replace(/(?:\s|\\+[rn])+$/, "").length];
  return [start, end + (matchFrom(SHORT_LINE, text, end)?.[0].length ?? 0)];
}

/** The next line of key material, if one starts within the gap and before any marker. */
function nextLine(text: string, from: number): Span | undefined {
  const near = text.slice(from, from + MAX_GAP + 64);
  const marker = near.indexOf("----");
  for (const run of allMatches(RUN, near)) {
    if (run.index > MAX_GAP || (marker >= 0 && marker < run.index)) break;
    if (!isKeyLine(run[0])) continue;
    const start = from + run.index;
    const isAfterEscape = text[start - 1] === "\\";
    return [isAfterEscape ? start + 1 : start, start + (matchFrom(RUN, text, start)?.[0].length ?? 0)];
  }
  return undefined;
}

function bodyBefore(text: string, from: number, to: number): Span | undefined {
  const lines = allMatches(RUN, text.slice(from, to)).filter((run) => isKeyLine(run[0]));
  let start = to;
  for (const line of lines.reverse()) {
    if (start - (from + endOf(line)) > MAX_GAP) break;
    start = from + line.index;
  }
  return start < to ? [start, from + text.slice(from, to).search(/(?:-{4,5} ?)?$/)] : undefined;
}

function isKeyLine(run: string): boolean {
  const isHash = /^[\da-f]+$/.test(run);
  return !isHash && (run.length >= 60 ? /[A-Za-z]/.test(run) : looksRandom(run) || run.startsWith("MII"));
}

/** A word of a recovery phrase. The standard list lacks the commonest words of a sentence. */
const SEED_WORD = String.raw`(?!(?:the|and|for|with|your|are|from|not|was)\b)[a-z]{3,8}\b(?![=:])`;
/** Twelve to twenty-four words, in a row or in a list, that open a value or a line soon after a name for them. */
const RECOVERY_PHRASE = new RegExp(
  String.raw`(?:monic(?<=mnemonic)(?!s)|(?:phrase|words\b)(?<=(?:seed|recovery|backup|secret|pass|from).?\w{5,6})|seed(?="? ?[:=]|\.txt))[\s\S]{1,120}?(?<=[:="'\x60\n\t→] {0,8}|\bis |1[.)] )(${SEED_WORD}(?:[\s,"'→\d.)]{1,16}${SEED_WORD}){11,23})`,
  "dgi",
);
/** A key in hexadecimal, in Bitcoin's import format, or as Solana's list of bytes. It needs a name, as a hash looks the same. */
const WALLET_KEY =
  /(?:pk|priv\w{0,20}|key(?:pair|(?<=(?:from|secret)_?key))|wallet|signer|ployer|counts(?<=accounts)|seed|wif|solana\/id)(?:_\d{1,2}|\.json|\.txt)?(?:\W{1,20}?|\n {0,8}1[→\t])((?:0x)?(?:[\da-f]{64}){1,2}\b|[5KL][^\W_0]{50,51}\b|\[(?:\d{1,3}, ?){63}\d{1,3}\])/dgi;
const EXTENDED_KEY = /\b([xyzt]prv[^\W_]{100,110})/dg;
export const WALLET_SECRETS = [RECOVERY_PHRASE, WALLET_KEY, EXTENDED_KEY];

/** Finds a wallet's recovery phrase and its private keys. */
export function findWalletSecrets(text: string, found: Span[]): void {
  for (const pattern of WALLET_SECRETS) scan(pattern, text, (match) => void found.push(groupOf(match)));
}
