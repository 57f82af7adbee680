import { hasOpenFinding, listOpenFindings } from "../../core/records/index.ts";
import { applyVerification, type TaskInProgress } from "../../core/rules/index.ts";
import { addStopSignal, type Workspace } from "../../execution/index.ts";
import { type Session, saveTask } from "../../store/index.ts";
import { reportFaults } from "../fault-output.ts";
import type { Gate } from "../gates/gate.ts";
import { runDueGates } from "../gates/run-gates.ts";
import { CHECKS, getTaskPolicy } from "../gates/table.ts";
import { testsGate } from "../gates/tests.ts";
import { createTestRequest, type Tester } from "../tester.ts";

/** Runs one step's gates, and records their results in one commit. */
export async function verifyTask(
  session: Session,
  tools: { workspace: Workspace; tester: Tester },
  { snapshot, task, branch, signal }: TaskInProgress,
  step: Gate["step"],
): Promise<void> {
  const isFresh = branch.record.kind === "wave" && step === "verify";
  const workspace = addStopSignal(tools.workspace, signal);
  const input = { ...tools, workspace, session, snapshot, task, record: branch.record, isFresh, signal };
  const { record, findings } = await runDueGates(
    input,
    CHECKS.filter((gate) => gate.step === step),
  );
  if (hasOpenFinding(record, testsGate.name)) {
    await tools.tester.forget(createTestRequest(snapshot, record.head, task.id));
  }
  const open = listOpenFindings(record).map(({ text }) => text);
  const stillOpen = findings.filter(({ text }) => open.includes(text));
  reportFaults(session, task.id, stillOpen);
  await saveTask(session, branch, applyVerification(record, getTaskPolicy(session.config)));
}
