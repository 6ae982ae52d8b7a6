// The plugin's one file. OpenCode 1 calls `server`, and OpenCode 2 calls `setup`.

import { PLUGIN_ID } from "../wrapper.ts";
import { server } from "./version1.ts";
import { setup } from "./version2.ts";

/** The earlier releases of OpenCode 1 look for a function among the named exports. */
export const Subrief: typeof server = server;

export default { id: PLUGIN_ID, server, setup };
