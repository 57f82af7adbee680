import { join } from "node:path";
import { isAncestor, resolveCommit } from "../../git/commits.ts";
import type { Oid } from "../../git/objects.ts";
import type { Repo } from "../../git/repo.ts";
import { type HandEntry, handLedgerPath, readHandLedger } from "../../plan/handrun.ts";
import type { Plan } from "../../plan/model.ts";
import { MAX_PLAN_BYTES } from "../../plan/read.ts";
import { readText } from "../../project/files.ts";
import { type Casework, casework, type Fault } from "../../records/casework.ts";
import { line } from "../../records/ledger.ts";
import type { PlanRecord } from "../../records/plan-record.ts";
import type { TaskRecord } from "../../records/task-record.ts";
import { short } from "../../text.ts";
import { close, raise, ruled } from "../rules/casework.ts";
import { newRecord } from "../rules/transitions.ts";

/** What a Superpowers run that was started by hand has done already. */
export interface Inheritance {
  complete: TaskRecord[];
  unfinished: PlanRecord["unfinished"];
  /** Tasks that its ledger calls complete, in commits that this history does not have. */
  doubted: string[];
}

/** Sorts before every ruling of Landfall's own. */
const LONG_AGO = new Date(0).toISOString();

export async function inherit(repo: Repo, plan: Plan, tip: Oid): Promise<Inheritance> {
  const inheritance: Inheritance = { complete: [], unfinished: [], doubted: [] };
  const ledger = readText(join(repo.root, handLedgerPath(plan.path)), MAX_PLAN_BYTES);
  for (const entry of (ledger && readHandLedger(ledger, plan)) || []) {
    const task = plan.tasks.find(({ id }) => id === entry.task);
    if (!task) continue;
    const commits = await inHistory(repo, entry.commits, tip);
    if (!entry.complete) {
      // A round whose commits are not here has nothing to continue, though its rulings still stand.
      const continued = commits || entry.commits.length === 0 ? entry : { ...entry, round: 0, open: [] };
      inheritance.unfinished.push({ ...caseworkOf(continued), task: task.id, round: continued.round });
    } else if (commits) {
      const carried = caseworkOf({ ...entry, open: [] });
      const ledger = [
        ...carried.ledger,
        line.completeByHand(`commits ${commits.map(short).join("..")}, from a run by hand`),
      ];
      inheritance.complete.push({ ...newRecord(plan, task, "task", tip), ...carried, ledger, step: "complete" });
    } else inheritance.doubted.push(task.id);
  }
  return inheritance;
}

async function inHistory(repo: Repo, names: string[], tip: Oid): Promise<Oid[] | undefined> {
  const commits: Oid[] = [];
  for (const name of names) {
    const commit = await resolveCommit(repo, name);
    if (!commit || !(await isAncestor(repo, commit, tip))) return undefined;
    commits.push(commit);
  }
  return commits.length > 0 ? commits : undefined;
}

function caseworkOf({ parked, deferred, open, rulings }: HandEntry): Casework {
  const review = (text: string): Fault => ({ kind: "review", text });
  let work = ruled(casework.parse({ ledger: deferred.map(line.minor) }), "implementer", LONG_AGO, rulings);
  for (const { finding, why } of parked) {
    work = close(raise(work, [review(finding)]), () => true, why);
    work = ruled(work, "judge", LONG_AGO, [{ decision: `Park: ${finding}`, why, costIfWrong: "not recorded" }]);
  }
  return raise(raise(work, deferred.map(review), "deferred"), open.map(review));
}
