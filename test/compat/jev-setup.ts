import { TASK } from "./conversation.ts";

export const MODEL = "jev-preview";
/** Shares no word with the task, so only Jev's score can bring it into a brief. */
export const HIDDEN_FACT = "The marmalade mutex starves workers.";

/** The double's address, and the name of the scores' file, which is a hash of the address, the model and the task. */
export function jevPlaceholders(url: string) {
  const identity = JSON.stringify([`${url}/v1/systemone`, MODEL, TASK]);
  return { "jev-url": url, "jev-scores-hash": Bun.SHA256.hash(identity, "hex").slice(0, 20) };
}
