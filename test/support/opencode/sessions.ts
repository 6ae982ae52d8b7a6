// What a person does with a session, in the terms of each version's server.
import { basename } from "node:path";

type Request = (directory: string, path: string, body?: object) => Promise<any>;

/** Each action returns when the model has finished its turn. */
export interface Session {
  id: string;
  say(text: string, attachedPath?: string): Promise<unknown>;
  command(name: string, words: string): Promise<unknown>;
  compact(): Promise<unknown>;
  interrupt(): Promise<unknown>;
  fork(): Promise<Session>;
  messages(): Promise<any[]>;
  /** The permissions for which the person is being asked. */
  questions(): Promise<string[]>;
}

function version1(request: Request) {
  const at = (directory: string, id: string): Session => {
    const post = (action: string, body = {}) => request(directory, `/session/${id}/${action}`, body);
    const file = (path: string) => ({
      type: "file",
      mime: "text/plain",
      filename: basename(path),
      url: `file://${path}`,
    });
    return {
      id,
      say: (text, path) =>
        post("message", { parts: [{ type: "text", text }, ...(path ? [file(path)] : [])] }),
      command: (command, words) => post("command", { command, arguments: words }),
      compact: () => post("summarize", { providerID: "mock", modelID: "large" }),
      interrupt: () => post("abort"),
      fork: async () => at(directory, (await post("fork")).id),
      messages: () => request(directory, `/session/${id}/message`),
      questions: async () =>
        (await request(directory, "/permission")).flatMap((each) =>
          each.sessionID === id ? each.permission : [],
        ),
    };
  };
  return {
    at,
    create: async (directory: string) => at(directory, (await request(directory, "/session", {})).id),
  };
}

function version2(request: Request) {
  const at = (directory: string, id: string): Session => {
    const post = (action: string, body = {}) => request(directory, `/api/session/${id}/${action}`, body);
    const turn = async (action: string, body = {}) => {
      await post(action, body);
      await request(directory, `/api/experimental/session/${id}/wait`, {});
    };
    return {
      id,
      say: (text, path) => turn("prompt", { text, files: path ? [{ uri: `file://${path}` }] : [] }),
      command: (name, text) => turn("command", { name, text }),
      compact: () => turn("compact"),
      interrupt: () => post("interrupt"),
      fork: async () => at(directory, (await post("fork")).id),
      messages: () => request(directory, `/api/session/${id}/context`),
      questions: async () =>
        (await request(directory, `/api/session/${id}/permission`)).map(({ action }) => action),
    };
  };
  const create = async (directory: string) =>
    at(directory, (await request(directory, "/api/session", { location: { directory } })).id);
  return { at, create };
}

export const SESSIONS = { 1: version1, 2: version2 };
