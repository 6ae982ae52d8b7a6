// The part of Claude Code's interface for mods that subrief uses. The host publishes no package of types.

export interface Agent {
  id: string;
  name?: string;
  type?: string;
  status: string;
  parentId?: string;
  teammateId?: string;
  contextWindowSize?: number;
  tokenCount?: number;
}

interface Usage {
  context: { window: number; tokens?: number; breakdown?: { autoCompactThreshold?: number } };
}

interface Message {
  role: string;
  text: string;
  toolUses?: { tool: string }[];
}

export interface RunOptions {
  stdin?: string;
  env?: Record<string, string>;
  cwd?: string;
  timeoutMs?: number;
}

export interface Finished {
  exitCode: number;
  stdout: string;
  stderr: string;
}

export interface CommandSpec {
  name: string;
  description: string;
  argumentHint: string;
}

export interface CommandAnswer {
  text: string;
  /** Keeps the text out of every request. */
  isTextDisplayOnly: true;
}

export interface Engine {
  agent: { list(): Promise<Agent[]> };
  command: { register(command: CommandSpec): Promise<unknown> };
  env: { get(name: string): Promise<string | undefined>; set(name: string, value: string): Promise<void> };
  plugin: { root: string };
  process: { run(command: string[], options: RunOptions): Promise<Finished> };
  session: {
    id(): Promise<string>;
    root(): Promise<string>;
    info(): Promise<{ transcriptPath?: string; agentType?: string; dataRules?: readonly string[] }>;
    messages(query: { agentId: string | undefined; last: number }): Promise<Message[]>;
    usage(query: { breakdown: "summary" }): Promise<Usage>;
  };
  tool: { list(): Promise<{ name: string }[]> };
  ui: { log(line: string): void };
}

export interface SpawnEvent {
  tool_use_id: string;
  prompt: string;
  description: string;
  subagentType: string;
  parentAgentId?: string;
  name?: string;
  background?: boolean;
  fork?: boolean;
  isTeammate?: boolean;
  workflow?: unknown;
  resume?: { agentId: string };
}

/** Each event with what it carries, and what comes of it. */
interface Events {
  "tool.call": [
    { tool: string; tool_use_id: string; isolation?: string },
    { deny?: string; context?: string[] },
  ];
  "agent.spawn": [SpawnEvent, { agentId?: string }];
  "agent.report": [
    { agentId: string; parentAgentId?: string; subagentType: string; status: string },
    { text: string; consumed?: unknown },
  ];
  "command.run": [{ args: string }, CommandAnswer];
  "session.start": [unknown, unknown];
  "session.send": [{ agentId?: string; origin: { kind: string }; to: string; text: string }, unknown];
  "session.receive": [{ agentId?: string; origin: { teammate?: string }; text: string }, unknown];
  "session.end": [{ reason: string }, unknown];
  "turn.complete": [{ agentId?: string; answer: string }, unknown];
}

type Hook<Name extends keyof Events> = (
  engine: Engine,
  event: Events[Name][0],
  next: (event: Events[Name][0]) => Promise<Events[Name][1]>,
) => Promise<Events[Name][1]>;

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Name>): void;
  (name: "tool.call", matcher: { tool: string }, hook: Hook<"tool.call">): void;
  (name: "command.run", matcher: { command: string }, hook: Hook<"command.run">): void;
}
