// The brief of a task that stands alone: only what is sure to help.
import { type Chunk, isRequest } from "../conversation/chunk.ts";
import { fileName, ordersChange, showsFile } from "../conversation/file-changes.ts";
import { passageText } from "../conversation/passages.ts";
import { hashWords } from "../conversation/words.ts";
import { termsOf } from "../rank/local/terms.ts";
import type { RankRequest } from "../rank/ranker.ts";
import { CHARS_PER_TOKEN, weightOf } from "../system/text.ts";
import type { ChosenPassages } from "./chosen-passages.ts";
import { isErrand, isFiller, statesRule } from "./user-words.ts";
import type { Withheld } from "./withhold.ts";
import { RELATED_FILES } from "./wording.ts";

const USER_WEIGHT = 300 * CHARS_PER_TOKEN;
const FILES_WEIGHT = 16_000 * CHARS_PER_TOKEN;
/** An agent opens a file before it changes it, whatever its brief holds, so such a task gets less. */
const FILES_TO_CHANGE_WEIGHT = 3000 * CHARS_PER_TOKEN;
const RELATED_WEIGHT = 200 * CHARS_PER_TOKEN;
/** A passage with this many of the task's words is on its subject. */
const SHARED_WORDS = 3;

/**
 * Adds to `chosen` the user's words that bind the task, and the files that it names as the parent last saw them.
 * Returns a line that names other files which it may be about, if there are any and the line fits.
 */
export function chooseEssentials(request: RankRequest, chosen: ChosenPassages, withheld: Withheld): string[] {
  const { task, chunks } = request;
  const taskWords = new Set(termsOf(task).map((term) => term.hash));
  const countShared = (text: string): number =>
    new Set(hashWords(text).filter((word) => taskWords.has(word))).size;
  for (const index of bindingWords(request, countShared))
    if (chosen.cost(index) <= Math.min(chosen.room, USER_WEIGHT - chosen.requestWeight)) chosen.add(index);

  const seen = chunks.filter(({ path, failed }) => path && !failed && !withheld.isForbidden(path));
  const histories = Map.groupBy(seen, ({ path = "" }) => path.replaceAll("\\", "/"));
  const paths = [...histories.keys()];
  const named = namedPaths(task, paths);
  const files = named.map((path) => currentViews(histories.get(path) ?? []));
  addFiles(request, chosen, { files, isAllowed: withheld.isAllowed });

  // A path is absolute if it lies outside the working folder, as a plugin's files do, or if that folder is unknown.
  const inProject = paths.filter((path) => !/^(?:\w:)?\//.test(path));
  const others = (inProject.length > 0 ? inProject : paths)
    .filter((path) => !named.includes(path) && !task.includes(path))
    .reverse();
  return relatedLine(others, countShared, Math.min(RELATED_WEIGHT, chosen.room));
}

/**
 * Returns the passages of the user's that bind a task, the newest first: rules, and the latest request if it is
 * on the task's subject. A rule within a long text, such as a pasted plan, must be on that subject too.
 */
function bindingWords(
  { task, chunks, passages }: RankRequest,
  countShared: (text: string) => number,
): number[] {
  const isSaid = (chunk: Chunk): boolean =>
    isRequest(chunk) && !isFiller(chunk.text) && !isErrand(chunk.text);
  const latest = chunks.findLast(isSaid);
  const found: number[] = [];
  passages.forEach((passage, index) => {
    const chunk = chunks[passage.chunk];
    if (!chunk || !isSaid(chunk)) return;
    const text = passageText(chunks, passage);
    const isRule = statesRule(text);
    if ((!isRule && (chunk !== latest || passage.start > 0)) || task.includes(text.trim())) return;
    if ((isRule && text === chunk.text) || countShared(text) >= SHARED_WORDS) found.push(index);
  });
  return found.reverse();
}

const PATH = /[\p{Script=Latin}\d_@~.\\/[\]-]{3,300}/gu;

/**
 * Returns the paths that a task names, in its order, and then those in a folder that it names without any of its
 * files. A name that fits several files names none.
 */
function namedPaths(task: string, paths: readonly string[]): string[] {
  const words = [...new Set(task.match(PATH))].map((word) =>
    word.replaceAll("\\", "/").replace(/^\.\/|[./]+$/g, ""),
  );
  const byName = Map.groupBy(paths, fileName);
  const files = words.flatMap((word) => {
    const fitting = (byName.get(fileName(word)) ?? []).filter((path) => isSamePlace(word, path));
    return fitting.includes(word) ? word : fitting.length === 1 ? fitting : [];
  });
  const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));
  const byFolder = Map.groupBy(paths, folderOf);
  for (const file of files) byFolder.delete(folderOf(file));
  const inFolders = words
    .filter((word) => word.includes("/"))
    .flatMap((word) =>
      [...byFolder].flatMap(([folder, own]) => (folder && isSamePlace(word, folder) ? own : [])),
    );
  return [...new Set([...files, ...inFolders])];
}

/** Whether a task's word names a path. A chunk's path may lack the working folder, which the task may spell out. */
function isSamePlace(word: string, path: string): boolean {
  return path === word || path.endsWith(`/${word}`) || (/^[~/]/.test(word) && word.endsWith(`/${path}`));
}

/** A reading of which less than this share is new adds nothing to the later ones. */
const NEW_SHARE = 0.5;

/** Returns the chunks that together show a file as it last was, the newest first. */
function currentViews(history: readonly Chunk[]): Chunk[] {
  const views: Chunk[] = [];
  const seen = new Set<string>();
  for (const chunk of history.toReversed()) {
    const lines = chunk.text.replace(/^\d{1,7}[→\t]/gm, "").split("\n");
    if (lines.filter((line) => !seen.has(line)).length >= NEW_SHARE * lines.length) views.push(chunk);
    if (chunk.toolKind === "write") break;
    if (showsFile(chunk)) for (const line of lines) seen.add(line);
  }
  return views;
}

/** Adds each file's views whole while they fit, and then the beginnings of those that did not. */
function addFiles(
  { task, chunks, passages }: RankRequest,
  chosen: ChosenPassages,
  { files, isAllowed }: { files: readonly Chunk[][] } & Pick<Withheld, "isAllowed">,
): void {
  const passagesOf = new Map<Chunk | undefined, number[]>(files.flat().map((view) => [view, []]));
  passages.forEach(({ chunk }, index) => {
    const own = passagesOf.get(chunks[chunk]);
    if (own && isAllowed(index)) own.push(index);
  });
  const willChange = ordersChange(task);
  const limit = chosen.spent + Math.min(chosen.room, willChange ? FILES_TO_CHANGE_WEIGHT : FILES_WEIGHT);
  const addView = (view: Chunk): boolean =>
    (passagesOf.get(view) ?? []).every(
      (index) => chosen.spent + chosen.cost(index) <= limit && chosen.addAll([index]),
    );
  // A file stops at the first view that is too large, so that no reading is sent without the changes that followed it.
  const tooLarge = files.flatMap(
    (views) => views.find((view) => chosen.spent + weightOf(view.text) > limit || !addView(view)) ?? [],
  );
  if (!willChange) tooLarge.every(addView);
}

/** Names the files whose name or folder has a word of the task, the closest first. That spares a search for them. */
function relatedLine(
  paths: readonly string[],
  countShared: (text: string) => number,
  room: number,
): string[] {
  const related = paths
    .map((path) => ({
      path,
      shared: countShared(
        path
          .split("/")
          .slice(-2)
          .join("/")
          .replace(/\.\w+$/, ""),
      ),
    }))
    .filter(({ path, shared }) => shared > 0 && !/\s/.test(path))
    .sort((a, b) => b.shared - a.shared);
  let line = RELATED_FILES;
  for (const { path } of related) if (weightOf(`${line} ${path}\n`) <= room) line += ` ${path}`;
  return line === RELATED_FILES ? [] : [line];
}
