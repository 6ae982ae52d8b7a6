import { expect, test } from "bun:test";
import { prepareForCommands } from "./command-setup.ts";
import { describeEachRelease } from "./fixture.ts";
import { brokenFields } from "./json-fields.ts";
import { Machine } from "./machine.ts";

describeEachRelease("the command line", (release) => {
  for (const [command, lines] of Object.entries<string[][]>(release.notes("commands"))) {
    test(`${command} succeeds with each of its flags`, async () => {
      using machine = new Machine();
      await prepareForCommands(release, machine);
      for (const args of lines) {
        const { code, stderr } = await machine.run(args);
        expect({ args, code, failure: code === 0 ? "" : stderr }).toEqual({ args, code: 0, failure: "" });
      }
    });
  }

  for (const { on, args, fields } of release.notes("json-fields")) {
    test(`${args.join(" ")} --json keeps every field and its type, on ${on.join(" and ")}`, async () => {
      using machine = new Machine();
      for (const fixture of on) release.restore(fixture, machine);
      const { stdout } = await machine.run([...args, "--json"]);
      expect(brokenFields(fields, JSON.parse(stdout))).toEqual([]);
    });
  }
});
