import { countReadBack, notesOnCompaction } from "./after-arrival.ts";
import { openBrief } from "./brief-files.ts";
import type { EventContext } from "./context.ts";
import type { Effect, HookEvent } from "./events.ts";
import { notesForParent } from "./listening.ts";
import { startRun, takeCall } from "./start.ts";
import { notesOnUntold } from "./untold.ts";

/** Decides what to do about an event. Each step is imported on demand, so that a hook loads only its own code. */
export async function respond(context: EventContext, event: HookEvent): Promise<Effect> {
  switch (event.kind) {
    case "delegating":
      return takeCall(context, event);
    case "starting":
      return startRun(context, event);
    case "opening-file":
      if (context.session.folder) openBrief(context.session.folder, event);
      return {};
    case "reporting":
      return { sendBack: await (await import("./guard.ts")).guardReport(context, event) };
    case "delivering":
      return (await import("./deliver.ts")).deliverReport(context, event);
    case "compacted":
      return { notes: notesOnCompaction(context) };
    case "file-read":
      countReadBack(context, event);
      return {};
    case "prompted":
      return { notes: notesOnUntold(context, "prompt") };
    case "listening":
      if (event.read) await respond(context, event.read);
      return { notes: await notesForParent(context, event) };
    default:
      return (await import("./arrival.ts")).followReport(context, event);
  }
}
