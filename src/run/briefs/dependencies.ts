import type { Task } from "../../core/plan/index.ts";
import type { Ruling, TaskRecord } from "../../core/records/index.ts";
import {
  concernsTask,
  findCriteria,
  findTaskRecord,
  formatWholeSummary,
  listCurrentAnswers,
  listOwnPaths,
  listStandingRulings,
  listTaskQuestions,
  type Snapshot,
  type TaskInProgress,
} from "../../core/rules/index.ts";
import {
  formatList,
  formatListSection,
  formatTitledList,
  joinParagraphs,
  limitLines,
  toOneLine,
} from "../../lib/index.ts";
import { diffTrees, isUnder, type Repo } from "../../platform/git/index.ts";
import { fitEntries } from "./fitting.ts";
import { formatAnswer } from "./sections.ts";

const MAX_CHARACTERS = 24_000;
const MAX_DEPENDENCIES = 30;
const MAX_FILES = 12;

/** Describes each dependency from its newest record, whether or not it has landed. */
export async function describeDependencies(repo: Repo, subject: TaskInProgress): Promise<string> {
  const { snapshot, task } = subject;
  const dependencies = snapshot.plan.tasks.filter(({ id }) => task.dependsOn.includes(id));
  const described = await Promise.all(
    dependencies.slice(0, MAX_DEPENDENCIES).map((own) => listParts(repo, subject, own)),
  );
  // Each part is cut by itself, so that a long summary cannot push out the interfaces or the answers.
  const fitted = fitEntries(described.flat(), MAX_CHARACTERS);
  const entries = dependencies.map((_, index) => joinParagraphs(...fitted.splice(0, described[index]?.length ?? 0)));
  return formatListSection("What this task builds on", limitLines(entries, MAX_DEPENDENCIES));
}

async function listParts(repo: Repo, { snapshot, task, branch }: TaskInProgress, dependency: Task): Promise<string[]> {
  const { plan } = snapshot;
  const name = `${dependency.id} (${dependency.title})`;
  const record = findTaskRecord(snapshot, dependency.id);
  if (record?.stage === "skipped") return [`${name} was skipped by a person, so its work may not exist.`];
  if (!record) return [name];

  const { criteria, answers = {}, answered } = record.requirements;
  const asked = listTaskQuestions(plan, task, branch.record);
  // An answer is quoted as it stands now, so that no agent sees one that has been withdrawn.
  const behind = listCurrentAnswers(snapshot)
    .filter(({ id }) => id in answers || answered.includes(id))
    .filter((question) => !concernsTask(question, task) && !asked.includes(question));
  const isShown = (id: string) => task.cites.includes(id) || task.criteria.includes(id);
  const met = criteria.filter(({ id }) => !isShown(id) && findCriteria(plan, [id]).length > 0);
  const files = await listChangedFiles(repo, snapshot, record);
  return [
    name,
    formatWholeSummary(record),
    record.interfaces,
    files.length > 0 ? toOneLine(`It changed ${formatList(files, MAX_FILES)}.`) : "",
    formatTitledList(
      "Its criteria:",
      met.map(({ id, words }) => `${id}: ${words}`),
    ),
    formatTitledList("The answers behind it:", behind.map(formatAnswer)),
    // A hold or a retry is over by now, and would read as an open defect.
    formatTitledList(
      "Its rulings:",
      formatRulings(listStandingRulings(record.rulings).filter(({ by }) => by === "implementer")),
    ),
  ].filter(Boolean);
}

/** After a rebase or a squash, a clone may lack the commits that a record names. */
async function listChangedFiles(repo: Repo, snapshot: Snapshot, { base, head }: TaskRecord): Promise<string[]> {
  if (!(await repo.objects.has(base)) || !(await repo.objects.has(head))) return [];
  const paths = (await diffTrees(repo, base, head)).map(({ path }) => path);
  return paths.filter((path) => !isUnder(path, listOwnPaths(snapshot)));
}

/** Landfall's own rulings, such as "Do not build it again", would mislead a task that is being redone. */
export function formatRulings(rulings: readonly Ruling[]): string[] {
  return rulings
    .filter(({ by }) => by !== "landfall")
    .map(({ decision, why }) => (why ? `${decision} (because: ${why})` : decision));
}
