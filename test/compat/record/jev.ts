import { JevDouble } from "../../rank/jev/double.ts";
import { Conversation, TASK } from "../conversation.ts";
import { HIDDEN_FACT, jevPlaceholders, MODEL } from "../jev-setup.ts";
import { fieldsOf } from "../json-fields.ts";

/** Records a config with every Jev key, and the scores that one selection leaves behind. */
export async function recordJev(release, newMachine) {
  using machine = newMachine();
  using double = await JevDouble.start({
    mode: "ollama",
    score: (text) => (text.includes(HIDDEN_FACT) ? 0.9 : 0.1),
  });
  machine.write(machine.globalConfig, {
    contextBudget: 600,
    ranker: "jev",
    jevMode: "flat",
    jevBaseUrl: double.url,
    jevCloudflareUrl: `${double.url}/client/v4`,
    jevModel: MODEL,
    jevWindowTokens: 8000,
    jevMaxQuestions: 4,
    jevMaxBodyBytes: 30_000,
    jevDeadlineSeconds: 20,
  });
  const chat = new Conversation(machine);
  const filler = (at) => Array.from({ length: 20 }, (_, step) => `build ${at} step ${step} ok.`).join("\n");
  const outputs = Array.from({ length: 12 }, (_, at) =>
    at === 3 ? `${HIDDEN_FACT}\n${filler(at)}` : filler(at),
  );
  chat.writeTranscript("ranked", outputs);
  const preview = await machine.json("preview", "--transcript", chat.transcript, "--task", TASK);
  if (preview.tasks[0].ranker !== "jev") throw new Error(`Jev was not used: ${preview.tasks[0].fallback}`);
  release.save("jev", machine, { previewFields: fieldsOf(preview) }, jevPlaceholders(double.url));
}
