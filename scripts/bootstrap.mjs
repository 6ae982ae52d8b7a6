// Installs the pinned dependencies when they are missing or stale, then passes its arguments to the pinned Bun.
// Plain JavaScript, so that Node or any Bun can run it on a fresh clone.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const bunPackage = join(root, "node_modules", "bun");
const toStderr = { stdio: ["ignore", 2, 2] };

function run(command, args, options) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: "inherit", ...options });
  if (error) console.error(`Could not run ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/** Installs what the lock file in `folder` pins, and runs none of the packages' install scripts. */
function installPackages(folder) {
  const options = { ...toStderr, cwd: folder };
  if (process.versions.bun) {
    // Bun would prefer a lock file of its own, which an earlier run may have left, to the project's.
    rmSync(join(folder, "bun.lock"), { force: true });
    run(process.execPath, ["install", "--no-save", "--ignore-scripts"], options);
  } else {
    const flags = "--ignore-scripts --include=dev --no-audit --no-fund --no-update-notifier --loglevel=error";
    run(`npm ci ${flags}`, [], { ...options, shell: true });
  }
}

function installTools(folder) {
  installPackages(folder);
  // The only install script that is needed: it puts this platform's Bun in place.
  run(process.execPath, ["install.js"], { ...toStderr, cwd: bunPackage });
}

function installClients(folder) {
  console.error("Fetching the hosts that the tests drive into test/clients/.");
  installPackages(folder);
}

/** Calls `install` unless it has already finished for the lock file that is now in `folder`. */
function keepInstalled(folder, install) {
  const stampFile = join(folder, "node_modules", ".subrief-lock-hash");
  const lockHash = createHash("sha256")
    .update(readFileSync(join(folder, "package-lock.json")))
    .digest("hex");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === lockHash) return;
  install(folder);
  writeFileSync(stampFile, lockHash);
}

const args = process.argv.slice(2);
keepInstalled(root, installTools);
// Only the tests fetch the hosts, which are twice the size of all the tools together.
if (args[0] === "test") keepInstalled(join(root, "test", "clients"), installClients);
run(join(bunPackage, "bin", "bun.exe"), args);
