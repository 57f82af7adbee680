import { isAllExisting, markChecked, REVIEW } from "../../core/rules/index.ts";
import { formatList } from "../../lib/index.ts";
import { hasSameCode } from "../work/merge.ts";
import { type Gate, type GateInput, isOthersWork } from "./gate.ts";
import { proofsGate } from "./proofs.ts";
import { untrackedFilesGate } from "./untracked-files.ts";
import { vanishedTestsGate } from "./vanished-tests.ts";

/** A task that builds criteria for the first time proves nothing unless it changes something. */
export const ownChangeGate: Gate = {
  name: "own-change",
  step: "verify",
  needs: [proofsGate, vanishedTestsGate],
  runsOn: "work",
  parkable: false,

  async check(context) {
    const text = `The task changed nothing, so nothing of its own proves ${formatList(context.task.criteria)}.`;
    return { faults: !mayNeedNoChange(context) && (await isEmptyWork(context)) ? [{ text }] : [] };
  },
};

/** Any other task that changes nothing goes to the judge, and has nothing for a reviewer to read. */
export const emptyGate: Gate = {
  name: "empty",
  step: "verify",
  // Work that is all in untracked files is not empty.
  needs: [proofsGate, vanishedTestsGate, untrackedFilesGate],
  runsOn: "work",
  parkable: true,

  async check(context) {
    if (!mayNeedNoChange(context) || !(await isEmptyWork(context))) return { faults: [] };
    return { faults: [{ text: "The task changed nothing." }], update: (record) => markChecked(record, [REVIEW]) };
  },
};

/** A checkpoint, or rework whose proofs still pass, may be right to change nothing. */
const mayNeedNoChange = ({ task, record }: GateInput) => task.criteria.length === 0 || record.generation > 1;

export async function isEmptyWork({ session, snapshot, task, record }: GateInput): Promise<boolean> {
  if (isOthersWork(record) || isAllExisting(snapshot.plan, task, record)) return false;
  return hasSameCode(session, snapshot, record.base, record.head);
}
