import { existsSync, lstatSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import {
  foldersUpFrom,
  followLinks,
  isInside,
  isSameFile,
  listFolder,
  readSmallFile,
} from "../system/files.ts";
import { type Env, envValue } from "../system/process.ts";
import { fingerprint } from "../system/text.ts";
import type { AgentSettings } from "./settings.ts";

export const CONFIG_FILE = "subrief.json";
/** One person's config for one project. It lies beside the project's config, and wins over it. */
export const LOCAL_CONFIG_FILE = "subrief.local.json";

const DATA_FOLDER = "subrief";

/** Where a host keeps its own files. This is all that the other hosts know of it. */
export interface HostFolders {
  /** Returns the absolute path of the host's config folder, without looking at the disk. */
  globalDir(env: Env, home: string): string;
  /** The name of the host's folder in a project. */
  projectFolder: string;
}

/** What a host brings where no config says otherwise. */
interface HostDefaults {
  /** An absolute path outside the working tree, which other projects' agents cannot read unasked. */
  reportDir: string;
  /** Where subrief used to save reports by default. They are still listed. */
  formerReportDir?: string;
  /** The host's built-in agent types, as it spells them. */
  agentTypes: readonly string[];
  /** The type that a call gets when it names none. */
  defaultAgentType: string;
  agents: ReadonlyMap<string, Partial<AgentSettings>>;
}

/** The part of a workspace that is found in the same way for every host. */
export interface Places {
  home: string;
  /** The host's config folder, which holds the global config. */
  globalDir: string;
  /** Where subrief keeps its state for this host. */
  dataDir: string;
  /** The folders that may hold a ledger: `dataDir`, and that of each other host. */
  ledgerDirs: readonly string[];
  projectRoot: string;
  /** What stands for the project in the ledger: `projectRoot`, or for a git worktree that folder of the main checkout. */
  project: string;
  /** The name of the host's folder in a project. */
  projectFolder: string;
  /** The host's folder in the project, which holds the project's config. */
  projectDir: string;
  /** The route from `projectRoot` down to the folder that the host was started in. It is usually empty. */
  routeToStart: string;
  /** The route from `projectRoot` up to the root of its git repository. It is undefined outside a repository. */
  routeToRepository: string | undefined;
  /** The folders of the other hosts, whose configs apply beneath this host's own. They need not exist. */
  otherHosts: readonly { globalDir: string; projectFolder: string }[];
}

/** The user and the project that subrief works for, as one host sees them. */
export interface Workspace extends Places {
  /** The folder under which each conversation's briefs and archive are written. */
  conversationsDir: string;
  defaults: HostDefaults;
  /** Finds the variables that the project's own files hand to hooks, each with the file that sets it. */
  projectVariables(): ReadonlyMap<string, string>;
}

interface Whereabouts {
  cwd: string;
  /** The folder that the host was started in, if the host says so. */
  startedIn?: string;
}

/** Finds a host's folders and the project, as if it were the only host. A host's `findWorkspace` starts from this. */
export function findPlaces(env: Env, folders: HostFolders, { cwd, startedIn }: Whereabouts): Places {
  const home = homeFolder(env);
  const globalDir = folders.globalDir(env, home);
  const dataDir = join(globalDir, DATA_FOLDER);
  const named = startedIn !== undefined && existsSync(startedIn) ? absolute(startedIn) : undefined;
  const start = named ?? absolute(cwd);
  // Someone who keeps their home folder in git has not made it the project of every folder in it.
  const homes = [home, followLinks(home)];
  const upwards = foldersUpFrom(start).filter((folder) => !homes.includes(folder) || folder === start);
  const repository = upwards.find((folder) => existsSync(join(folder, ".git")));
  const hostDirIn = (folder: string): string => join(folder, folders.projectFolder);
  const projectRoot = repository
    ? upwards.find((folder) => folder === repository || marksProject(hostDirIn(folder)))
    : (named ?? upwards.find((folder) => existsSync(hostDirIn(folder))));
  const root = projectRoot ?? start;
  return {
    home,
    globalDir,
    dataDir,
    ledgerDirs: [dataDir],
    projectRoot: root,
    project: repository ? join(mainCheckoutOf(repository), relative(repository, root)) : root,
    projectFolder: folders.projectFolder,
    projectDir: hostDirIn(root),
    routeToStart: named ? relative(root, named) : "",
    routeToRepository: repository && relative(root, repository),
    otherHosts: [],
  };
}

/** Resolves a folder, with a drive's letter as a capital. Windows keeps the case in which a person typed it. */
function absolute(folder: string): string {
  return resolve(folder).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}

/** Finds the folder of a repository's own files. In a worktree or a submodule, `.git` is a file that leads to it. */
export function gitFolderOf(checkout: string): string | undefined {
  const pointer = readSmallFile(join(checkout, ".git"));
  if (pointer === undefined) return join(checkout, ".git");
  const named = resolve(checkout, pointer.replace(/^gitdir:/, "").trim());
  if (!existsSync(join(named, "HEAD"))) return undefined;
  return resolve(named, readSmallFile(join(named, "commondir"))?.trim() ?? "");
}

/** Lists the worktrees that a repository's own records name. */
function worktreesOf(gitFolder: string): string[] {
  const records = listFolder(join(gitFolder, "worktrees")).map((name) => join(gitFolder, "worktrees", name));
  return records.flatMap((record) => {
    const pointer = readSmallFile(join(record, "gitdir"))?.trim();
    return pointer ? dirname(resolve(record, pointer)) : [];
  });
}

/** Returns the checkout that a worktree belongs to. That one must know of it, since any folder can hold a `.git` file. */
export function mainCheckoutOf(checkout: string): string {
  const gitFolder = gitFolderOf(checkout) ?? "";
  const isLinked = basename(gitFolder) === ".git" && dirname(gitFolder) !== checkout;
  return isLinked && worktreesOf(gitFolder).some((tree) => isSameFile(tree, checkout))
    ? dirname(gitFolder)
    : checkout;
}

/** Lists this project's folder in the main checkout and in each worktree. */
export function checkoutsOf({ projectRoot, project, routeToRepository }: Places): string[] {
  if (routeToRepository === undefined) return [projectRoot];
  const main = resolve(project, routeToRepository);
  const others = worktreesOf(join(main, ".git")).map((tree) => join(tree, relative(main, project)));
  return [...new Set([projectRoot, project, ...others])];
}

/** Returns a test for the `project` of a record. A repository and its worktrees are one project. */
export function thisProject(places: Places): (record: { project: string }) => boolean {
  const checkouts = checkoutsOf(places);
  return ({ project }) => checkouts.includes(project);
}

/** Whether a host's folder makes a subfolder of a repository a project of its own. Saved reports alone do not. */
function marksProject(hostDir: string): boolean {
  return existsSync(hostDir) && listFolder(hostDir).join() !== "reports";
}

/** Adds the other hosts to a workspace, so that their configs apply and their ledgers are read. It creates nothing. */
export function withOtherHosts(workspace: Workspace, env: Env, others: readonly HostFolders[]): Workspace {
  const otherHosts = others.map(({ globalDir, projectFolder }) => ({
    globalDir: globalDir(env, workspace.home),
    projectFolder,
  }));
  const otherDataDirs = otherHosts
    .filter(({ globalDir }) => !belongsToProject(globalDir, workspace))
    .map(({ globalDir }) => join(globalDir, DATA_FOLDER));
  return { ...workspace, otherHosts, ledgerDirs: [...new Set([workspace.dataDir, ...otherDataDirs])] };
}

/**
 * Whether a folder comes with the project. Another host's config folder is not trusted as global if it does,
 * because a project's settings can set the variable that moves it.
 */
export function belongsToProject(folder: string, workspace: Workspace): boolean {
  const root = repositoryRoot(workspace) ?? workspace.projectRoot;
  return isInside(root, folder) && !isInside(root, workspace.home);
}

export function repositoryRoot({ projectRoot, routeToRepository }: Places): string | undefined {
  return routeToRepository === undefined ? undefined : resolve(projectRoot, routeToRepository);
}

/** Returns the folder that the host was started in. For a command, that is the project's root. */
export function startFolder({ projectRoot, routeToStart }: Places): string {
  return resolve(projectRoot, routeToStart);
}

export function homeFolder(env: Env): string {
  const named = envValue(env, process.platform === "win32" ? "USERPROFILE" : "HOME");
  // The module is loaded only when needed, in a form that the compiler can follow when it trims the runtime.
  return resolve(named ?? require("node:os").homedir());
}

/**
 * Returns the absolute folder that a `reportDir` names. It may be absolute, start with `~/`, or be relative to the
 * folder that the host was started in, since that is where an agent reads without asking.
 */
export function resolveReportDir(reportDir: string, workspace: Workspace): string {
  return /^~(?:[\\/]|$)/.test(reportDir)
    ? resolve(workspace.home, reportDir.slice(2))
    : resolve(startFolder(workspace), reportDir);
}

/** Whether a conversation that was begun in `folder` is this project's. The home folder does not own what is below it. */
export function isOfProject(folder: string | undefined, places: Places): boolean {
  const owns = (root: string): boolean =>
    folder !== undefined && (root === places.home ? folder === root : isInside(root, folder));
  return checkoutsOf(places).some(owns);
}

/** Returns a short folder name that stands for one project. */
export function projectName({ project }: Places): string {
  return `${basename(project)
    .replace(/[^\w-]+/g, "-")
    .slice(0, 24)}-${fingerprint(project).slice(-6)}`;
}

/**
 * Returns subrief's folder for a project, under a host whose agents read unasked only inside their project. It lies in
 * the repository's `.git`, or without one where the host asks before each reading.
 */
export function projectStoreOf(places: Places): { path: string; isClosed: boolean } {
  const root = repositoryRoot(places);
  const isGitFolder =
    root !== undefined && lstatSync(join(root, ".git"), { throwIfNoEntry: false })?.isDirectory();
  if (root === undefined || !isGitFolder)
    return { path: join(places.dataDir, "projects", projectName(places)), isClosed: true };
  return {
    path: join(root, ".git", "subrief", root === places.projectRoot ? "" : projectName(places)),
    isClosed: false,
  };
}
