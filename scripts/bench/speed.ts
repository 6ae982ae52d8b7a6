// npm run bench -- [folder of transcripts]
// Times the release binary as a whole process beside an empty Node module and an empty compiled Bun program.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { $ } from "bun";
import { buildReleaseBinary } from "../../build/compile.ts";
import { type Runner, race, type Timing } from "./speed/race.ts";
import { sizedTranscript, transcriptsUnder } from "./speed/transcripts.ts";
import { Workloads } from "./speed/workloads.ts";

const folder = mkdtempSync(join(tmpdir(), "subrief-bench-"));
try {
  await measure(process.argv[2] && resolve(process.env.INIT_CWD ?? ".", process.argv[2]));
} finally {
  rmSync(folder, { recursive: true, force: true });
}

async function measure(realTranscripts: string | undefined): Promise<void> {
  const [node, jq] = [toolPath("node"), toolPath("jq")];
  const work = new Workloads(await buildReleaseBinary(), folder);
  const empty = join(folder, "empty.mjs");
  writeFileSync(empty, "");
  await $`${process.execPath} build --compile --bytecode --format=esm ${empty} --outfile floor.exe`
    .cwd(folder)
    .quiet();

  // In another process: a child's peak memory is never counted as less than that of the process that started it.
  await $`${process.execPath} ${import.meta.dir}/speed/write-transcripts.ts ${folder} ${realTranscripts ?? []}`;
  const sized = (megabytes: number): Runner => work.brief(sizedTranscript(folder, megabytes));
  const audited = realTranscripts ?? join(folder, "35");

  const quick = race(
    {
      "empty Node module": { command: [node, empty] },
      "empty compiled Bun program": { command: [join(folder, "floor.exe")] },
      SubagentStart: work.start(),
      "a report that passes": work.stop(3000, ""),
      "an ordinary prompt": work.prompt(),
      "200,000 characters sent back": work.stop(200_000, '"block"'),
      "a brief from 3.5 MB": sized(3.5),
    },
    101,
  );
  console.log(
    `Transcripts: ${realTranscripts ? `${transcriptsUnder(realTranscripts).length} real ones` : "made up"}. Median time, peak memory.\n`,
  );
  const [nodeTime, floor] = [quick["empty Node module"], quick["empty compiled Bun program"]];
  show(quick, (timing) => `${ratio(nodeTime, timing)} as fast as Node, ${ratio(timing, floor)} the floor`);

  const sizes = race({ "3.5 MB": sized(3.5), "35 MB": sized(35), "100 MB": sized(100) }, 5);
  show(sizes, (timing) => `${ratio(timing, sizes["3.5 MB"])} the time of 3.5 MB`);

  const fanOuts: { one: number; many: number }[] = [];
  for (let round = 0; round < 5; round++) {
    const transcript = sizedTranscript(folder, 35);
    fanOuts.push({ one: await work.fanOut(transcript, 1), many: await work.fanOut(transcript, 30) });
  }
  const { one = NaN, many = NaN } = fanOuts.sort((a, b) => a.many / a.one - b.many / b.one)[2] ?? {};
  console.log(
    `30 calls at once on 35 MB: ${many.toFixed(2)} s of CPU, ${(many / one).toFixed(2)}× that of one\n`,
  );

  const audits = race(
    { jq: { command: [jq, "-c", ".type", ...transcriptsUnder(audited)] }, audit: work.audit(audited) },
    5,
  );
  show(audits, (timing) => `${ratio(audits.jq, timing)} as fast as jq -c .type`);
}

function toolPath(name: string): string {
  const path = Bun.which(name);
  if (path === null)
    throw new Error(`The benchmark compares with ${name}, which is not on PATH. Install it.`);
  return path;
}

function ratio(a: Timing, b: Timing): string {
  return `${(a.milliseconds / b.milliseconds).toFixed(2)}×`;
}

function show(timings: Record<string, Timing>, compare: (timing: Timing) => string): void {
  for (const [name, timing] of Object.entries(timings)) {
    const figures = `${timing.milliseconds.toFixed(1).padStart(7)} ms ${timing.megabytes.toFixed(0).padStart(4)} MB`;
    console.log(`${name.padEnd(29)}${figures}  ${compare(timing)}`);
  }
  console.log();
}
