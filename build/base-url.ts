import { type Env, envValue } from "../src/system/process.ts";

// Narrow enough to stand between quotes in shell, PowerShell and Ruby as it is.
const PLAIN_URL = /^(?:https?|file):\/\/[\w.~:/@%+=,[\]-]+$/;

/** Where the release will be served: the flag, else the repository that the workflow runs in, else nowhere. */
export function resolveBaseUrl(flag: string | undefined, env: Env): string | undefined {
  const server = envValue(env, "GITHUB_SERVER_URL");
  const repository = envValue(env, "GITHUB_REPOSITORY");
  const url = flag ?? (server && repository ? `${server}/${repository}/releases` : undefined);
  if (url === undefined || PLAIN_URL.test(url)) return url?.replace(/\/+$/, "");
  throw new Error(
    `--base-url must be an http, https or file URL with no query, quote or space, not "${url}".`,
  );
}

/** A repository's releases page has a folder per version; any other URL is itself the folder. As in the installers. */
export function downloadFolder(baseUrl: string, version: string): string {
  return repositoryUrl(baseUrl) ? `${baseUrl}/download/v${version}` : baseUrl;
}

export function repositoryUrl(baseUrl: string): string | undefined {
  return /^(https?:\/\/[^/]+\/[^/]+\/[^/]+)\/releases$/.exec(baseUrl)?.[1];
}
