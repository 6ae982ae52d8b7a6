// `npm run test:windows`: builds the Windows release and runs scenario.ts against it. On Windows it runs once, on the
// machine as it is. On Linux it runs under Wine, with Git Bash and then without.
// `--only with-bash` or `--only without-bash` picks one of the two, and `-t PATTERN` picks tests by name.
// `--release FOLDER` tests a release that is already built, in a folder of the checkout.
import { homedir } from "node:os";
import { join, relative, resolve, win32 } from "node:path";
import { parseArgs } from "node:util";
import { PROJECT_ROOT } from "../../build/compile.ts";
import { devDependencies as pinnedHosts } from "../clients/package.json";

const SHELLS = ["with-bash", "without-bash"] as const;
const CLAUDE_VERSION: string = pinnedHosts["@anthropic-ai/claude-code"];

const { values } = parseArgs({
  options: {
    only: { type: "string" },
    release: { type: "string" },
    "test-name-pattern": { type: "string", short: "t" },
  },
});
const RELEASE: string = resolve(values.release ?? "dist/windows");
const pattern = values["test-name-pattern"];
const SCENARIO: string[] = [
  "test",
  "--timeout",
  "240000",
  "./test/windows/scenario.ts",
  ...(pattern ? ["-t", pattern] : []),
];

function succeeds(command: string[], env: Record<string, string> = {}): boolean {
  const options = { cwd: PROJECT_ROOT, env: { ...process.env, ...env } };
  return Bun.spawnSync(command, { ...options, stdio: ["ignore", "inherit", "inherit"] }).success;
}

function stop(reason: string): never {
  console.error(`test:windows: ${reason}`);
  process.exit(1);
}

function buildRelease(): void {
  if (values.release !== undefined) return;
  const command = [process.execPath, "build/release.ts", "--target", "windows-x64", "--out", RELEASE];
  if (!succeeds(command)) stop("the build failed.");
}

/** Returns the variables that tell the scenario where things are. Naming a binary spares it the build that tests start with. */
function scenarioEnv(release: string): Record<string, string> {
  return { SUBRIEF_TEST_RELEASE: release, SUBRIEF_TEST_BINARY: "installed-by-each-test" };
}

function runOnWindows(): boolean {
  buildRelease();
  // The bootstrap fetches the pinned hosts for a test run.
  return succeeds([process.execPath, "scripts/bootstrap.mjs", ...SCENARIO], scenarioEnv(RELEASE));
}

function runUnderWine(): boolean {
  if (process.platform !== "linux" || process.arch !== "x64" || process.getuid?.() !== 0) {
    stop("this needs Windows, or root on x64 Linux to run Wine in a chroot.");
  }
  const shells = SHELLS.filter((shell) => (values.only ?? shell) === shell);
  if (shells.length === 0) stop(`--only takes ${SHELLS.join(" or ")}.`);
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "subrief", "wine");
  if (!succeeds(["sh", "test/windows/set-up-wine.sh", cache, Bun.version, CLAUDE_VERSION])) {
    stop("Wine could not be set up.");
  }
  buildRelease();

  const inWine = "unshare --net --mount --pid --fork --kill-child sh test/windows/in-wine.sh".split(" ");
  const bun = `Z:\\cache\\bun-${Bun.version}\\bin\\bun.exe`;
  const env = {
    ...scenarioEnv(win32.join("Z:\\checkout", relative(PROJECT_ROOT, RELEASE))),
    SUBRIEF_TEST_CLAUDE: `Z:\\cache\\claude-${CLAUDE_VERSION}\\claude.exe`,
  };
  const failed = shells.filter(
    (shell) =>
      !succeeds(
        [...inWine, cache, PROJECT_ROOT, shell, bun, "test/windows/with-console.ts", ...SCENARIO],
        env,
      ),
  );
  for (const shell of shells) console.log(`${shell}: ${failed.includes(shell) ? "failed" : "passed"}`);
  return failed.length === 0;
}

process.exitCode = (process.platform === "win32" ? runOnWindows() : runUnderWine()) ? 0 : 1;
