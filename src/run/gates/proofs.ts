import {
  findOtherPlanFaults,
  findProofFaults,
  isProgram,
  isTestFile,
  listUnreportedFiles,
  proveCriteria,
  type TestRun,
} from "../../core/evidence/index.ts";
import { getTestPrefix, matchOwnBareTests } from "../../core/rules/index.ts";
import { listIds, unique } from "../../lib/index.ts";
import type { Oid } from "../../platform/git/index.ts";
import type { Session } from "../../store/index.ts";
import type { TestEvidence } from "./evidence.ts";
import type { Gate } from "./gate.ts";
import { testsGate } from "./tests.ts";

/** Each of the task's criteria has a passing test, and so has each criterion that was proven before. */
export const proofsGate: Gate = {
  name: "proofs",
  step: "verify",
  needs: [testsGate],
  runsOn: "work and merge",
  parkable: false,

  async check({ session, snapshot, record, readEvidence }) {
    const evidence = await readEvidence();
    const { obligations, proofs, run } = evidence;
    const unrun = await listUnrunFiles(evidence);
    const own = findProofFaults(obligations, proofs, run.cases, getTestPrefix(snapshot.plan), unrun);
    const others = await checkOtherPlans(session, record.base, evidence);
    return { faults: [...own, ...evidence.written.unproven, ...others] };
  },
};

/** A test that is missing from the report may be in a new file which the test command does not pick up. */
async function listUnrunFiles({ readDiffs, run }: TestEvidence): Promise<string[]> {
  const added = (await readDiffs()).filter(({ path, before }) => !before && isTestFile(path) && isProgram(path));
  const paths = added.map(({ path }) => path);
  return listUnreportedFiles(run, paths);
}

/** Plans that share a parent protect each other's proofs. */
async function checkOtherPlans({ records, location }: Session, base: Oid, { baseRun, run }: TestEvidence) {
  return (await records.readNeighbours(base, location.parent)).flatMap(({ record, landed }) => {
    const criteria = listIds(landed.flatMap(({ proofs }) => proofs)).filter((id) => !record.dropped.includes(id));
    const prove = ({ cases }: TestRun) =>
      proveCriteria({ id: record.id, criteria: unique(criteria) }, cases, matchOwnBareTests(landed));
    return findOtherPlanFaults(record.plan, prove(baseRun), prove(run));
  });
}
