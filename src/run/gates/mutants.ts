import { judgeMutant, keepPassing } from "../../core/evidence/index.ts";
import type { RecordedProof } from "../../core/records/index.ts";
import { hashProofInputs, readTaskFiles } from "../proof/change.ts";
import { groupCriterionTests } from "../proof/groups.ts";
import { canRunMutants, type MutantRun, runMutants } from "../proof/mutants.ts";
import { locateOwnTests } from "../proof/test-files.ts";
import type { TestEvidence } from "./evidence.ts";
import type { Gate } from "./gate.ts";
import { redFirstGate } from "./red-first.ts";

/** Records which small faults in the task's lines its tests notice. A survivor is for the reviewer to judge. */
export const mutantsGate: Gate = {
  name: "mutants",
  step: "prove",
  needs: [redFirstGate],
  runsOn: "work",
  parkable: true,

  async check(context) {
    const { session, record } = context;
    const evidence = await context.readEvidence();
    if (!canRunMutants(context, evidence)) return { faults: [] };
    const inputs = await hashProofInputs(context, evidence);
    if (record.mutants?.inputs === inputs) return { faults: [] };

    const work = { input: context, evidence, files: await readTaskFiles(context) };
    const runs: MutantRun[] = [];
    for await (const run of runMutants(work, await locateOwnTests(work), session.config.test.mutants)) runs.push(run);
    const tried = runs.map(({ mutant: { path, line, before, after }, isCaught }) => {
      return { path, line, before, after, isCaught };
    });
    const addCount = (proof: RecordedProof) =>
      evidence.obligations.due.includes(proof.id)
        ? { ...proof, mutants: countCatches(evidence, proof.id, runs) }
        : proof;
    return { faults: [], update: (now) => ({ ...now, mutants: { inputs, tried }, proofs: now.proofs.map(addCount) }) };
  },
};

function countCatches(evidence: TestEvidence, criterion: string, runs: MutantRun[]): RecordedProof["mutants"] {
  const tests = groupCriterionTests(evidence, criterion);
  const fates = runs.flatMap(({ run, control }) => {
    const group = keepPassing(tests, control);
    return group.passing.length > 0 ? judgeMutant(group, run) : [];
  });
  const tried = fates.filter((fate) => fate !== "void").length;
  return tried > 0 ? { caught: fates.filter((fate) => fate === "caught").length, tried } : undefined;
}
