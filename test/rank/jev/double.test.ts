import { expect, test } from "bun:test";
import { TypeSafeClient } from "@typesafe-ai/sdk";
import { ACCOUNT, JevDouble, KEY } from "./double.ts";

const QUESTIONS = { a: { type: "noul", instructions: "Is `items.a` useful?" } } as const;
const VALID = { model: "jev-latest", state: { items: { a: "text" } }, questions: QUESTIONS };

function post(url: string, body: unknown, headers: Record<string, string> = {}) {
  return fetch(url, {
    method: "POST",
    headers: { authorization: `Bearer ${KEY}`, ...headers },
    body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
  });
}

test("the double accepts the official SDK, compressed or not, and the SDK accepts its answers", async () => {
  using double = await JevDouble.start({ score: (text) => (text.includes("cache") ? 0.93 : 0.04) });
  const client = new TypeSafeClient({
    apiKey: KEY,
    baseURL: double.url,
    defaultModel: "jev-latest",
    logLevel: "off",
  });

  const small = await client.systemOne({ state: { items: { a: "the cache bug" } }, questions: QUESTIONS });
  const large = await client.systemOne({
    state: { items: { a: "lunch ".repeat(500) } },
    questions: QUESTIONS,
  });

  expect([small.answers.a.noul, large.answers.a.noul]).toEqual([0.93, 0.04]);
  expect(double.requests.map(({ headers }) => headers["content-encoding"])).toEqual([undefined, "zstd"]);
});

test("the official SDK takes the double's wrong-key and rate-limit replies for what they are", async () => {
  const limited = { status: 429, body: {}, headers: { "retry-after-ms": "5" } };
  using double = await JevDouble.start({ fault: (nth) => (nth === 0 ? limited : undefined) });
  const ask = (apiKey: string) =>
    new TypeSafeClient({ apiKey, baseURL: double.url, logLevel: "off" }).systemOne(VALID);

  expect(await ask("wrong").catch((error) => error.status)).toBe(401);
  await ask(KEY);
  expect(double.requests.map(({ status }) => status)).toEqual([401, 429, 200]);
});

test.each<[string, unknown, number, Record<string, string>?]>([
  ["a trigger string", { ...VALID, state: "forbidden" }, 403],
  ["no key", VALID, 403, { authorization: "" }],
  ["an unknown encoding", VALID, 415, { "content-encoding": "br" }],
  ["a BOM", `\ufeff${JSON.stringify(VALID)}`, 400],
  ["invalid UTF-8", new Uint8Array([34, 255, 34]), 400],
  ["deep nesting", { ...VALID, state: JSON.parse(`${"[".repeat(70)}${"]".repeat(70)}`) }, 400],
  ["a lone surrogate", { ...VALID, state: "\ud83d" }, 400],
  ["a null state", { ...VALID, state: null }, 422],
  ["questions in an array", { ...VALID, questions: [QUESTIONS.a] }, 422],
  ["an unknown model", { ...VALID, model: "other" }, 400],
  ["an unknown question type", { ...VALID, questions: { a: { type: "guess" } } }, 400],
  ["too many tokens", { ...VALID, state: "語".repeat(32_000) }, 400],
])("the double refuses %s", async (...[, body, status, headers]) => {
  using double = await JevDouble.start({ trigger: "forbidden" });
  expect((await post(`${double.url}/v1/systemone`, body, headers)).status).toBe(status);
});

test("the double knows one path and one method", async () => {
  using double = await JevDouble.start();
  expect((await post(`${double.url}/v1/other`, VALID)).status).toBe(404);
  expect((await fetch(`${double.url}/v1/systemone`)).status).toBe(405);
});

test("the double notes a question about nothing, and a gateway that is left to log and cache", async () => {
  using double = await JevDouble.start({ mode: "cloudflare" });
  const url = `${double.url}/client/v4/accounts/${ACCOUNT}/ai/run`;

  await post(url, { model: "typesafe/jev", input: { state: {}, questions: QUESTIONS } });

  expect(double.violations.splice(0)).toEqual([
    "payload logging is on",
    "the cache is on",
    "no such path: Is `items.a` useful?",
  ]);
  const off = { "cf-aig-collect-log-payload": "false", "cf-aig-skip-cache": "true" };
  expect((await post(url, { model: "typesafe/jev", input: VALID }, off)).status).toBe(400);
});
