import { posix } from "node:path";
import { isSupportedSource, outlineSource } from "../../adapters/languages/index.ts";
import type { Task } from "../../core/plan/index.ts";
import type { TaskRecord } from "../../core/records/index.ts";
import { listTaskRecords, type Snapshot, type TaskInProgress } from "../../core/rules/index.ts";
import {
  formatCodeBlock,
  formatCount,
  formatList,
  formatListSection,
  formatSection,
  joinParagraphs,
  shortenOid,
  toOneLine,
  unique,
} from "../../lib/index.ts";
import {
  decodeTreeName,
  diffTrees,
  isUnder,
  listCommits,
  listPresentParents,
  MODE,
  type Oid,
  type Repo,
  readCommitMessage,
} from "../../platform/git/index.ts";
import type { Session } from "../../store/index.ts";
import { formatStackSubject } from "../work/stack.ts";
import { fitEntries, fitLines, shareEqually } from "./fitting.ts";

const MAX_CHARACTERS = { outlines: 12_000, commits: 6_000 };
const MAX_FILES = 30;
const MAX_COMMITS = 12;
const MAX_FILE_BYTES = 500_000;

/** Says what is in the files that a task declares, and how it got there, so that its implementer need not look. */
export async function describeDeclaredFiles(session: Session, { snapshot, task, branch }: TaskInProgress) {
  const { repo, config } = session;
  const { record } = branch;
  const declared = unique(task.files.flatMap((path) => normalizePath(path) ?? []));
  const located = declared.slice(0, MAX_FILES).map((path) => locateFile(repo, record.head, config.folder, path));
  const paths = unique(await Promise.all(located));
  if (paths.length === 0) return "";
  return joinParagraphs(
    await describeOutlines(repo, record.head, paths, declared.length > MAX_FILES),
    formatListSection(
      "What has landed in those files, newest first",
      await listLandings(repo, snapshot, task, record, paths),
    ),
  );
}

/** A plan may add line numbers to a path. A pattern stands for the folder that it starts in. */
function normalizePath(declared: string): string | undefined {
  const plain = toOneLine(declared)
    .replace(/:\d+(?:[-:,]\d+)*$/, "")
    .replace(/[^/]*\*.*/, "");
  const path = posix.normalize(plain).replace(/\/$/, "");
  return /^(?:\.?$|\/|\.\.(?:\/|$))/.test(path) ? undefined : path;
}

/** A plan's paths may start at the project's folder, or at the repository's root. */
async function locateFile({ objects }: Repo, commit: Oid, folder: string, path: string): Promise<string> {
  const inProject = posix.join(folder, path);
  if (await objects.findEntry(commit, inProject)) return inProject;
  return isUnder(path, [folder]) || (await objects.findEntry(commit, path)) ? path : inProject;
}

async function describeOutlines(repo: Repo, commit: Oid, paths: string[], hasMore: boolean): Promise<string> {
  const outlines = await Promise.all(paths.map((path) => outlineFile(repo, commit, path)));
  const lengths = outlines.map((lines) => lines.join("\n").length);
  const shares = shareEqually(MAX_CHARACTERS.outlines, lengths);
  return formatSection(
    "The files that it expects to change, as they are in your worktree",
    formatCodeBlock(outlines.map((lines, index) => fitLines(lines, shares[index] ?? 0)).join("\n")),
    hasMore && `Only the first ${MAX_FILES} are shown.`,
  );
}

async function outlineFile({ objects }: Repo, commit: Oid, path: string): Promise<string[]> {
  const entry = await objects.findEntry(commit, path);
  if (!entry) return [`${path}: does not exist yet`];
  if (entry.mode === MODE.folder) {
    const names = [...(await objects.readTree(entry.id)).keys()].map((name) => toOneLine(decodeTreeName(name)));
    return [`${path}/: a folder`, ...names.map((name) => `  ${name}`)];
  }
  if (!entry.mode.startsWith("100")) return [`${path}: a link or a submodule`];
  const size = await objects.readSize(entry.id);
  const text = size > MAX_FILE_BYTES ? undefined : await objects.readText(entry.id);
  if (text === undefined || text.includes("\0")) return [`${path}: ${formatCount(size, "byte")}`];
  const outline = (isSupportedSource(path) && (await outlineSource(path, text))) || [];
  const length = text === "" ? 0 : text.replace(/\n$/, "").split("\n").length;
  return [`${path}: ${formatCount(length, "line")}`, ...outline.map((line) => `  ${line}`)];
}

/** Git at the task's base is asked, since that may hold work which is not on the parent yet. */
async function listLandings(repo: Repo, snapshot: Snapshot, task: Task, { base }: TaskRecord, paths: string[]) {
  const start = snapshot.record?.start;
  const range = start && (await repo.objects.has(start)) ? [`^${start}`] : [];
  const commits = await listCommits(repo, base, paths, "--no-merges", `--max-count=${MAX_COMMITS}`, ...range);
  const records = listTaskRecords(snapshot).filter((own) => own.head !== own.base);
  const describe = async (commit: Oid) => {
    const [written] = (await readCommitMessage(repo, commit)).split("\n");
    const owner = records.find((own) => own.head === commit || formatStackSubject(own) === written);
    const subject = owner ? `${owner.task} (${owner.title})` : written;
    const changed = (await listChangedPaths(repo, commit)).filter((path) => isUnder(path, paths));
    // The summaries of the task and its dependencies are elsewhere in the brief.
    const isShownElsewhere = !owner || owner.task === task.id || task.dependsOn.includes(owner.task);
    const heading = toOneLine(
      `${shortenOid(commit)} ${subject}${changed.length > 0 ? `, in ${formatList(changed)}` : ""}`,
    );
    return isShownElsewhere ? heading : `${heading}\n${owner.summary}`.trim();
  };
  return fitEntries(await Promise.all(commits.map(describe)), MAX_CHARACTERS.commits);
}

async function listChangedPaths(repo: Repo, commit: Oid): Promise<string[]> {
  const [parent] = await listPresentParents(repo, commit);
  return parent ? (await diffTrees(repo, parent, commit)).map(({ path }) => path) : [];
}
