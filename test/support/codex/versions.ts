// The calls that a model makes in each of Codex's two multi-agent versions.

function call(namespace: string | undefined, name: string, input: object) {
  return { type: "function_call", namespace, name, arguments: JSON.stringify(input) };
}

/** Stands for the ciphertext that the real API puts in the place of a task. */
const ENCRYPTED = "gAAAAAB-opaque";

const V1 = {
  name: "v1",
  model: "gpt-5.5",
  shell: (cmd: string) => call(undefined, "exec_command", { cmd }),
  spawn: (name: string, task = "Look.", fork = false) =>
    call("multi_agent_v1", "spawn_agent", { message: `${task} (role:${name})`, fork_context: fork }),
  wait: (id: string) => call("multi_agent_v1", "wait_agent", { targets: [id] }),
  followUp: (target: string) => call("multi_agent_v1", "send_input", { target, message: "Look again." }),
  interrupt: (target: string) => call("multi_agent_v1", "close_agent", { target }),
};

const V2: typeof V1 = {
  name: "v2",
  model: "gpt-6.3-astra",
  shell: (cmd) =>
    ({
      type: "custom_tool_call",
      name: "exec",
      input: `text(await tools.exec_command(${JSON.stringify({ cmd })}))`,
    }) as any,
  spawn: (name, _task, fork = false) =>
    call("collaboration", "spawn_agent", {
      task_name: name,
      message: ENCRYPTED,
      fork_turns: fork ? "all" : "none",
    }),
  wait: () => call("collaboration", "wait_agent", {}),
  followUp: (target) => call("collaboration", "followup_task", { target, message: ENCRYPTED }),
  interrupt: (target) => call("collaboration", "interrupt_agent", { target }),
};

export const VERSIONS = { v1: V1, v2: V2 };
export type Version = typeof V1;
