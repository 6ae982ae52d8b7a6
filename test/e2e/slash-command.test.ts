// The mod's `/subrief` command, typed into the real client.
import { expect, test } from "bun:test";
import { cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { PROJECT_ROOT } from "../../build/compile.ts";
import type { ClientOptions } from "../support/client/client.ts";
import { runInteractiveClient } from "../support/client/interactive.ts";
import { delegate } from "../support/client/replies.ts";
import { installedSandbox } from "../support/installed.ts";
import { BINARY, type Sandbox } from "../support/sandbox.ts";
import { untilWritten } from "./story.ts";

const LINES = Array.from({ length: 3000 }, (_, n) => `- Checked src/step${n}.ts as well.`);
const REPORT = `${LINES.join("\n")}\n\n<report-summary>All is sound.</report-summary>`;
const CODE = "def __init__(*a, **b)";
/** Words from the output of `log`, and from the answer to a mistake. */
const ADVICE = /Sizes are in tokens|No saved report/;

function transcriptOf(box: Sandbox) {
  return [...new Bun.Glob("projects/*/*.jsonl").scanSync({ cwd: box.config, absolute: true })][0];
}

/** Types each line in turn, and waits for the words that follow it on the screen. An empty line only waits. */
function converse(box: Sandbox, options: ClientOptions, steps: [line: string, shown: string][]) {
  // The client draws some spaces by moving the cursor.
  const squeeze = (text: string) => text.replace(/\s/g, "");
  const [, lastShown] = steps.at(-1)!;
  let [from, phase] = [0, "type"];
  return runInteractiveClient(box, options, (_api, type, screen) => {
    // The client is stopped only once it has written down the end.
    if (steps.length === 0) return box.read(transcriptOf(box)).includes(lastShown);
    const [[line, shown]] = steps;
    const shows = (words: string) => squeeze(screen().slice(from)).includes(squeeze(words));
    if (phase === "type") {
      from = screen().length;
      type(line);
      phase = line ? "enter" : "wait";
    } else if (phase === "enter" && screen().length > from) {
      type("\r");
      phase = "wait";
    } else if (phase === "wait" && shows(shown)) {
      steps.shift();
      phase = "type";
    }
    return false;
  });
}

test.each([
  ["an installed mod", false],
  ["the plugin beside an installed mod", true],
])(
  "with %s, the person sees the log, a report and a brief, and no model does",
  async (_name, hasPlugin) => {
    using box = await installedSandbox();
    mkdirSync(join(box.home, ".local/bin"), { recursive: true });
    symlinkSync(BINARY, join(box.home, ".local/bin/subrief"));
    // An interactive client writes into a plugin's folder, so it gets a copy.
    cpSync(join(PROJECT_ROOT, "plugin"), join(box.root, "plugin"), { recursive: true });
    const args = hasPlugin ? ["--plugin-dir", join(box.root, "plugin")] : [];
    const main = [delegate("worker", "Check that function."), "Started.", "Reported."];
    const env = { CLAUDE_CODE_NO_FLICKER: "0" };
    const first = await converse(
      box,
      {
        args,
        env,
        prompt: `Never change ${CODE}.`,
        script: { main: [...main, "Answered."], worker: [REPORT] },
      },
      [
        ["", "Reported."],
        ["/subrief", "/subrief show <id> prints"],
        ["/subrief brief", CODE],
        ["/subrief show $(id>ran)", 'No saved report is called "$(id>ran)"'],
        ["/subrief show", "step2999.ts"],
        ["And now?", "Answered."],
      ],
    );
    expect(first.screen).toMatch(/\(\/subrief\s*show\s*\w{8}\)/);
    expect(first.screen).toContain("step1500.ts");
    expect(readdirSync(box.project)).toEqual([]);

    // The first command is typed while the model is at work.
    const transcript = transcriptOf(box);
    const slowly = () => Bun.sleep(2000).then(() => "Resumed.");
    // The host writes its transcript on a timer, which no real model outruns.
    const askAnother = () =>
      untilWritten(box, "Ask another.").then(() => delegate("second", "Check the sizes in tokens."));
    const script = {
      main: [slowly, askAnother, "Started.", "Over."],
    };
    const resumed = await converse(
      box,
      { args: [...args, "--resume", basename(transcript, ".jsonl")], env, script },
      [
        ["", "esc to interrupt"],
        ["/subrief log", "Sizes are in tokens"],
        ["Ask another.", "Over."],
        ["/compact", "Compacted"],
      ],
    );
    const requestsWith = (words: RegExp) =>
      [...first.api.turns, ...resumed.api.turns]
        .filter(({ body }) => words.test(JSON.stringify(body)))
        .map(({ role }) => role);
    expect(resumed.api.seen("main")).toContain("And now?");
    expect(requestsWith(ADVICE)).toEqual([]);
    expect(requestsWith(/step1500\.ts/)).toEqual([]);
    expect(requestsWith(/excerpts from the conversation/)).toEqual(["worker", "second"]);
    const archive = box.read(join(transcript.replace(".jsonl", ""), "subrief/archive.txt"));
    expect(archive).toContain("Ask another.");
    expect(archive).not.toMatch(ADVICE);
  },
  120_000,
);
