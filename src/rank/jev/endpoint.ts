import { type Env, envValue } from "../../system/process.ts";
import type { RankerSetup } from "../ranker.ts";

const DIRECT_URL = "https://api.typesafe.ai";
const CLOUDFLARE_URL = "https://api.cloudflare.com/client/v4";

export interface Endpoint {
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

/** Why Jev gave no ranking. The message is subrief's own words, so it is safe for a note and the ledger. */
export class JevFailure extends Error {}
