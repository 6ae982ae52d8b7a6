import { join, resolve } from "node:path";
import { belongsToProject, CONFIG_FILE, LOCAL_CONFIG_FILE, type Workspace } from "./workspace.ts";

export type ConfigScope = "global" | "project" | "local";

/** A place where a config may be. */
export interface ConfigPlace {
  path: string;
  scope: ConfigScope;
  /** The folders of the host that the file belongs to, if that is another host. */
  otherHost?: Workspace["otherHosts"][number];
}

/**
 * Lists the config files that may apply, weakest first: global, then project, then local. Within a scope, a
 * repository's file comes before that of a project inside it, and another host's before this host's own.
 */
export function configPlaces(workspace: Workspace, upTo: ConfigScope = "local"): ConfigPlace[] {
  const { globalDir, projectRoot, project, projectFolder, routeToRepository, otherHosts } = workspace;
  const globals = [
    ...otherHosts
      .filter(
        (otherHost) => otherHost.globalDir !== globalDir && !belongsToProject(otherHost.globalDir, workspace),
      )
      .map((otherHost) => ({ folder: otherHost.globalDir, otherHost })),
    { folder: globalDir, otherHost: undefined },
  ];
  const rootsAt = (root: string): string[] => [resolve(root, routeToRepository ?? ""), root];
  const inProjects = (...roots: string[]): typeof globals =>
    [...new Set(roots.flatMap(rootsAt))]
      .flatMap((root) => [
        ...otherHosts.map((otherHost) => ({ folder: join(root, otherHost.projectFolder), otherHost })),
        { folder: join(root, projectFolder), otherHost: undefined },
      ])
      // In the home folder, a host's project folder is its global one.
      .filter(({ folder }) => !globals.some((global) => global.folder === folder));
  const placed = (folders: typeof globals, scope: ConfigScope, name: string): ConfigPlace[] =>
    folders.map(({ folder, otherHost }) => ({ path: join(folder, name), scope, otherHost }));
  return [
    ...placed(globals, "global", CONFIG_FILE),
    ...(upTo === "global" ? [] : placed(inProjects(projectRoot), "project", CONFIG_FILE)),
    // Git does not copy a local config into a worktree, so the main checkout's holds there too.
    ...(upTo === "local" ? placed(inProjects(project, projectRoot), "local", LOCAL_CONFIG_FILE) : []),
  ];
}
