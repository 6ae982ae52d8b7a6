// One server of the real client for a group of tests, with subrief installed globally. Each test has roles of its own.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { longReport } from "../client/replies.ts";
import { type Client, HAS_CLIENT, OpenCodeSandbox, startClient, VERSIONS } from "./client.ts";
import { call, type Turn, textOf, type Version } from "./mock-api.ts";

export class Scene {
  sandbox!: OpenCodeSandbox;
  client!: Client;

  constructor(readonly version: Version) {}

  get api() {
    return this.client.api;
  }

  /** Makes a repository with a config of its own. */
  projectWith(name: string, config: object) {
    const folder = this.sandbox.addProject(name);
    this.sandbox.write(`${folder}/.opencode/subrief.json`, config);
    return folder;
  }

  /** Reads the saved report that a text names. */
  savedIn(text: string) {
    return this.sandbox.read(pathIn(text));
  }
}

/** Runs the same tests under each version of OpenCode. */
export function underEachVersion(title: string, addTests: (scene: Scene) => void) {
  for (const version of VERSIONS)
    describe.skipIf(!HAS_CLIENT)(`${title} under OpenCode ${version}`, () => {
      const scene = new Scene(version);
      beforeAll(async () => {
        scene.sandbox = new OpenCodeSandbox();
        scene.sandbox.addProject("project");
        scene.sandbox.write(
          "pool.conf",
          "# The ledger pool\nledger_pool_size = 7341\nDB_PASSWORD=hunter2-Zq81xLm0\n",
        );
        await scene.sandbox.subrief(["install", "--global", "--yes"]);
        scene.client = await startClient(scene.sandbox, {}, version);
      }, 120_000);
      afterAll(async () => {
        await scene.client?.[Symbol.asyncDispose]();
        scene.sandbox[Symbol.dispose]();
      });
      addTests(scene);
      test("no hook has failed", () => {
        const errors = scene.sandbox.ledger("error");
        expect(errors).toEqual([]);
      });
    });
}

export const pathIn = (text: string) => /\/\S+full-report\S*\.md/.exec(text)?.[0] ?? "no path was named";
export const archiveIn = (text: string) => /\/\S+archive\S*\.txt/.exec(text)?.[0];
export const agentIn = (text: string) => /ses_\w+/.exec(text)?.[0];
export const read = (filePath: string) => call("read", { filePath });
export const resultsIn = ({ body }: Turn): string[] =>
  body.messages.filter(({ role }) => role === "tool").map(textOf);

/** A long report that ends with the summary `<tag>-SUMMARY`. */
export const summarised = (tag: string, length?: number) =>
  `${longReport(tag, length)}\n<report-summary>\n${tag}-SUMMARY\n</report-summary>`;

/** A step that answers only once the client has given up on it. */
export const hang = ({ signal }: Turn) =>
  new Promise<string>((done) => signal.addEventListener("abort", () => done("Too late.")));
