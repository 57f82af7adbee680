import { isToolConfig, selectRewrittenTests } from "../../../core/evidence/index.ts";
import { formatCodeBlock, formatSection, formatTitledList, groupBy, spellOutInvisible } from "../../../lib/index.ts";
import { type Repo, readPatches } from "../../../platform/git/index.ts";
import { readTestChanges } from "../../gates/earlier/test-changes.ts";
import type { ChangedFile, DiffRange } from "./changed-files.ts";
import { describeSize, listChangedFiles } from "./file-lists.ts";
import { chooseFilesToRead, isPureRename, layOutPatches } from "./layout.ts";

const MAX_DIFF_CHARACTERS = 150_000;
const CUT_MARK = "\n[Landfall cut this file's diff here.]";

const isSmall = (files: ChangedFile[]) =>
  files.length <= 100 && files.every(({ bytes }) => bytes.before + bytes.after <= 100_000);

/** Quotes as much of a change as fits, and names every file that is not quoted whole. */
export async function describeDiff(repo: Repo, title: string, { from, to }: DiffRange, files: readonly ChangedFile[]) {
  if (files.length === 0) return formatSection(title, "It is empty.");
  const patches = new Map<ChangedFile, string>();
  const groups = chooseFilesToRead(files);
  // Large groups are read one at a time, to keep them out of memory.
  for (const group of isSmall(groups.flat()) ? [groups.flat()] : groups) {
    const texts = await readPatches(repo, from, to, group);
    for (const file of group) {
      const text = texts.get(file.path);
      // One character more than the room is enough to show that a patch has to be cut.
      if (text) patches.set(file, spellOutInvisible(text.slice(0, MAX_DIFF_CHARACTERS + 1)));
    }
  }
  const excerpts = layOutPatches(patches, MAX_DIFF_CHARACTERS);
  const shown = new Map(excerpts.map(({ file, isWhole }) => [file, isWhole ? "whole" : "cut"] as const));
  const fates = groupBy(files, (file) => {
    return shown.get(file) ?? (isPureRename(file) ? "renamed" : file.kind ? "summarised" : "left out");
  });
  const list = (lead: string, listed: readonly ChangedFile[] = []) => formatTitledList(lead, listChangedFiles(listed));
  const command = `git diff --text --find-renames ${from} ${to}`;
  return formatSection(
    title,
    `${describeSize(files)}.`,
    formatCodeBlock(excerpts.map(({ text, isWhole }) => (isWhole ? text : text + CUT_MARK)).join("\n"), "diff"),
    list("Renamed, with no change to their content:", fates.get("renamed")),
    list("Not written by hand, and so only summarised:", fates.get("summarised")),
    list("Cut short for lack of room. The rest is still yours to judge:", fates.get("cut")),
    list("Left out for lack of room, and still yours to judge:", fates.get("left out")),
    list(
      "Only this work's own naming or content says that these are not written by hand. Check that it is true:",
      files.filter(({ claim, after }) => claim && after),
    ),
    (fates.get("whole")?.length ?? 0) < files.length &&
      `\`${command} -- <path>\` shows any of these, and \`${command} --name-status\` lists every file. ` +
        "If you cannot run that, read the files.",
  );
}

/** A change can pass by weakening the tests or the config that judge it, so the reviewer is pointed to those files. */
export async function describeChangedTestsAndConfig(repo: Repo, files: readonly ChangedFile[]): Promise<string> {
  const own = files.filter(({ kind }) => kind !== "vendored");
  const { edits, renames } = await readTestChanges(repo, own, new Set());
  const rewritten = new Set(selectRewrittenTests(edits, renames).map(({ oldPath }) => oldPath));
  const tests = own.filter(({ oldPath, path, before }) => before && (rewritten.has(oldPath) || rewritten.has(path)));
  const config = own.filter(({ path, oldPath }) => isToolConfig(path) || isToolConfig(oldPath));
  return formatSection(
    "Look at these first",
    formatTitledList("Existing tests were changed:", listChangedFiles(tests.filter(({ isInBase }) => isInBase))),
    formatTitledList(
      "This work's own tests were changed since the last review:",
      listChangedFiles(tests.filter(({ isInBase }) => !isInBase)),
    ),
    formatTitledList("Test, lint or build configuration was changed:", listChangedFiles(config)),
  );
}
