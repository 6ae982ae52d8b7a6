// Writes the benchmark's transcripts into a folder, from the real ones in a second folder if that is given.
import { appendFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PROJECT_ROOT } from "../../../build/compile.ts";
import { type Step, toJsonl } from "../../../src/hosts/claude/demo.ts";
import { CALL_ID, sizedTranscript, transcriptsUnder } from "./transcripts.ts";

const [folder = "", realTranscripts] = process.argv.slice(2);
if (realTranscripts === undefined) writeMadeUpTranscript(join(folder, "made-up.jsonl"));
const found = transcriptsUnder(realTranscripts ?? folder);
if (found.length === 0)
  throw new Error(`${realTranscripts} holds no .jsonl file. Name a folder of transcripts.`);
for (const megabytes of [3.5, 35, 100])
  writeChained(sizedTranscript(folder, megabytes), found, megabytes * 1e6);

/**
 * A stand-in for real transcripts: a conversation that reads this project's own files.
 * Like a real one, it is about one quarter text that a brief can use, and the rest the client's bookkeeping.
 */
function writeMadeUpTranscript(path: string): void {
  const files = [...new Bun.Glob("{src,docs,test}/**/*.{ts,md}").scanSync(PROJECT_ROOT)].sort();
  const steps = files.flatMap((file_path, index): Step[] => {
    const result = readFileSync(join(PROJECT_ROOT, file_path), "utf8");
    const read = { tool: "Read", input: { file_path }, result };
    const report = { tool: "Agent", input: { prompt: `Review ${file_path}` }, result };
    return [{ user: `Now look at ${file_path}.` }, index % 20 === 0 ? report : read];
  });
  const withBookkeeping = (line: string): string =>
    line + `${JSON.stringify({ type: "api-request-blob", line })}\n`.repeat(2);
  writeFileSync(path, toJsonl(steps).replace(/.*\n/g, withBookkeeping));
}

/** Chains `sources`, over and over with fresh ids, into one conversation of `bytes` that ends in a pending Agent call. */
function writeChained(path: string, sources: readonly string[], bytes: number): void {
  mkdirSync(dirname(path));
  writeFileSync(path, "");
  for (let copy = 0; statSync(path).size < bytes; copy++) {
    const source = readFileSync(sources[copy % sources.length] ?? "", "utf8");
    const fresh = Buffer.from(source.replace(/"(?:uuid|parentUuid|id|tool_use_id)":"/g, `$&${copy}`));
    const lineEnd = fresh.indexOf("\n", bytes - statSync(path).size);
    appendFileSync(path, lineEnd < 0 ? fresh : fresh.subarray(0, lineEnd + 1));
  }
  appendFileSync(path, toJsonl([{ tool: "Agent", input: {}, id: CALL_ID }]));
}
