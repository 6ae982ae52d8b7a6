import type { RankerSetup } from "../ranker.ts";
import { JevClient, selectEndpoint } from "./client.ts";
import { JevFailure, PROBE_ITEM } from "./request.ts";

/** What the Jev ranker sends, in words for an install plan. */
export const JEV_SENDS =
  "each task, your messages and excerpts of the conversation, file contents and command output included, with recognised secrets removed";

/** The result of a check. `message` is a clause without a full stop, and never holds a key. */
interface JevCheck {
  ok: boolean;
  message: string;
}

/** Says where text would go with this environment and these settings, or what is missing. Opens no socket. */
export function describeJev(context: RankerSetup): JevCheck {
  try {
    const { kind, url, model, keyVariable } = selectEndpoint(context);
    const key = keyVariable ? `the key in ${keyVariable}` : "no key";
    const gateway = kind === "cloudflare" ? ", through Cloudflare with payload logging and cache off" : "";
    return { ok: true, message: `${url} (model ${model}, ${key}${gateway})` };
  } catch (error) {
    return failed(error);
  }
}

/** Asks the service one question about a fixed sentence. Sends nothing of any conversation. */
export async function probeJev(context: RankerSetup): Promise<JevCheck> {
  try {
    const client = new JevClient(selectEndpoint(context), context.settings.jevDeadlineSeconds);
    const started = performance.now();
    const outcome = await client.ask({ task: "Check the connection." }, [PROBE_ITEM]);
    if (outcome === "refused") throw new JevFailure("the service's firewall refused a test question");
    if (outcome === "too-large") throw new JevFailure("the server found a one-line test question too large");
    return {
      ok: true,
      message: `${client.endpoint.url} answered in ${Math.round(performance.now() - started)} ms`,
    };
  } catch (error) {
    return failed(error);
  }
}

function failed(error: unknown): JevCheck {
  if (error instanceof JevFailure) return { ok: false, message: error.message };
  throw error;
}
