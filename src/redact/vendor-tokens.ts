import { isPlaceholder, looksRandom } from "./looks.ts";
import { endOf, matchesAt, matchFrom, type Span } from "./span.ts";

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
export function findVendorTokens(text: string, found: Span[]): void {
  let from = 0;
  for (let hit = matchFrom(PREFIX_END, text, 0); hit; hit = matchFrom(PREFIX_END, text, from)) {
    const prefix = hit[1] ?? "";
    const rest = matchFrom(prefix === "eyJ" ? JWT_REST : REST, text, endOf(hit));
    from = endOf(hit) + (rest?.[0].length ?? 0);
    const isToken = prefix === "eyJ" ? rest?.[1] : /^A[KS]IA/.test(prefix) || isTokenBody(rest?.[0] ?? "");
    if (isToken) found.push([endOf(hit) - prefix.length, from]);
  }
  for (const prefix of ["dapi", "SK"]) {
    for (const hit of matchesAt(HEX_TOKEN, text, prefix)) found.push([hit.index, endOf(hit)]);
  }
}

/** Tells a token from a name that begins the same way, such as `npm_config_user_agent`. */
function isTokenBody(body: string): boolean {
  const sample = body.slice(0, 200);
  return (
    body.length >= 16 && !isPlaceholder(sample) && (looksRandom(sample) || /[A-Za-z\d]{20}/.test(sample))
  );
}
