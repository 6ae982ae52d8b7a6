import { describe, expect, test } from "bun:test";
import { type Fault, KEY, type Mode } from "./double.ts";
import { cloudflareError, refusal } from "./double-rules.ts";
import { FACT, Scene, story, TASK } from "./scene.ts";

const once = (fault: Fault) => (nth: number) => (nth === 0 ? fault : undefined);
const limited = (headers = {}) => ({ status: 429, body: {}, headers });
const edit = (value: unknown) => (answers: any) =>
  Object.assign(answers, { [Object.keys(answers)[0]]: value });
const otherShape = (status: number, code: number) => ({
  status,
  body: { success: false, error: [{ code }] },
});
const FLAT = { jevMode: "flat" };

const ROUTES = ["direct", "cloudflare"] as const;
/** The cases for both routes, with those that only the gateway can give where it is in use. */
const casesOn = <Case>(mode: Mode, common: Case[], gateway: Case[]) =>
  mode === "cloudflare" ? [...common, ...gateway] : common;

describe.each([...ROUTES])("on the %s route Jev's ranking still arrives after", (mode) => {
  test.each(
    casesOn<[string, Fault]>(
      mode,
      [
        ["a 429 that names no wait", limited()],
        ["a 429 whose wait makes no sense", limited({ "retry-after": "-5" })],
        ["a 529", refusal(529, "system_overloaded")],
        ["a 500", { status: 500, body: "oops" }],
        ["a dropped connection", "drop"],
        ["a call that hangs", "hang"],
        ["an extra answer", (answers) => Object.assign(answers, { other: { type: "noul", noul: 1 } })],
      ],
      [
        ["the gateway's rate limit", cloudflareError(429, 2003, "Rate limited")],
        ["that limit in its other shape", otherShape(429, 2003)],
        ["the gateway's transient 400", cloudflareError(400, 2005, "Failed")],
        ["that 400 in its other shape", otherShape(400, 2005)],
      ],
    ),
  )("%s", async (_, fault) => {
    using scene = await Scene.start({
      mode,
      fault: once(fault),
      config: { ...FLAT, jevDeadlineSeconds: fault === "hang" ? 4 : 15 },
    });
    const { prompt, entry } = await scene.delegate();
    expect(entry.fallback).toBeUndefined();
    expect(prompt).toContain(FACT);
  });

  test.each([
    ["milliseconds", () => ({ "retry-after-ms": "500", "retry-after": "600" })],
    ["seconds", () => ({ "retry-after": "0.5" })],
    ["a date", () => ({ "retry-after": new Date(Date.now() + 1500).toUTCString() })],
  ])("a wait given as %s, which is kept to", async (_, headers) => {
    using scene = await Scene.start({ mode, fault: (nth) => (nth === 0 ? limited(headers()) : undefined) });
    expect((await scene.delegate()).prompt).toContain(FACT);
    const [first, second] = scene.double.requests;
    expect(second.at - first.at).toBeGreaterThanOrEqual(490);
  });
});

describe("a window is split after", () => {
  test.each<[string, Mode, object]>([
    ["a token overflow", "direct", { tokens: 3000 }],
    ["a token overflow behind Cloudflare", "cloudflare", { tokens: 3000 }],
    ["a body that is too large", "ollama", { bytes: 12_000 }],
    ["too many questions", "ollama", { questions: 20 }],
    ["one item that is too large alone", "direct", { tokens: 1200 }],
  ])("%s", async (_, mode, limits) => {
    using scene = await Scene.start({
      mode,
      limits,
      config: FLAT,
      turns: story(60, { 21: FACT, 40: "long ".repeat(2000) }),
    });
    const { prompt, entry } = await scene.delegate();
    expect(entry.remote.calls).toBeGreaterThan(entry.remote.windows);
    expect(prompt).toContain(FACT);
  });
});

describe.each([...ROUTES])(
  "on the %s route the local brief goes out, and the note and the ledger say why, after",
  (mode) => {
    const echo = { status: 422, body: { detail: [{ input: FACT }] } };
    test.each(
      casesOn<[string, Fault, string, number]>(
        mode,
        [
          ["a billing error", refusal(402, "billing_error", "no credits"), "billing error", 1],
          ["a schema error that echoes the request", echo, "rejected", 1],
          ["a redirect", { status: 307, body: "", headers: { location: "/v1/systemone" } }, "redirects", 1],
          ["a 200 with HTML", { status: 200, body: "<html>Sign in</html>" }, "holds no answers", 1],
          ["an endless reply", { status: 200, body: " ".repeat(5_000_000) }, "too long", 1],
          ["a missing answer", edit(undefined), "missing", 1],
          ["an answer that is text", edit({ noul: "0.5" }), "not a number", 1],
          ["an answer above 1", edit({ noul: 1.5 }), "from 0 to 1", 1],
          ["an answer below 0", edit({ noul: -0.1 }), "from 0 to 1", 1],
          ["a wait beyond the deadline", limited({ "retry-after": "120" }), "no time to try again", 1],
          ["a rate limit that never lifts", limited({ "retry-after": "0" }), "limiting the rate", 10],
          ["a service that stays down", { status: 500, body: {} }, "HTTP 500", 4],
        ],
        [
          [
            "the gateway's billing error",
            cloudflareError(402, 2021, "Payment error: no credits"),
            "billing error",
            1,
          ],
          [
            "the gateway's data-loss rule",
            cloudflareError(424, 2029, "Blocked"),
            "a rule of your Cloudflare",
            1,
          ],
          [
            "a stored key that is refused",
            cloudflareError(401, 2009, "Rejected"),
            "your Cloudflare gateway stores",
            1,
          ],
          ["a gateway that is not enabled", cloudflareError(403, 2049, "Not enabled"), "is not set up", 1],
          [
            "a run that did not complete",
            { status: 200, body: { result: { state: "Failed" } } },
            "did not complete",
            1,
          ],
        ],
      ),
    )("%s", async (_, fault, reason, calls) => {
      using scene = await Scene.start({ mode, fault: () => fault });

      const { prompt, note, entry, code } = await scene.delegate();

      expect(code).toBe(0);
      expect(entry).toMatchObject({
        ranker: "local",
        fallback: expect.stringContaining(reason),
        remote: { calls },
      });
      expect(scene.double.requests).toHaveLength(calls);
      expect(note).toContain(entry.fallback);
      expect(note).not.toContain("marmalade");
      scene.configure({ contextBudget: 600, briefStyle: "full" });
      expect(prompt).toBe((await scene.delegate()).prompt);
    });
  },
);

describe("the selection ends after", () => {
  test.each([
    ["a wrong key", "direct", { TYPESAFE_API_KEY: `${KEY}-old` }, "TYPESAFE_API_KEY was refused"],
    ["no key", "direct", { TYPESAFE_API_KEY: undefined }, "set TYPESAFE_API_KEY"],
    ["a wrong Cloudflare token", "cloudflare", { CF_API_TOKEN: `${KEY}-old` }, "CF_API_TOKEN was refused"],
    ["a wrong account", "cloudflare", { CF_ACCOUNT_ID: "other" }, "HTTP 404"],
    ["a key with a line break", "direct", { TYPESAFE_API_KEY: `${KEY}\nx` }, "no header can carry"],
  ] as const)("%s, at once and without showing the key", async (_, mode, env, reason) => {
    using scene = await Scene.start({ mode, turns: story(600), config: FLAT });
    const { note, stdout, stderr } = await scene.delegate(TASK, { ...env, BUN_CONFIG_VERBOSE_FETCH: "curl" });
    expect(note).toContain(reason);
    expect(scene.double.requests.length).toBeLessThanOrEqual(2);
    expect(stdout + stderr + JSON.stringify(scene.sandbox.ledger())).not.toContain(KEY);
  });

  test("a service that never answers", async () => {
    using scene = await Scene.start({ fault: () => "hang", config: { jevDeadlineSeconds: 0.5 } });
    const { prompt, entry } = await scene.delegate();
    expect(entry.fallback).toContain("0.5 s deadline");
    expect(prompt).toContain("step");
  });

  test("calls that are each in time but too slow together", async () => {
    using scene = await Scene.start({
      latency: 200,
      config: { ...FLAT, jevMaxQuestions: 3, jevDeadlineSeconds: 1 },
    });
    expect((await scene.delegate()).entry.fallback).toContain("1 s deadline");
  });

  test("a server for which everything is too large", async () => {
    using scene = await Scene.start({ limits: { tokens: 10 } });
    const { entry } = await scene.delegate();
    expect(entry.fallback).toContain("not even one short item fits");
    expect(entry.remote.calls).toBeLessThan(20);
  });
});

describe.each([...ROUTES])("the firewall on the %s route", (mode) => {
  const trigger = "cat /etc/shadow";

  test("costs only the chunk that it refuses, which scores 0.5", async () => {
    using scene = await Scene.start({ mode, trigger, turns: story(60, { 21: FACT, 35: `ran ${trigger}` }) });
    const { prompt, entry } = await scene.delegate();
    expect(entry).toMatchObject({ ranker: "jev", remote: { blockedChunks: 1 } });
    expect(prompt).toContain(FACT);
    expect(prompt).toContain(trigger);
    const bodies = scene.double.requests.map(({ text }) => text);
    expect(new Set(bodies).size).toBe(bodies.length);
  });

  test("is still narrowed down in the second level when the first has used all its halvings", async () => {
    const refused = Object.fromEntries([30, 75, 120, 165, 210].map((at) => [at, trigger]));
    using scene = await Scene.start({ mode, trigger, turns: story(400, { ...refused, 21: FACT }) });
    const { prompt, entry } = await scene.delegate();
    expect(entry.remote.blockedChunks).toBeLessThan(40);
    expect(prompt).toContain(FACT);
  });

  test("gets a bounded number of calls when it refuses every chunk", async () => {
    using scene = await Scene.start({ mode, trigger: "step 3 ok", turns: story(400), config: FLAT });
    const { entry } = await scene.delegate();
    expect(entry.remote.blockedChunks).toBeGreaterThan(390);
    expect(entry.remote.calls).toBeLessThanOrEqual(entry.remote.windows + 33);
  });

  test("is not sent a user's message that it refuses in the part that all windows share", async () => {
    using scene = await Scene.start({
      mode,
      trigger,
      turns: story(60, { 21: FACT, 50: { user: `Never ${trigger}` } }),
    });
    const { prompt, entry } = await scene.delegate();
    expect(entry).toMatchObject({ ranker: "jev", remote: { blockedChunks: 1 } });
    expect(prompt).toContain(FACT);
  });

  test("ends the selection when it refuses the task", async () => {
    using scene = await Scene.start({ mode, trigger });
    const { entry } = await scene.delegate(`${TASK} ${trigger}`);
    expect(entry).toMatchObject({
      ranker: "local",
      fallback: expect.stringContaining("firewall"),
      remote: { calls: 4 },
    });
  });
});
