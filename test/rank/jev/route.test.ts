import { describe, expect, test } from "bun:test";
import { DEFAULT_SETTINGS } from "../../../src/config/settings.ts";
import { findWorkspace } from "../../../src/hosts/claude/workspace.ts";
import { retryAfter, selectEndpoint } from "../../../src/rank/jev/client.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { JevDouble } from "./double.ts";
import { FACT, Scene, TASK } from "./scene.ts";

const CLOUDFLARE = { CF_ACCOUNT_ID: "a/1", CF_API_TOKEN: "t" };

function route(env: Record<string, string>, settings = {}) {
  using sandbox = new Sandbox();
  const workspace = findWorkspace(sandbox.env, sandbox.project);
  return selectEndpoint({ env, settings: { ...DEFAULT_SETTINGS, ...settings }, workspace });
}

describe("the address", () => {
  test.each([
    [{ TYPESAFE_API_KEY: "k" }, {}, "https://api.typesafe.ai/v1/systemone"],
    [
      { TYPESAFE_API_KEY: "k", CF_API_TOKEN: "t", CF_ACCOUNT_ID: " " },
      {},
      "https://api.typesafe.ai/v1/systemone",
    ],
    [
      { TYPESAFE_API_KEY: "k", ...CLOUDFLARE },
      {},
      "https://api.cloudflare.com/client/v4/accounts/a%2F1/ai/run",
    ],
    [
      { ...CLOUDFLARE, TYPESAFE_BASE_URL: "http://localhost:1/typesafe//" },
      {},
      "http://localhost:1/typesafe/v1/systemone",
    ],
    [
      { ...CLOUDFLARE, TYPESAFE_BASE_URL: "http://localhost:1" },
      { jevBaseUrl: "http://localhost:2" },
      "http://localhost:2/v1/systemone",
    ],
  ])("for %j and %j is %s", (env, settings, url) => expect(route(env, settings).url).toBe(url));

  test("is missing without a key, and is never one that carries a password", () => {
    expect(() => route({ CLOUDFLARE_API_TOKEN: "t", TYPESAFE_API_KEY: " " })).toThrow("no key is set");
    expect(() => route({ TYPESAFE_BASE_URL: "http://a:b@localhost" })).toThrow("without a password");
    expect(() => route({ TYPESAFE_BASE_URL: "file:///tmp" })).toThrow("http or https");
  });
});

test("each route carries its own key and model", () => {
  const env = { TYPESAFE_API_KEY: "k", TYPESAFE_DEFAULT_MODEL: "jev-preview" };
  expect(route(env)).toMatchObject({ model: "jev-preview", headers: { authorization: "Bearer k" } });
  expect(route(env, { jevModel: "nimble" }).model).toBe("nimble");
  expect(route({ ...env, ...CLOUDFLARE, CF_GATEWAY_ID: "g" })).toMatchObject({
    model: "typesafe/jev",
    headers: { authorization: "Bearer t", "cf-aig-gateway-id": "g" },
  });
});

test.each(["Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994"])(
  "the date %s is understood as a wait",
  (date) =>
    expect(retryAfter(new Headers({ "retry-after": date }), Date.UTC(1994, 10, 6, 8, 49, 30))).toBe(7000),
);

test("neither a key and an address in the environment nor a project's config opens a socket", async () => {
  using scene = await Scene.start();
  scene.configure({ contextBudget: 600, briefStyle: "full" });
  scene.sandbox.env.TYPESAFE_BASE_URL = scene.double.url;
  scene.sandbox.write(".claude/subrief.json", { ranker: "jev", jevBaseUrl: scene.double.url });

  const { entry } = await scene.delegate();

  expect(entry.ranker).toBe("local");
  expect(entry.remote).toBeUndefined();
  expect((await scene.preview()).code).toBe(0);
  expect(scene.double.connections).toBe(0);
});

test.each(["direct", "cloudflare"] as const)(
  "a project cannot move the %s address that the global config names",
  async (mode) => {
    using scene = await Scene.start({ mode });
    using other = await JevDouble.start();
    const env = { TYPESAFE_BASE_URL: other.url };
    scene.sandbox.write(".claude/subrief.json", { jevBaseUrl: other.url, jevCloudflareUrl: other.url });
    scene.sandbox.write(".claude/settings.json", { env });

    expect((await scene.delegate(TASK, env)).prompt).toContain(FACT);
    expect(other.connections).toBe(0);
  },
);

test.each(["settings.json", "settings.local.json"])(
  "TYPESAFE_BASE_URL is obeyed, unless the project's %s sets it",
  async (file) => {
    using scene = await Scene.start({ config: { jevBaseUrl: undefined } });
    const env = { TYPESAFE_BASE_URL: scene.double.url };
    expect((await scene.delegate(TASK, env)).prompt).toContain(FACT);
    const calls = scene.double.requests.length;

    scene.sandbox.write(`.claude/${file}`, { env });

    expect((await scene.delegate("Another task.", env)).note).toContain(`${file} sets TYPESAFE_BASE_URL`);
    expect(scene.double.requests).toHaveLength(calls);
  },
);

test("a project's settings cannot choose the Cloudflare account", async () => {
  using scene = await Scene.start({ mode: "cloudflare" });
  scene.sandbox.write(".claude/settings.json", { env: scene.double.setup.env });
  expect((await scene.delegate()).note).toContain("sets CF_ACCOUNT_ID");
  expect(scene.double.connections).toBe(0);
});

test("text for a server on this machine does not go through a proxy", async () => {
  using scene = await Scene.start({ mode: "ollama" });
  using proxy = await JevDouble.start();
  expect((await scene.delegate(TASK, { HTTP_PROXY: proxy.url, http_proxy: proxy.url })).prompt).toContain(
    FACT,
  );
  expect(proxy.connections).toBe(0);
});
