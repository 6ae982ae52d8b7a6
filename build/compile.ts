import { mkdirSync, mkdtempSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { $ } from "bun";
import { cleanUp } from "./clean-up.ts";
import { checkSignature } from "./signature.ts";
import { executableName, HOST, type Target } from "./targets.ts";

export const PROJECT_ROOT: string = dirname(import.meta.dir);
export const DIST: string = join(PROJECT_ROOT, "dist");
export const HOST_BINARY: string = join(DIST, executableName(HOST));

const COMMON_FLAGS = [
  "--compile",
  "--format=esm",
  // By default the binary would obey these files in whatever folder it runs in.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
  // With no way to run code from a string, --trim can drop every API that is not called.
  "--trim",
  "--disallow-code-generation-from-strings=strict",
  "--trim-locales=en",
];
// Splitting lets each hook event load only its own chunk.
const JIT_FLAGS = ["--splitting", "--minify"];

/**
 * Whether a release is compiled ahead of time unless told otherwise. That is experimental in Bun and cannot
 * cross-compile, so it is the default only where `.ci/run` passes the whole suite against the result.
 */
export function isAotByDefault(target: Target): boolean {
  return target.name === HOST.name && target.name === "linux-x64";
}

/** Builds the executable that this machine's archive would hold, so that what is tested is what ships. */
export function buildReleaseBinary(): Promise<string> {
  return compile(HOST, HOST_BINARY, { aot: isAotByDefault(HOST) });
}

/** Compiles the executable to `outfile` and returns that path. Bun fetches another platform's runtime from npm. */
export async function compile(target: Target, outfile: string, { aot }: { aot: boolean }): Promise<string> {
  mkdirSync(dirname(outfile), { recursive: true });
  // Renamed into place, because a running executable cannot be overwritten.
  const folder = mkdtempSync(join(dirname(outfile), "draft-"));
  const draft = join(folder, executableName(target));
  try {
    const flags = [...COMMON_FLAGS, ...(aot ? ["--aot"] : jitFlags(target))];
    // Through the bootstrap, so that the pinned Bun compiles even when another one runs this file.
    await run([
      process.execPath,
      "scripts/bootstrap.mjs",
      "build",
      ...flags,
      "src/main.ts",
      "--outfile",
      draft,
    ]);
    if (target.os === "darwin" && HOST.os === "darwin") {
      // On a Mac, Apple's own tool has the last word on the signature.
      await run(["codesign", "--force", "--sign", "-", draft]);
      await run(["codesign", "-v", draft]);
    }
    if (target.os === "darwin") checkSignature(readFileSync(draft));
    renameSync(draft, outfile);
  } finally {
    cleanUp(folder);
  }
  return outfile;
}

function jitFlags(target: Target): string[] {
  return [
    ...JIT_FLAGS,
    ...(takesBytecode(target) ? ["--bytecode"] : []),
    ...(target.name === HOST.name ? [] : [`--target=bun-${target.name}`]),
  ];
}

/**
 * Whether bytecode that is written here is known to run on the target. Between other pairs of systems it has crashed
 * at start-up. `npm run test:windows` runs the Windows executable that Linux builds.
 */
function takesBytecode({ os }: Target): boolean {
  return os === HOST.os || (HOST.os === "linux" && os === "windows");
}

async function run(command: string[]): Promise<void> {
  const { exitCode, stdout, stderr } = await $`${command}`.cwd(PROJECT_ROOT).quiet().nothrow();
  if (exitCode !== 0) throw new Error(`${command.join(" ")} failed:\n${stdout}${stderr}`);
}
