import { type Binding, fingerprintText, readBinding, type Task } from "../../core/plan/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { formatSection, unique } from "../../lib/index.ts";
import { editTree, MODE, type Repo } from "../../platform/git/index.ts";
import { findBinding, findTaskText, type Session } from "../../store/index.ts";
import { quoteStart } from "./sections.ts";

export const MAX_DIFF_CHARACTERS = 60_000;
const MAX_TASK_DIFF_CHARACTERS = 20_000;
export const COMPARE_ALL = "Compare the code with all of the present text.";
const NOT_IN_HISTORY = `The earlier text is not in this repository's history. ${COMPARE_ALL}`;
export const CUT_SHORT = `The difference is cut short here. ${COMPARE_ALL}`;

type Parts = Pick<Binding, "parts">;

/** Shows how the binding text differs from each earlier version, given by its fingerprint. */
export async function quoteBindingDiff(session: Session, { plan, files, tip }: Snapshot, earlier: readonly string[]) {
  const differences = unique(earlier)
    .filter((wanted) => wanted !== plan.binding)
    .map(async (wanted) => {
      const before = await findBinding(session, tip, [...files.keys()], wanted);
      if (!before) return NOT_IN_HISTORY;
      const diff = await diffBindings(session.repo, before, readBinding(plan, files));
      return quoteStart(diff, MAX_DIFF_CHARACTERS, CUT_SHORT, "diff");
    });
  return formatSection("How the text that binds every task has changed", ...(await Promise.all(differences)));
}

/** Shows how a task's own text differs from each earlier version, given by its fingerprint. */
export async function quoteTaskDiff(session: Session, snapshot: Snapshot, task: Task, earlier: readonly string[]) {
  const toParts = (text: string) => ({ parts: [{ path: "task", text }] });
  const differences = earlier.map(async (wanted) => {
    const before = await findTaskText(session, snapshot, task.id, wanted);
    if (before === undefined) return NOT_IN_HISTORY;
    const diff = await diffBindings(session.repo, toParts(before), toParts(task.text));
    return quoteStart(
      diff.slice(Math.max(0, diff.indexOf("\n@@") + 1)),
      MAX_TASK_DIFF_CHARACTERS / earlier.length,
      CUT_SHORT,
      "diff",
    );
  });
  return formatSection("How the task's own text has changed", ...(await Promise.all(differences)));
}

/** A document whose formatting alone has changed is left out. */
async function diffBindings(repo: Repo, before: Parts, now: Parts): Promise<string> {
  const empty = await repo.objects.writeEmptyTree();
  const writeChangedParts = async ({ parts }: Parts, other: Parts) => {
    const isInOther = ({ path, text }: Binding["parts"][number]) =>
      other.parts.some((part) => part.path === path && fingerprintText(part.text) === fingerprintText(text));
    const changed = parts.filter((part) => !isInOther(part));
    const entries = changed.map(
      async ({ path, text }) => [path, { mode: MODE.file, id: await repo.objects.write("blob", `${text}\n`) }] as const,
    );
    return editTree(repo, empty, new Map(await Promise.all(entries)));
  };
  const trees = await Promise.all([writeChangedParts(before, now), writeChangedParts(now, before)]);
  const globalOptions = ["-c", "core.quotePath=false"];
  return repo.git(["diff-tree", "-r", "--text", "--unified=8", ...trees], { globalOptions });
}
