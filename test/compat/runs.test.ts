import { expect, test } from "bun:test";
import { briefPathIn, Conversation, FACT, reportOf, reportPathIn } from "./conversation.ts";
import { describeEachRelease } from "./fixture.ts";
import { Machine } from "./machine.ts";

const STILL_LONG = reportOf(160, "A second try.");

describeEachRelease("the runs in flight", (release) => {
  function resume(machine) {
    return { chat: new Conversation(machine), paths: release.restore("runs", machine).paths };
  }

  test("a run that had only started is sent back once, and its path reaches the parent", async () => {
    using machine = new Machine();
    const { chat } = resume(machine);
    const path = reportPathIn(await chat.stop("started", reportOf(150)));
    expect(machine.read(path)).toBe(reportOf(150));
    expect(await chat.stop("started", STILL_LONG)).toBeUndefined();
    expect(await chat.finish("started", STILL_LONG)).toContain(path);
  });

  test("a run that was sent back is not sent back again, and its path reaches the parent", async () => {
    using machine = new Machine();
    const { chat, paths } = resume(machine);
    expect(await chat.stop("sentback", STILL_LONG)).toBeUndefined();
    expect(await chat.finish("sentback", STILL_LONG)).toContain(paths.sentback);
  });

  test("a hand-back that was denied is not denied again, and its path reaches the parent", async () => {
    using machine = new Machine();
    const { chat, paths } = resume(machine);
    expect(await chat.handBack("denied", STILL_LONG)).toBeUndefined();
    expect(await chat.notify("denied", STILL_LONG)).toContain(paths.denied);
  });

  test("a second answer that had not yet arrived comes with its path", async () => {
    using machine = new Machine();
    const { chat, paths } = resume(machine);
    expect(await chat.finish("answered", "Done.")).toContain(paths.answered);
  });

  test("a run that dies after it was sent back leaves its path to the parent", async () => {
    using machine = new Machine();
    const { chat, paths } = resume(machine);
    expect(await chat.fail("sentback")).toContain(paths.sentback);
  });

  test("the next prompt names an interrupted run's report, and none that is in the background or known", async () => {
    using machine = new Machine();
    const { chat, paths } = resume(machine);
    const told = await chat.prompt("Go on.");
    expect(told).toContain(paths.sentback);
    expect(told).not.toContain(paths.behind);
    expect(told).not.toContain(paths.arrived);
  });

  test("a background run is not sent back again, and its path comes with its notification", async () => {
    using machine = new Machine();
    const { chat, paths } = resume(machine);
    expect(await chat.stop("behind", STILL_LONG)).toBeUndefined();
    expect(await chat.notify("behind", STILL_LONG)).toContain(paths.behind);
  });

  test("a child's report is saved at the path that its parent was promised", async () => {
    using machine = new Machine();
    const { chat, paths } = resume(machine);
    expect(await chat.stop("child", reportOf(150))).toContain(paths.child);
    expect(machine.read(paths.child)).toBe(reportOf(150));
  });

  test("an agent whose run was over is held to the budget again when it is resumed", async () => {
    using machine = new Machine();
    const { chat, paths } = resume(machine);
    await chat.start("arrived");
    expect(machine.read(reportPathIn(await chat.stop("arrived", STILL_LONG)))).toBe(STILL_LONG);
    expect(machine.read(paths.arrived)).toBe(reportOf(150));
  });

  test("a brief that was waiting in a file reaches its subagent", async () => {
    using machine = new Machine();
    const { chat } = resume(machine);
    expect(await chat.open("waiting", briefPathIn(await chat.start("waiting")))).toContain(FACT);
  });
});
