import { failures } from "../../evidence/test-run.ts";
import { commitTree, mergeTrees } from "../../git/commits.ts";
import type { Oid } from "../../git/objects.ts";
import { digestWithout, editTree, entriesOf, isUnder } from "../../git/trees.ts";
import type { Plan, Task } from "../../plan/model.ts";
import { tickPlan } from "../../plan/read.ts";
import { type Fault, isParkable } from "../../records/casework.ts";
import { mergeLedgers } from "../../records/ledger.ts";
import { ledgerPath } from "../../records/paths.ts";
import type { PlanRecord } from "../../records/plan-record.ts";
import type { TaskRecord } from "../../records/task-record.ts";
import { some } from "../../text.ts";
import type { Controller } from "../controller.ts";
import { type Gates, runGates, testRequest } from "../gates.ts";
import { noteFaults } from "../outputs.ts";
import { ownPaths } from "../protected.ts";
import { standings } from "../rules/standing.ts";
import { afterFailedMerge, completed, withEvidence } from "../rules/transitions.ts";
import type { Branch, Snapshot } from "../snapshot.ts";
import { type Message, messageForWork } from "../write/messages.ts";
import { editParent } from "../write/parent.ts";
import { branchMoves, saveTask } from "../write/publish.ts";

/** Tests the task on top of those ahead of it in the queue, and lands it once they have landed. */
export async function land(controller: Controller, snapshot: Snapshot, task: Task, branch: Branch): Promise<void> {
  const { queue, tester } = controller;
  const { head } = branch.record;
  for (;;) {
    const { built, ahead, leave } = await queue.join(async (onto) => {
      if (!onto) return { commit: (await mergeWith(controller, await controller.observe(), head)).clean };
      return { commit: (await mergeWith(controller, { ...snapshot, tip: onto }, head)).clean };
    });
    let landed = false;
    try {
      // The result is remembered by its code, so at the front of the queue it is there already.
      if (ahead && built.commit) await tester.test(testRequest(snapshot, built.commit, task.id));
      // One that conflicts with a candidate ahead waits for that to be settled, and then takes a place of its own.
      if (ahead && (!(await ahead) || !built.commit)) continue;
      landed = await landAtFront(controller, task, branch);
      return;
    } finally {
      leave(landed);
    }
  }
}

/** Where Landfall's own files conflict, as they can in a sync, the parent's stand. `clean` is the merge, if nothing else does. */
async function mergeWith({ repo, location }: Controller, snapshot: Snapshot, head: Oid) {
  const { tip } = snapshot;
  const merge = await mergeTrees(repo, head, tip);
  const own = merge.conflicts.filter((path) => isUnder(path, ownPaths(snapshot)));
  const edits = new Map(await entriesOf(repo, tip, own));
  const ledger = ledgerPath(location.name);
  if (own.includes(ledger)) {
    const [ours = "", theirs = ""] = await Promise.all([tip, head].map((commit) => repo.objects.file(commit, ledger)));
    edits.set(ledger, mergeLedgers(ours, theirs));
  }
  const tree = await editTree(repo, merge.tree, edits);
  const conflicts = merge.conflicts.filter((path) => !own.includes(path));
  const clean = conflicts.length === 0 ? await commitTree(repo, { tree, parents: [tip, head] }) : undefined;
  return { tree, conflicts, clean, own };
}

/** Whether the task is still as it was when it joined the queue, and the plan has not changed under it. */
function isStillDue(snapshot: Snapshot, task: Task, branch: Branch): boolean {
  const standing = standings(snapshot).find((candidate) => candidate.task.id === task.id);
  return standing?.next === "land" && snapshot.branches.get(task.id)?.tip === branch.tip;
}

/** False also when the parent's code moved under the test. The loop then comes back to it. */
async function landAtFront(controller: Controller, task: Task, branch: Branch): Promise<boolean> {
  const { system } = controller;
  const { record } = branch;
  const tested = await controller.observe();
  if (!isStillDue(tested, task, branch)) return false;

  const merge = await mergeWith(controller, tested, record.head);
  const gates = merge.clean
    ? await runGates(controller, tested, task, record, { commit: merge.clean, base: tested.tip })
    : undefined;
  const conflict: Fault = {
    kind: "conflict",
    text: `The merge with the parent conflicts in ${some(merge.conflicts, 20)}.`,
  };
  const faults = gates?.faults.filter((fault) => !isParkable(fault)) ?? [conflict];
  if (!gates || faults.length > 0) return sendBack(controller, tested, branch, merge.tree, faults).then(() => false);

  const landed = await editParent(controller, async (now) => {
    const isSameCode = await sameCode(controller, now, tested.tip, now.tip);
    if (!isSameCode || !isStillDue(now, task, branch)) return undefined;
    const { tree } = now.tip === tested.tip ? merge : await mergeWith(controller, now, record.head);
    const proven = withEvidence(record, { proofs: [], bareTests: gates.bareTests, flaky: gates.run.flaky });
    const files = tickPlan(
      now.plan,
      now.files,
      now.plan.tasks.filter(({ id }) => id === task.id),
    );
    return {
      message: landingMessage(now.plan, record),
      merge: record.head === record.base ? undefined : { tree, head: record.head },
      tasks: [completed(proven, now.landed.get(task.id))],
      // A sync may bring a newer plan record and a newer plan, which must not be written over.
      record: record.kind === "sync" ? undefined : withBaselineAfter(now.record, gates),
      files: record.kind === "sync" ? undefined : files,
      moves: branchMoves(branch.name, branch.tip, undefined),
    };
  });
  if (landed) system.report({ kind: "landed", task: task.id, text: task.title });
  const overruled = merge.own.filter((path) => tested.files.has(path));
  if (landed && overruled.length > 0) {
    system.report({
      kind: "notice",
      task: task.id,
      text: `Both sides changed ${some(overruled)}, and the parent's stands.`,
    });
  }
  return landed;
}

async function sameCode({ repo }: Controller, snapshot: Snapshot, a: Oid, b: Oid): Promise<boolean> {
  const [first, second] = await Promise.all([a, b].map((commit) => digestWithout(repo, commit, ownPaths(snapshot))));
  return first === second;
}

async function sendBack(
  controller: Controller,
  snapshot: Snapshot,
  branch: Branch,
  tree: Oid,
  faults: Fault[],
): Promise<void> {
  const { record } = branch;
  const { tip, plan } = snapshot;
  const message = await messageForWork(controller, plan, {
    type: "chore",
    subject: `Merge the parent into ${record.task}`,
  });
  const merge = await commitTree(controller.repo, { tree, parents: [record.head, tip], message });
  const parentMoved = !(await sameCode(controller, snapshot, record.base, tip));
  await noteFaults(controller, record.task, faults);
  await saveTask(
    controller,
    branch,
    afterFailedMerge(record, { merge, tip, faults, parentMoved }, controller.config.review),
  );
}

/** A landing leaves the base mended, and the list of known failures no longer. */
function withBaselineAfter(record: PlanRecord, { run }: Gates): PlanRecord | undefined {
  const { baseline } = record;
  if (!baseline) return undefined;
  const failing = new Set(failures(run).map(({ id }) => id));
  const knownFailures = baseline.knownFailures.filter((id) => failing.has(id));
  const isSame = !baseline.broken && knownFailures.length === baseline.knownFailures.length;
  return isSame ? undefined : { ...record, baseline: { commands: baseline.commands, knownFailures } };
}

function landingMessage(plan: Plan, { kind, task, title, summary, demands, generation }: TaskRecord): Message {
  const criteria = demands.criteria.map(({ id }) => id).join(", ");
  const trailers = [`Plan: ${plan.path}`, `Task: ${task}`, ...(criteria ? [`Criteria: ${criteria}`] : [])];
  const type = kind === "sync" ? "chore" : kind === "wave" || generation > 1 ? "fix" : "feat";
  return { type, subject: title, body: [summary.trim(), trailers.join("\n")].filter(Boolean).join("\n\n") };
}
