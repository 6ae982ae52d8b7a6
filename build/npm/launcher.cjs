#!/usr/bin/env node
// The `subrief` command of the npm package: starts the executable that npm installed for this platform.
const { spawn } = require("node:child_process");
const { existsSync, readFileSync } = require("node:fs");
const { optionalDependencies } = require("../package.json");

function fail(message) {
  console.error(`subrief: ${message}`);
  process.exit(1);
}

/** Returns this machine's name among the targets. Node's own C library decides, since npm may install both builds. */
function platformName() {
  const { platform, arch } = process;
  // Windows on Arm runs x64 programs.
  if (platform === "win32") return "windows-x64";
  const maps = "/proc/self/maps";
  const isMusl = existsSync(maps) && readFileSync(maps, "utf8").includes("/ld-musl-");
  return `${platform}-${arch}${isMusl ? "-musl" : ""}`;
}

function findExecutable() {
  const platform = platformName();
  const name = `subrief-${platform}`;
  if (!(name in optionalDependencies)) fail(`this release has no build for ${platform}.`);
  try {
    return require.resolve(`${name}/bin/subrief${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    fail(`the package ${name} is missing. Install subrief again, without --omit=optional.`);
  }
}

// These two variables would turn the executable into another program.
const { BUN_OPTIONS: _options, BUN_BE_BUN: _beBun, ...env } = process.env;
const executable = findExecutable();
const child = spawn(executable, process.argv.slice(2), { env, stdio: "inherit" });

// A signal is passed on, and the launcher ends as the executable did, so that a caller sees no difference.
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of SIGNALS) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(`could not start ${executable}: ${error.message}`));
child.on("exit", (code, signal) => {
  process.exitCode = code ?? 1;
  if (signal === null) return;
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
