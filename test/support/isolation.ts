// Starts a real client where it can reach nothing but its mock.
export const CAN_ISOLATE =
  process.platform === "linux" &&
  Bun.spawnSync(["sh", "-c", "unshare -n ip link set lo up"], { stderr: "ignore" }).success;

/** Returns the words that run a relay script, in a network of its own where the machine allows that. */
export function throughRelay(script: string, ...args: string[]) {
  const isolation = [
    Bun.which("unshare"),
    "-n",
    "/bin/sh",
    "-c",
    '"$0" link set lo up && exec "$@"',
    Bun.which("ip"),
  ];
  const relay = [process.execPath, "--no-env-file", "--config=/dev/null", script, ...args];
  return [...(CAN_ISOLATE ? isolation : []), ...relay] as string[];
}
