const DIGITS = "0123456789";
const LOWER = "abcdefghijklmnopqrstuvwxyz";
const UPPER = LOWER.toUpperCase();
const ALPHABETS = {
  digits: DIGITS,
  hex: `${DIGITS}abcdef`,
  lower: LOWER + DIGITS,
  upper: UPPER + DIGITS,
  letters: LOWER + UPPER,
  base62: LOWER + UPPER + DIGITS,
  base64: `${LOWER}${UPPER}${DIGITS}+/`,
  url: `${LOWER}${UPPER}${DIGITS}-_`,
  symbols: `${LOWER}${UPPER}${DIGITS}!@#$%^&*()-_=+?`,
};
const WORDS = "amber basil cobalt dragon ember falcon ginger harbor island jungle kettle lemon".split(" ");

/** Draws `count` characters from an alphabet. */
export type Draw = (alphabet: keyof typeof ALPHABETS, count: number) => string;

export interface Kind {
  label: string;
  /** The variable that usually holds it. */
  variable: string;
  /** Whether its shape gives it away without a name. */
  hasShape: boolean;
  make(draw: Draw): string;
}

/** The same seed gives the same secrets. */
export function seededDraw(seed: number): Draw {
  let count = 0;
  return (name, length) =>
    Array.from(
      { length },
      () => ALPHABETS[name][Bun.hash.xxHash32(`${count++}`, seed) % ALPHABETS[name].length],
    ).join("");
}

const shaped = (label: string, variable: string, make: Kind["make"]): Kind => ({
  label,
  variable,
  make,
  hasShape: true,
});
const plain = (label: string, variable: string, make: Kind["make"]): Kind => ({
  label,
  variable,
  make,
  hasShape: false,
});
export const word = (draw: Draw): string => WORDS[Number(draw("digits", 3)) % WORDS.length] ?? "";
const encoded = (value: object): string => Buffer.from(JSON.stringify(value)).toString("base64url");

export const KINDS: readonly Kind[] = [
  shaped("Anthropic", "ANTHROPIC_API_KEY", (d) => `sk-ant-api03-${d("url", 93)}AA`),
  shaped("OpenAI project", "OPENAI_API_KEY", (d) => `sk-proj-${d("url", 120)}`),
  shaped("OpenAI classic", "OPENAI_KEY", (d) => `sk-${d("base62", 48)}`),
  shaped("OpenRouter", "OPENROUTER_API_KEY", (d) => `sk-or-v1-${d("hex", 64)}`),
  shaped("Groq", "GROQ_API_KEY", (d) => `gsk_${d("base62", 52)}`),
  shaped("Hugging Face", "HF_TOKEN", (d) => `hf_${d("letters", 34)}`),
  shaped("GitHub classic", "GITHUB_TOKEN", (d) => `ghp_${d("base62", 36)}`),
  shaped("GitHub fine-grained", "GH_PAT", (d) => `github_pat_${d("base62", 22)}_${d("base62", 59)}`),
  shaped("GitLab", "GITLAB_TOKEN", (d) => `glpat-${d("url", 20)}`),
  shaped("AWS key id", "AWS_ACCESS_KEY_ID", (d) => `AKIA${d("upper", 16)}`),
  shaped("Google API", "GOOGLE_MAPS_KEY", (d) => `AIza${d("url", 35)}`),
  shaped("Google OAuth client", "GOOGLE_CLIENT_SECRET", (d) => `GOCSPX-${d("url", 28)}`),
  shaped("Google access", "ACCESS_TOKEN", (d) => `ya29.${d("url", 140)}`),
  shaped(
    "Slack bot",
    "SLACK_BOT_TOKEN",
    (d) => `xoxb-${d("digits", 12)}-${d("digits", 13)}-${d("base62", 24)}`,
  ),
  shaped("Stripe", "STRIPE_SECRET_KEY", (d) => `sk_live_${d("base62", 24)}`),
  shaped("Stripe webhook", "STRIPE_WEBHOOK_SECRET", (d) => `whsec_${d("base62", 32)}`),
  shaped("SendGrid", "SENDGRID_API_KEY", (d) => `SG.${d("url", 22)}.${d("url", 43)}`),
  shaped("Mailgun", "MAILGUN_KEY", (d) => `key-${d("hex", 32)}`),
  shaped("npm", "NPM_TOKEN", (d) => `npm_${d("base62", 36)}`),
  shaped("PyPI", "TWINE_PASSWORD", (d) => `pypi-${d("url", 160)}`),
  shaped("Docker Hub", "DOCKER_TOKEN", (d) => `dckr_pat_${d("url", 27)}`),
  shaped("DigitalOcean", "DIGITALOCEAN_TOKEN", (d) => `dop_v1_${d("hex", 64)}`),
  shaped("Shopify", "SHOPIFY_ACCESS_TOKEN", (d) => `shpat_${d("hex", 32)}`),
  shaped("Vault", "VAULT_TOKEN", (d) => `hvs.${d("url", 90)}`),
  shaped("Databricks", "DATABRICKS_TOKEN", (d) => `dapi${d("hex", 32)}`),
  shaped("Linear", "LINEAR_API_KEY", (d) => `lin_api_${d("base62", 40)}`),
  shaped("Telegram bot", "TELEGRAM_BOT_TOKEN", (d) => `${d("digits", 10)}:AA${d("url", 33)}`),
  shaped("JWT", "SUPABASE_SERVICE_ROLE_KEY", (d) =>
    [encoded({ alg: "HS256" }), encoded({ sub: d("hex", 24) }), d("url", 43)].join("."),
  ),
  plain("AWS secret", "AWS_SECRET_ACCESS_KEY", (d) => d("base64", 40)),
  plain("Azure storage", "AZURE_STORAGE_KEY", (d) => `${d("base64", 86)}==`),
  plain("Cloudflare", "CF_API_TOKEN", (d) => d("url", 40)),
  plain("Twilio", "TWILIO_AUTH_TOKEN", (d) => d("hex", 32)),
  plain("Datadog", "DD_APP_KEY", (d) => d("hex", 40)),
  plain("Heroku", "HEROKU_API_KEY", (d) => [8, 4, 4, 4, 12].map((count) => d("hex", count)).join("-")),
  plain("Discord bot", "DISCORD_TOKEN", (d) => `M${d("base62", 25)}.${d("url", 6)}.${d("url", 38)}`),
  plain("Rails", "SECRET_KEY_BASE", (d) => d("hex", 128)),
  plain("Django", "DJANGO_SECRET_KEY", (d) => d("symbols", 50)),
  plain("OAuth client", "CLIENT_SECRET", (d) => d("lower", 24)),
  plain("generated password", "DB_PASSWORD", (d) => d("base62", 16)),
  plain("password with symbols", "SMTP_PASS", (d) => d("symbols", 18)),
  plain("chosen password", "ADMIN_PASSWORD", (d) => `${word(d)}${d("digits", 4)}!`),
  plain("passphrase", "KEY_PASSPHRASE", (d) => [word(d), word(d), word(d), word(d)].join("-")),
];
