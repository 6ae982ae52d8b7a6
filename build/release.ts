import { statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { errorMessage } from "../src/system/errors.ts";
import { VERSION } from "../src/system/process.ts";
import { resolveBaseUrl } from "./base-url.ts";
import { cleanUp } from "./clean-up.ts";
import { compile, DIST, isAotByDefault } from "./compile.ts";
import { writeLauncherPackage, writePlatformPackage } from "./npm/packages.ts";
import { writeArchive, writeIndex } from "./release-files.ts";
import { enforceSizeLimit, megabytes } from "./size-limit.ts";
import { findTarget, HOST, TARGETS, type Target } from "./targets.ts";

const USAGE = `Usage: npm run release -- [options]

  --base-url URL   where the files will be served (default: the repository that the workflow runs in)
  --target NAME    build only this target; repeatable: host, ${TARGETS.map(({ name }) => name).join(", ")}
  --aot, --no-aot  whether this machine's own target is compiled ahead of time (default: only linux-x64)
  --index-only     build nothing; write the files that cover all targets, for the archives that are there
  --out FOLDER     write there instead of dist/`;

const OPTIONS = {
  "base-url": { type: "string" },
  target: { type: "string", multiple: true },
  aot: { type: "boolean" },
  "index-only": { type: "boolean" },
  out: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

async function release(): Promise<void> {
  const { values } = parseArgs({ options: OPTIONS, allowNegative: true });
  if (values.help) return console.log(USAGE);
  const baseUrl = resolveBaseUrl(values["base-url"], process.env);
  const folder = resolve(values.out ?? DIST);
  const targets = values["index-only"] ? [] : (values.target?.map(findTarget) ?? TARGETS);
  if (values.aot && !targets.some(({ name }) => name === HOST.name)) {
    throw new Error(`--aot works only for this machine's own target, ${HOST.name}.`);
  }
  checkTag();

  for (const target of targets) {
    await buildTarget(folder, target, target.name === HOST.name && (values.aot ?? isAotByDefault(target)));
  }
  const indexed = writeIndex(folder, baseUrl);
  console.log(
    `SHA256SUMS, the installers and subrief.rb in ${folder} cover ${indexed.length} of ${TARGETS.length} targets.`,
  );
  const launcher = writeLauncherPackage(folder, indexed);
  console.log(`${basename(launcher)} and marketplace.json cover the same.`);
  if (baseUrl === undefined) {
    console.log(
      "Without --base-url the formula points at this folder, and a piped installer needs SUBRIEF_BASE_URL.",
    );
  }
}

// The installer finds a version by its tag, so the two must agree.
function checkTag(): void {
  const { GITHUB_REF_TYPE: type, GITHUB_REF_NAME: tag } = process.env;
  if (type === "tag" && tag !== `v${VERSION}`) {
    throw new Error(`The tag is ${tag} but package.json says ${VERSION}. Tag this commit v${VERSION}.`);
  }
}

async function buildTarget(folder: string, target: Target, aot: boolean): Promise<void> {
  const executable = await compile(target, join(folder, `unpacked-${target.name}`), { aot });
  try {
    const archive = writeArchive(folder, target, executable);
    enforceSizeLimit(target, [archive, writePlatformPackage(folder, target, executable)]);
    const sizes = `${megabytes(statSync(archive).size)}, unpacked ${megabytes(statSync(executable).size)}`;
    console.log(`${basename(archive).padEnd(42)}${sizes}${aot ? ", compiled ahead of time" : ""}`);
  } finally {
    cleanUp(executable);
  }
}

try {
  await release();
} catch (error) {
  console.error(`release: ${errorMessage(error)}`);
  process.exitCode = 1;
}
