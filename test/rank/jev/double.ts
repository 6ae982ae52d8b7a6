import { expect } from "bun:test";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import * as rules from "./double-rules.ts";

export const KEY = ["made", "up", "key", "7391"].join("-");
export const ACCOUNT = "account-1";

export type Mode = "direct" | "cloudflare" | "ollama";
/** What to do in place of answering a valid request. A function edits the answers. */
export type Fault = rules.Answer | "hang" | "drop" | ((answers: any) => unknown);

export interface DoubleOptions {
  mode?: Mode;
  /** The probability of yes for an item's text. */
  score?: (text: string) => number;
  /** Text that the firewall refuses. */
  trigger?: string;
  /** The fault for the nth valid request, counted from 0. */
  fault?: (nth: number) => Fault | undefined;
  limits?: Partial<rules.Limits>;
  latency?: number;
}

export interface Recorded {
  path: string;
  headers: IncomingHttpHeaders;
  text: string;
  state: any;
  at: number;
  status?: number;
  inputTokens?: number;
}

/** A strict stand-in for Jev on loopback. Declare it with `using`: it fails the test if a client broke a rule that no status reports. */
export class JevDouble {
  readonly requests: Recorded[] = [];
  readonly violations: string[] = [];
  connections = 0;
  mostAtOnce = 0;
  url = "";
  #open = 0;
  #valid = 0;
  readonly #server = createServer((request, response) => this.#serve(request, response));

  constructor(readonly options: DoubleOptions) {}

  static async start(options: DoubleOptions = {}) {
    const double = new JevDouble(options);
    double.#server.on("connection", () => double.connections++);
    await new Promise<void>((resolve) => double.#server.listen(0, "127.0.0.1", resolve));
    double.url = `http://127.0.0.1:${(double.#server.address() as AddressInfo).port}`;
    return double;
  }

  /** The config and variables that point subrief here. */
  get setup(): { config: object; env: Record<string, string> } {
    const { mode } = this.options;
    if (mode !== "cloudflare") {
      return { config: { jevBaseUrl: this.url }, env: mode === "ollama" ? {} : { TYPESAFE_API_KEY: KEY } };
    }
    return {
      config: { jevCloudflareUrl: `${this.url}/client/v4` },
      env: { CF_ACCOUNT_ID: ACCOUNT, CF_API_TOKEN: KEY },
    };
  }

  /** Every item that was sent whose name starts with `prefix`: `c` for chunks, `s` for segments. */
  items(prefix: string): string[] {
    const items = this.requests.flatMap(({ state }) => Object.entries<string>(state?.items ?? {}));
    return items.filter(([id]) => id.startsWith(prefix)).map(([, text]) => text);
  }

  async #serve(request: IncomingMessage, response: ServerResponse) {
    this.mostAtOnce = Math.max(this.mostAtOnce, ++this.#open);
    const raw = await buffer(request).catch(() => Buffer.alloc(0));
    const bytes = rules.decompress(raw, request.headers["content-encoding"]);
    const text = String(bytes ?? raw);
    const record: Recorded = {
      path: request.url!,
      headers: request.headers,
      text,
      state: undefined,
      at: Date.now(),
    };
    this.requests.push(record);
    const answer = this.#answer(request, bytes, record);
    await Bun.sleep(this.options.latency ?? 0);
    this.#open--;
    if (answer === "hang") return;
    if (answer === "drop") return void request.socket.destroy();
    record.status = answer.status;
    const isPage = typeof answer.body === "string";
    response.writeHead(answer.status, {
      "content-type": isPage ? "text/html" : "application/json",
      ...answer.headers,
    });
    response.end(isPage ? answer.body : JSON.stringify(answer.body));
  }

  #answer({ url, method, headers }: IncomingMessage, bytes: Buffer | undefined, record: Recorded) {
    const { mode = "direct", trigger } = this.options;
    const isCloudflare = mode === "cloudflare";
    const pass = isCloudflare ? rules.throughCloudflare : (answer: rules.Answer) => answer;
    const small = mode === "ollama" ? { questions: 64, bytes: 65_536 } : {};
    const limits = { tokens: 32_000, questions: Infinity, bytes: 2 ** 25, ...small, ...this.options.limits };
    const parsed = bytes && rules.parseStrictly(bytes);
    const body = isCloudflare && parsed ? { ...parsed.input, model: "jev-1.13.0" } : parsed;
    record.state = body?.state;

    if (url !== (isCloudflare ? `/client/v4/accounts/${ACCOUNT}/ai/run` : "/v1/systemone")) {
      return { status: 404, body: { detail: "Not Found" } };
    }
    if (method !== "POST") return { status: 405, body: { detail: "Method Not Allowed" } };
    if (isCloudflare && headers["cf-aig-collect-log-payload"] !== "false")
      this.violations.push("payload logging is on");
    if (isCloudflare && headers["cf-aig-skip-cache"] !== "true") this.violations.push("the cache is on");
    if (trigger && record.text.includes(trigger)) return pass({ status: 403, body: rules.BLOCK_PAGE });
    if (mode !== "ollama" && headers.authorization !== `Bearer ${KEY}`) {
      if (isCloudflare) return rules.cloudflareError(401, 10000, "Authentication error");
      return headers.authorization
        ? rules.refusal(401, "authentication_error", `Invalid key: ${headers.authorization}`)
        : rules.refusal(403, "authentication_error", "Must supply an API key!");
    }
    if (!bytes) return { status: 415, body: { detail: "Unsupported encoding" } };
    if (bytes.length > limits.bytes) return { status: 413, body: { error: "request body too large" } };
    const envelopeFault = isCloudflare && parsed && rules.findEnvelopeFault(parsed);
    if (envelopeFault) return envelopeFault;
    const broken = rules.findFault(body, limits);
    if (broken) return pass(broken);

    const fault = this.options.fault?.(this.#valid++);
    if (fault && typeof fault !== "function") return fault;
    const questions = Object.entries<any>(body.questions);
    const answers = Object.fromEntries(
      questions.map(([key, asked]) => [key, this.#judge(body.state, asked)]),
    );
    fault?.(answers);
    record.inputTokens = rules.countTokens(body.state, Object.values(body.questions));
    const usage = { input_tokens: record.inputTokens, output_tokens: questions.length };
    return pass({ status: 200, body: { model: "jev-1.14.0", answers, usage } });
  }

  /** Goes by the path in the question's words, as the model must: it never sees the key. */
  #judge(state: any, { instructions }: any) {
    const paths = [...String(instructions).matchAll(/`([^`]+)`/g)].map((match) => match[1]);
    const values = paths.map((path) => path.split(".").reduce((value, key) => value?.[key], state));
    if (values.length === 0 || values.includes(undefined))
      this.violations.push(`no such path: ${instructions}`);
    return { type: "noul", noul: Number((this.options.score?.(String(values[0])) ?? 0.1).toFixed(2)) };
  }

  [Symbol.dispose]() {
    this.#server.closeAllConnections();
    this.#server.close();
    expect(this.violations).toEqual([]);
  }
}
