import { expect, test } from "bun:test";
import { retryWhileHeld } from "../../src/system/files.ts";

/** Runs an operation that fails `times` times with `code`, and says how that ended. */
function attempt(platform: string, code: string, times: number) {
  let tries = 0;
  try {
    retryWhileHeld(() => {
      if (tries++ < times) throw Object.assign(new Error(code), { code });
    }, platform);
    return { tries };
  } catch (error: any) {
    return { tries, failed: error.code };
  }
}

test.each(["EPERM", "EACCES", "EBUSY"])(
  "on Windows, a rename refused with %s is tried until it works",
  (code) => {
    expect(attempt("win32", code, 3)).toEqual({ tries: 4 });
  },
);

test("a file that is held for good fails in the end, with its own error", () => {
  expect(attempt("win32", "EBUSY", Infinity)).toMatchObject({ failed: "EBUSY" });
});

test("another error, or another system, gets one try", () => {
  expect(attempt("win32", "ENOSPC", 1)).toEqual({ tries: 1, failed: "ENOSPC" });
  expect(attempt("linux", "EPERM", 1)).toEqual({ tries: 1, failed: "EPERM" });
});
