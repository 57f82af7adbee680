import { posix } from "node:path";
import { hollowFiles } from "../../adapters/languages/index.ts";
import { isProgram } from "../../core/evidence/index.ts";
import { commitOverlay, MODE, type Oid, type Repo, type TreeEntry } from "../../platform/git/index.ts";
import { splitRename } from "../gates/earlier/file-edits.ts";
import type { TaskFile } from "./change.ts";

type Edits = Map<string, TreeEntry | undefined>;

/** The task's tests over its base, with what the task adds hollowed out. The commit is on no branch. */
interface HollowCommit {
  commit: Oid;
  /** Whether anything stands in for the task's code. If not, the commit behaves as the base does. */
  isHollowed: boolean;
  /** The task's files that are missing, or as the base has them, because they could not be hollowed. */
  leftOut: string[];
}

/** A rewritten script has to stay executable. */
export const writeVariant = async (repo: Repo, text: string, original: TreeEntry | undefined): Promise<TreeEntry> => ({
  mode: original?.mode ?? MODE.file,
  id: await repo.objects.write("blob", text),
});

const takeFromTask = (files: TaskFile[]): Edits =>
  new Map([
    ...files.map(({ oldPath }) => [oldPath, undefined] as const),
    ...files.map(({ path, after }) => [path, after] as const),
  ]);

/** The base with the task's tests, and nothing else of the task. */
export const commitTestsAlone = (repo: Repo, base: Oid, files: TaskFile[]): Promise<Oid> =>
  commitOverlay(repo, base, takeFromTask(files.filter(({ role }) => role === "test")));

export async function commitHollow(repo: Repo, base: Oid, files: TaskFile[]): Promise<HollowCommit> {
  const sources = files.filter(({ role }) => role === "source").flatMap(splitClassRename);
  const readText = (entry: TreeEntry | undefined) => entry && repo.objects.readText(entry.id);
  const texts = sources.map(async ({ path, before, after }) => {
    return { path, before: await readText(before), after: await readText(after) };
  });
  const hollows = new Map((await hollowFiles(await Promise.all(texts))).map((hollow) => [hollow.path, hollow]));

  // In a task with no code, a change to a manifest or a config file is itself what the tests are about.
  const hasCode = files.some(({ role, path }) => role === "source" || (role === "other" && isProgram(path)));
  const isNeeded = (file: TaskFile) =>
    file.role === "test" ||
    (file.role === "support" && hasCode) ||
    (file.role === "other" && [...hollows.values()].some((hollow) => isLoadedBy(file, hollow)));
  const taken = new Set(files.filter(isNeeded));
  const edits = takeFromTask([...taken]);
  for (const { path, oldPath, before, after } of sources) {
    const hollow = hollows.get(path);
    if (!hollow) continue;
    // The base's code may import a renamed file by its old name, but in one Go package both would declare the same.
    if (path.endsWith(".go") && posix.dirname(path) === posix.dirname(oldPath)) edits.set(oldPath, undefined);
    edits.set(path, await writeVariant(repo, hollow.text, after ?? before));
  }
  return {
    commit: await commitOverlay(repo, base, edits),
    isHollowed: [...hollows.values()].some(({ isHollowed }) => isHollowed),
    leftOut: files.filter((file) => file.after && !taken.has(file) && !hollows.has(file.path)).map(({ path }) => path),
  };
}

/** A Java file is named after its class, so under another name it is another class. */
const splitClassRename = (file: TaskFile) => (file.path.endsWith(".java") ? splitRename(file) : [file]);

/** Whether a hollow needs this new file of data or styles in order to load. Other data is the task's behaviour. */
function isLoadedBy({ path, oldPath, before }: TaskFile, hollow: { path: string; text: string }): boolean {
  if ((before && path === oldPath) || (isProgram(path) && !/\.(?:css|html|sql)$/.test(path))) return false;
  const { name, base } = posix.parse(path);
  const isEmbedded =
    hollow.text.includes("//go:embed") && !posix.relative(posix.dirname(hollow.path), path).startsWith("..");
  return isEmbedded || [base, `/${name}"`, `/${name}'`].some((spelling) => hollow.text.includes(spelling));
}
