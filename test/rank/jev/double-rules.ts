// What the service accepts and how it answers, written apart from the client so that each checks the other.

export interface Answer {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
}

export interface Limits {
  /** The state with any one question. With all questions, twice this. */
  tokens: number;
  questions: number;
  bytes: number;
}

export const BLOCK_PAGE =
  "<!DOCTYPE html><title>Attention Required! | Cloudflare</title><h1>Sorry, you have been blocked</h1>";

const MODELS = ["jev-latest", "jev-preview", "jev-1.13.0", "jev-1.14.0", "nimble"];

export function refusal(status: number, type: string, message?: string): Answer {
  return { status, body: { detail: { error_type: type, message } } };
}

export function cloudflareError(status: number, code: number, message: string): Answer {
  return { status, body: { success: false, errors: [{ code, message }], result: null } };
}

export function decompress(bytes: Buffer, encoding = "identity") {
  if (encoding === "identity") return bytes;
  if (encoding === "zstd") return Buffer.from(Bun.zstdDecompressSync(bytes));
  return /^(x-)?gzip$/.test(encoding) ? Buffer.from(Bun.gunzipSync(new Uint8Array(bytes))) : undefined;
}

/** Undefined for a BOM, invalid UTF-8 or invalid JSON. */
export function parseStrictly(bytes: Buffer) {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes));
  } catch {
    return undefined;
  }
}

/** The first rule that a direct request breaks. */
export function findFault(request: any, limits: Limits): Answer | undefined {
  if (request === undefined || depth(request) > 65) return { status: 400, body: { detail: "Invalid body" } };
  if (strings(request).some((text) => !text.isWellFormed() || /[^\P{Cc}\t\n\r]/u.test(text))) {
    return refusal(400, "api_usage_error", "Request contains invalid Unicode text.");
  }
  const { model, state, questions } = request;
  const present = {
    model: typeof model === "string",
    state: typeof state === "string" || (typeof state === "object" && state !== null),
    questions: questions?.constructor === Object && Object.keys(questions).length > 0,
  };
  const missing = Object.entries(present).find(([, isThere]) => !isThere)?.[0];
  if (missing) {
    const detail = [{ type: "missing", loc: ["body", missing], msg: "Field required", input: request }];
    return { status: 422, body: { detail } };
  }
  if (!MODELS.includes(model)) return refusal(400, "api_usage_error", `Unknown model: ${model}`);
  const asked: any[] = Object.values(questions);
  if (asked.some(({ type }) => type !== "noul")) return refusal(400, "api_usage_error", "Invalid request.");
  if (asked.length > limits.questions) {
    return { status: 400, body: { error: `questions must have 1 to ${limits.questions} entries` } };
  }
  const longest = Math.max(...asked.map((question) => countTokens(state, [question])));
  const isOver = longest > limits.tokens || countTokens(state, asked) > 2 * limits.tokens;
  return isOver ? refusal(400, "max_tokens_exceeded") : undefined;
}

/** The first rule of Cloudflare's own that a request breaks. */
export function findEnvelopeFault({ model, input }: any): Answer | undefined {
  if (model !== "typesafe/jev") return cloudflareError(404, 7003, "No such model");
  const onlyHas = (object: object, keys: string[]) => Object.keys(object).every((key) => keys.includes(key));
  const isValid =
    input &&
    onlyHas(input, ["state", "questions", "assets"]) &&
    Object.entries<any>(input.questions ?? {}).every(
      ([name, question]) =>
        name && "instructions" in question && onlyHas(question, ["type", "instructions", "criteria"]),
    );
  return isValid
    ? undefined
    : cloudflareError(400, 7003, "Model execution failed (User Input Error): bad input");
}

/** How Cloudflare passes on an answer of TypeSafe's. */
export function throughCloudflare({ status, body }: Answer): Answer {
  if (status === 403) return cloudflareError(402, 2021, `Payment error from model using BYOK: ${body}`);
  if (status !== 200) {
    return cloudflareError(400, 7003, `Model execution failed (User Input Error): ${JSON.stringify(body)}`);
  }
  return { status, body: { result: { state: "Completed", result: body }, success: true, errors: [] } };
}

export function countTokens(state: unknown, questions: unknown[]) {
  const text = strings([state, questions]).join("");
  const others = text.match(/\P{ASCII}/gu) ?? [];
  return Math.ceil(
    265 + (text.length - others.join("").length) / 3.6 + others.length + 20 * questions.length,
  );
}

function strings(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return typeof value === "string" ? [value] : [];
  return Array.isArray(value) ? value.flatMap(strings) : Object.entries(value).flatMap(strings);
}

function depth(value: unknown): number {
  return typeof value === "object" && value !== null
    ? 1 + Math.max(0, ...Object.values(value).map(depth))
    : 0;
}
