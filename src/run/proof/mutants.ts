import { chooseMutants, type Mutant } from "../../adapters/languages/index.ts";
import { judgeMutant, keepPassing, limitMutantTime, listOrigins, type TestRun } from "../../core/evidence/index.ts";
import { commitOverlay, listAddedLineNumbers, readPatches } from "../../platform/git/index.ts";
import type { TestEvidence } from "../gates/evidence.ts";
import { type GateInput, isOthersWork } from "../gates/gate.ts";
import type { TaskFile, TaskWork } from "./change.ts";
import { writeVariant } from "./hollow.ts";

export interface MutantRun {
  mutant: Mutant;
  isCaught: boolean;
  run: TestRun;
  /** The same tests on the task's own code. */
  control: TestRun;
}

/** This many mutants are chosen for each that is asked for, to replace those that do not compile. */
const CHOSEN_PER_MUTANT = 2;

export const canRunMutants = ({ session, record }: GateInput, { run }: TestEvidence): boolean =>
  session.config.test.mutants > 0 && run.canChoose && !isOthersWork(record);

/**
 * Runs the test files on up to `count` mutants of the task's lines, within the time budget. The runs go one after
 * another, so that they share the task's worktree and need no setup. No mutant's commit is on a branch.
 */
export async function* runMutants(work: TaskWork, testFiles: string[], count: number): AsyncGenerator<MutantRun> {
  const { input, evidence, files } = work;
  const { session, tester, record } = input;
  const { repo, config } = session;
  if (testFiles.length === 0) return;
  // A fault in a file that holds tests might be a fault in a test.
  const holdsTests = listOrigins(evidence.run.cases);
  const sources = files.filter(({ role, path, after }) => role === "source" && after && !holdsTests.has(path));
  const mutants = await chooseMutants(await readChangedSources(input, sources), count * CHOSEN_PER_MUTANT);
  if (mutants.length === 0) return;

  const control = await tester.testFiles(evidence.request, { files: testFiles });
  const all = keepPassing({ findIn: ({ cases }) => cases }, control);
  if (all.passing.length === 0 || judgeMutant(all, control) !== "survived") return;
  const usualMs = control.durationMs ?? config.test.timeout;
  const { timeoutMs, budgetMs } = limitMutantTime(usualMs, count);
  let [spentMs, counted] = [0, 0];
  for (const mutant of mutants) {
    if (counted === count || spentMs + usualMs > budgetMs) return;
    const entry = await writeVariant(repo, mutant.text, sources.find(({ path }) => path === mutant.path)?.after);
    const commit = await commitOverlay(repo, record.head, new Map([[mutant.path, entry]]));
    const chosen = { files: testFiles, timeoutMs: Math.min(timeoutMs, config.test.timeout) };
    const run = await tester.testFiles({ ...evidence.request, commit }, chosen);
    spentMs += run.durationMs ?? usualMs;
    const fate = judgeMutant(all, run);
    if (fate === "void") continue;
    counted++;
    yield { mutant, isCaught: fate === "caught", run, control };
  }
}

async function readChangedSources({ session: { repo }, record }: GateInput, sources: TaskFile[]) {
  const patches = await readPatches(repo, record.base, record.head, sources);
  const read = sources.map(async ({ path, after }) => {
    const text = after ? await repo.objects.readText(after.id) : "";
    return { path, text, lines: listAddedLineNumbers(patches.get(path) ?? "") };
  });
  // A file that is not UTF-8 would be written back with more faults than one.
  return (await Promise.all(read)).filter(({ text }) => !text.includes("\ufffd"));
}
