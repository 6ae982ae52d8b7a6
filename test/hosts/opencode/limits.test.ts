import { expect, test } from "bun:test";
import { canReadFiles, deniedPaths, readRules } from "../../../src/hosts/opencode/limits.ts";

/** Each rule is written as "permission pattern action". */
const rulesOf = (...lines: string[]) =>
  readRules(
    lines
      .map((line) => line.split(" "))
      .map(([permission, pattern, action]) => ({ permission, pattern, action })),
  );
const denied = (...lines: string[]) => deniedPaths(rulesOf(...lines), "/home/me/app", () => []);

test("a denial's star crosses folders, in the words of either version", () => {
  expect(denied("read secrets/* deny", "read *.env ask", "edit docs/* deny")).toEqual(["secrets/**"]);
  const rules = readRules([null, { action: "read", resource: "*.pem", effect: "deny" }]);
  expect(deniedPaths(rules, "/app", () => [])).toEqual(["**.pem"]);
});

test("a later rule that takes in all of a denial lifts it, and one that takes in a part does not", () => {
  expect(denied("* * deny", "read * allow", "external_directory * ask")).toEqual([]);
  expect(denied("read keys/*.pem deny", "r* keys/* allow")).toEqual([]);
  expect(
    denied("read * allow", "read keys/* deny", "read keys/public.pem allow", "read keys/? allow"),
  ).toEqual(["keys/**"]);
});

test("a rule on other folders denies those that the parent has read, and never the project", () => {
  expect(denied("external_directory /etc/* deny", "external_directory /home/* deny")).toEqual(["/etc/**"]);
  const shown = ["/home/me/app/a.ts", "b.ts", "/home/me/other/c.ts", "/home/me/notes.txt"];
  expect(deniedPaths(rulesOf("external_directory * deny"), "/home/me/app", () => shown)).toEqual([
    "/home/me/other",
    "/home/me/notes.txt",
  ]);
});

test("an agent can open files unless both its read tool and its shell are denied", () => {
  expect(canReadFiles(rulesOf("read * deny"))).toBe(true);
  expect(canReadFiles(rulesOf("* * deny", "bash * ask"))).toBe(true);
  expect(canReadFiles(rulesOf("* * deny", "task * allow"))).toBe(false);
  expect(canReadFiles(rulesOf("read * deny", "shell * deny"))).toBe(false);
});
