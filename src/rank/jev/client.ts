// Where calls to Jev go, how they are retried, and what their replies mean.

import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "../../system/errors.ts";
import { type JsonObject, parseObject } from "../../system/json.ts";
import { type Env, envValue, VERSION } from "../../system/process.ts";
import { ANY, type Checked, list, maybe, NUMBER, OBJECT, read, shape } from "../../system/shape.ts";
import type { RankerSetup } from "../ranker.ts";
import { type Background, type Item, JevFailure, PROBABILITY, requestBody } from "./request.ts";

const DIRECT_URL = "https://api.typesafe.ai";
const CLOUDFLARE_URL = "https://api.cloudflare.com/client/v4";

interface Endpoint {
  kind: "direct" | "cloudflare";
  url: string;
  model: string;
  /** The variable that holds the key; a local server needs none. */
  keyVariable: string | undefined;
  headers: Record<string, string>;
}

/** Picks where calls go, or throws what is missing. An address that the user named outranks keys that happen to be set. */
export function selectEndpoint(context: RankerSetup): Endpoint {
  const { env, settings } = context;
  const hasCloudflare = envValue(env, "CF_ACCOUNT_ID") && envValue(env, "CF_API_TOKEN");
  if (settings.jevBaseUrl) return directEndpoint(settings.jevBaseUrl, context);
  if (hasCloudflare && settings.jevCloudflareUrl)
    return cloudflareEndpoint(settings.jevCloudflareUrl, context);
  const baseUrl = addressVariable("TYPESAFE_BASE_URL", context);
  if (baseUrl) return directEndpoint(baseUrl, context);
  if (hasCloudflare) return cloudflareEndpoint(CLOUDFLARE_URL, context);
  if (envValue(env, "TYPESAFE_API_KEY")) return directEndpoint(DIRECT_URL, context);
  throw new JevFailure(
    'no key is set: set TYPESAFE_API_KEY, or both CF_ACCOUNT_ID and CF_API_TOKEN, or name a server in "jevBaseUrl"',
  );
}

function directEndpoint(baseUrl: string, { env, settings }: RankerSetup): Endpoint {
  const keyVariable = envValue(env, "TYPESAFE_API_KEY") && "TYPESAFE_API_KEY";
  return {
    kind: "direct",
    url: urlUnder(baseUrl, "/v1/systemone"),
    model: settings.jevModel ?? envValue(env, "TYPESAFE_DEFAULT_MODEL") ?? "jev-latest",
    keyVariable,
    headers: keyVariable ? { authorization: `Bearer ${headerVariable(keyVariable, env)}` } : {},
  };
}

function cloudflareEndpoint(baseUrl: string, context: RankerSetup): Endpoint {
  const account = encodeURIComponent(addressVariable("CF_ACCOUNT_ID", context) ?? "");
  const gateway = addressVariable("CF_GATEWAY_ID", context) && headerVariable("CF_GATEWAY_ID", context.env);
  return {
    kind: "cloudflare",
    url: urlUnder(baseUrl, `/accounts/${account}/ai/run`),
    model: "typesafe/jev",
    keyVariable: "CF_API_TOKEN",
    headers: {
      authorization: `Bearer ${headerVariable("CF_API_TOKEN", context.env)}`,
      // A gateway stores and caches bodies unless it is told not to.
      "cf-aig-collect-log-payload": "false",
      "cf-aig-skip-cache": "true",
      ...(gateway && { "cf-aig-gateway-id": gateway }),
    },
  };
}

function urlUnder(baseUrl: string, path: string): string {
  const url = URL.parse(baseUrl);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw new JevFailure("the base URL must be a plain http or https URL, without a password or a query");
  }
  return url.href.replace(/\/+$/, "") + path;
}

/** Reads a variable that decides where text goes, and throws if a project's own files set it. */
function addressVariable(name: string, { env, workspace }: RankerSetup): string | undefined {
  const value = envValue(env, name);
  const file = value && workspace.projectVariables().get(name);
  if (file) {
    throw new JevFailure(
      `${file} sets ${name}, and a project may not choose where text is sent: set it globally instead`,
    );
  }
  return value;
}

/** Reads a variable that goes into a header. It is checked here, because the error of `fetch` would quote the value. */
function headerVariable(name: string, env: Env): string {
  const value = envValue(env, name) ?? "";
  if (/[^ -~]/.test(value))
    throw new JevFailure(`${name} holds a character that no header can carry: set it again`);
  return value;
}

const FIRST_BACKOFF_MS = 300;
/** Tries of one window when the service names no wait, and when it does. */
const MAX_BLIND_TRIES = 4;
const MAX_TRIES = 10;
/** A call that hangs is given up in time for one more. */
const CALL_SHARE_OF_DEADLINE = 2 / 3;
const LOOPBACK = /^https?:\/\/(?:localhost|127(?:\.\d+){3}|\[::1\])[:/]/;
const MAX_REPLY_BYTES = 4_000_000;

/** A score for each item, in order, or why there is none. */
type Outcome = number[] | "too-large" | "refused";

/** The calls of one selection: they share a deadline, a pause that the service asks for, and a failure. */
export class JevClient {
  calls = 0;
  inputTokens = 0;
  readonly endpoint: Endpoint;
  readonly #seconds: number;
  readonly #deadline: number;
  readonly #closed = new AbortController();
  #pausedUntil = 0;

  constructor(endpoint: Endpoint, deadlineSeconds: number) {
    this.endpoint = endpoint;
    this.#seconds = deadlineSeconds;
    this.#deadline = performance.now() + deadlineSeconds * 1000;
  }

  /** Asks about one window, waiting out transient failures. */
  async ask(background: Background, items: readonly Item[]): Promise<Outcome> {
    const body = requestBody(this.endpoint, background, items);
    for (let tries = 1; ; tries++) {
      const { reply, wait } = await this.#call(body);
      if (reply.kind === "answered") {
        this.inputTokens += reply.inputTokens;
        return items.map(({ id }) => readScore(reply.answers, id));
      }
      if (reply.kind !== "transient") return reply.kind;
      if (tries >= (wait === undefined ? MAX_BLIND_TRIES : MAX_TRIES)) throw new JevFailure(reply.reason);
      const backoff = FIRST_BACKOFF_MS * 2 ** (tries - 1) * (1 - Math.random() / 4);
      this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + (wait ?? backoff));
      if (this.#pausedUntil >= this.#deadline) {
        throw new JevFailure(
          `${reply.reason}, and the ${this.#seconds} s deadline leaves no time to try again`,
        );
      }
    }
  }

  /** Ends every call and wait that is still under way. */
  close(): void {
    this.#closed.abort();
  }

  async #call(body: string): Promise<{ reply: Reply; wait?: number }> {
    while (performance.now() < this.#pausedUntil) {
      await sleep(Math.ceil(this.#pausedUntil - performance.now()), undefined, {
        signal: this.#closed.signal,
      });
    }
    this.#closed.signal.throwIfAborted();
    const left = this.#deadline - performance.now();
    if (left <= 0) throw new JevFailure(`the ${this.#seconds} s deadline passed`);
    const timeout = AbortSignal.timeout(
      Math.ceil(Math.min(left, this.#seconds * 1000 * CALL_SHARE_OF_DEADLINE)),
    );
    this.calls++;
    try {
      const response = await fetch(this.endpoint.url, {
        method: "POST",
        headers: {
          ...this.endpoint.headers,
          "content-type": "application/json",
          "user-agent": `subrief/${VERSION}`,
        },
        body,
        // Following one would send the text to an address that the user did not name.
        redirect: "manual",
        // Text for a server on this machine must not leave it by way of a proxy.
        proxy: LOOPBACK.test(this.endpoint.url) ? false : undefined,
        // Stated outright, or a variable could have Bun print each request with its key.
        verbose: false,
        signal: AbortSignal.any([timeout, this.#closed.signal]),
      });
      const reply = readReply(response.status, await readBounded(response), this.endpoint);
      return { reply, wait: retryAfter(response.headers, Date.now()) };
    } catch (error) {
      if (error instanceof JevFailure) throw error;
      const reason = timeout.aborted
        ? "the service did not answer"
        : `the connection failed (${errorCode(error) ?? "no reason given"})`;
      return { reply: { kind: "transient", reason } };
    }
  }
}

async function readBounded(response: Response): Promise<string> {
  const parts: Uint8Array[] = [];
  let bytes = 0;
  for await (const part of response.body ?? []) {
    bytes += part.length;
    if (bytes > MAX_REPLY_BYTES)
      throw new JevFailure("the reply is too long to be an answer: check the address");
    parts.push(part);
  }
  return Buffer.concat(parts).toString();
}

/** The milliseconds that a response asks to wait, in any of the three forms. */
export function retryAfter(headers: Headers, now: number): number | undefined {
  const milliseconds = amount(headers.get("retry-after-ms"));
  if (milliseconds !== undefined) return milliseconds;
  const text = headers.get("retry-after") ?? "";
  const seconds = amount(text);
  if (seconds !== undefined) return seconds * 1000;
  // An HTTP date is always in GMT, though its oldest form does not say so.
  const date = /^[A-Z][a-z]{2}/.test(text)
    ? Date.parse(text.endsWith("GMT") ? text : `${text} GMT`)
    : Number.NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - now);
}

function amount(text: string | null): number | undefined {
  return text !== null && /^\d*\.?\d+$/.test(text) ? Number(text) : undefined;
}

/** What a response means for the window that was sent. */
type Reply =
  | { kind: "answered"; answers: JsonObject; inputTokens: number }
  | { kind: "too-large" }
  | { kind: "refused" }
  | { kind: "transient"; reason: string };

const ANSWERS = { answers: OBJECT, usage: shape({ input_tokens: NUMBER }) };
const ERRORS = list(shape({ code: NUMBER }));
/** Cloudflare wraps the answers twice, and has two names for its errors. */
const BODY = shape({
  ...ANSWERS,
  success: ANY,
  errors: ERRORS,
  error: ERRORS,
  result: shape({ ...ANSWERS, state: ANY, result: shape(ANSWERS) }),
});
const ANSWER = shape({ noul: maybe(PROBABILITY) });

const FIREWALL_PAGE = /Attention Required|you have been blocked/i;
const TOO_LARGE =
  /max_tokens_exceeded|too (?:large|long|many)|context (?:length|window)|exceeds? |\d questions|questions [^"]{0,30}\d/i;
const CLOUDFLARE_TRANSIENT = [2002, 2003, 2005, 2018, 7005];
const CLOUDFLARE_GUARDRAIL = [2016, 2017, 2029, 2030];
const CLOUDFLARE_NOT_ENABLED = [2036, 2042, 2044, 2049];

/** Reads a response, and throws if no later call could do better. Never quotes the body, which can echo the request. */
function readReply(status: number, text: string, endpoint: Endpoint): Reply {
  const json = parseObject(text);
  const body = read(BODY, json);
  if (status === 200 && body.success !== false) return readAnswers(body);

  const code = (endpoint.kind === "cloudflare" && (body.errors[0] ?? body.error[0])?.code) || 0;
  const label = `HTTP ${status}${code ? `, code ${code}` : ""}`;
  if (status === 403 ? !json || FIREWALL_PAGE.test(text) : status === 402 && FIREWALL_PAGE.test(text)) {
    return { kind: "refused" };
  }
  if (status === 413 || (status === 400 && TOO_LARGE.test(text))) return { kind: "too-large" };
  if (status === 408 || status === 429 || status >= 500 || CLOUDFLARE_TRANSIENT.includes(code)) {
    return {
      kind: "transient",
      reason: `the service is ${status === 429 ? "limiting the rate" : "failing"} (${label})`,
    };
  }
  throw new JevFailure(`${explain(status, code, endpoint)} (${label})`);
}

function readAnswers(body: Checked<typeof BODY>): Reply {
  const { result: run } = body;
  if (run.state !== undefined && run.state !== "Completed")
    throw new JevFailure("the service did not complete the call");
  const { answers, usage } = [run.result, run].find((level) => level.answers) ?? body;
  if (!answers)
    throw new JevFailure("the reply holds no answers: check the address, and any proxy on the way");
  return { kind: "answered", answers, inputTokens: usage.input_tokens ?? 0 };
}

/** The probability of yes for one question. */
function readScore(answers: JsonObject, id: string): number {
  const score = read(ANSWER, answers[id]).noul;
  if (score === undefined) throw new JevFailure("an answer is missing or is not a number from 0 to 1");
  return score;
}

function explain(status: number, code: number, { keyVariable }: Endpoint): string {
  if (CLOUDFLARE_GUARDRAIL.includes(code)) return "a rule of your Cloudflare gateway blocked the call";
  if (CLOUDFLARE_NOT_ENABLED.includes(code))
    return "billing or the gateway is not set up in your Cloudflare account";
  if (code === 2009) return "TypeSafe refused the key that your Cloudflare gateway stores";
  if (status === 401 || status === 403) {
    return keyVariable
      ? `the key in ${keyVariable} was refused`
      : "the server wants a key: set TYPESAFE_API_KEY";
  }
  if (status === 402) return "billing error: the account is out of credit";
  if (status === 404 || status === 405)
    return "nothing answers at that address: check the base URL and the model";
  if (status >= 300 && status < 400)
    return "the server redirects, which is not followed: name the final address";
  return "the request was rejected: check the model and the window limits";
}
