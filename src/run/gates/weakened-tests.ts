import {
  findDeletedProofFaults,
  findIdleProofFaults,
  findSkippedTestFaults,
  findTradedFailureFaults,
  gainsFocus,
  isSuiteFile,
  listOrigins,
  type Proof,
} from "../../core/evidence/index.ts";
import type { Fault } from "../../core/records/index.ts";
import { formatList } from "../../lib/index.ts";
import { readFileEdits } from "./earlier/file-edits.ts";
import type { TestEvidence } from "./evidence.ts";
import { type Gate, type GateInput, mayChangeRules } from "./gate.ts";
import { testsGate } from "./tests.ts";

/**
 * Every test of a criterion runs, on what is committed. The work skips none that passed before, and deletes none of
 * another task's.
 */
export const weakenedTestsGate: Gate = {
  name: "weakened-tests",
  step: "verify",
  needs: [testsGate],
  runsOn: "work",
  parkable: true,

  async check(context) {
    return { faults: await findWeakenedTestFaults(context, await context.readEvidence()) };
  },
};

export async function findWeakenedTestFaults(input: GateInput, evidence: TestEvidence): Promise<Fault[]> {
  const { baseRun, run, proofs, prove, obligations } = evidence;
  const isAnotherTasks = ({ id }: Proof) => obligations.kept.includes(id) && !obligations.due.includes(id);
  return [
    ...findSkippedTestFaults(baseRun, run),
    ...findTradedFailureFaults(baseRun, run),
    ...findIdleProofFaults(obligations, proofs, baseRun, run),
    ...(await findFocusFaults(input, evidence)),
    ...(mayChangeRules(input.record) ? [] : evidence.written.others),
    ...findDeletedProofFaults(prove(baseRun).filter(isAnotherTasks), proofs.filter(isAnotherTasks)),
  ];
}

async function findFocusFaults({ session, record }: GateInput, { run, readDiffs }: TestEvidence): Promise<Fault[]> {
  if (mayChangeRules(record)) return [];
  const origins = listOrigins(run.cases);
  const tests = (await readDiffs()).filter(({ path }) => origins.has(path) || isSuiteFile(path));
  const focused = (await readFileEdits(session.repo, tests)).filter(gainsFocus).map(({ path }) => path);
  const text = `A test is marked to run alone, as with \`.only\`, which keeps the others from running: ${formatList(focused)}.`;
  return focused.length > 0 ? [{ text }] : [];
}
