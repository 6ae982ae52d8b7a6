import { Conversation, reportOf, reportPathIn } from "../conversation.ts";

/** Records one conversation whose subagents are each caught at another point of a run, and named after it. */
export async function recordRuns(release, newMachine) {
  using machine = newMachine();
  machine.write(machine.globalConfig, { passTokens: 100, fileTokens: 200 });
  const chat = new Conversation(machine);
  const paths: Record<string, string | undefined> = {};
  for (const agent of ["started", "sentback", "answered", "denied", "behind", "arrived", "parent"]) {
    await chat.start(agent);
  }

  await chat.launchInBackground("behind");
  for (const agent of ["sentback", "answered", "behind", "arrived"]) {
    paths[agent] = reportPathIn(await chat.stop(agent, reportOf(150)));
  }
  paths.denied = reportPathIn(await chat.handBack("denied", reportOf(150)));
  await chat.stop("answered", "Done.");
  await chat.stop("arrived", "Done.");
  await chat.finish("arrived", "Done.");

  await chat.start("child", "parent");
  paths.child = reportPathIn(await chat.launchInBackground("child", "parent"));

  chat.writeTranscript("waiting");
  await chat.delegate("waiting", "plan");
  release.save("runs", machine, { paths });
}
