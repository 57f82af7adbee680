import { dirname, relative, resolve } from "node:path";
import { createError, type Plan, readPlan } from "../core/plan/index.ts";
import type { Snapshot } from "../core/rules/index.ts";
import { addStrictProblems } from "../features/authoring/index.ts";
import { ignoreExpectedFailure, LandfallError } from "../lib/index.ts";
import { resolveRealPath } from "../platform/files/index.ts";
import { findPlanFile, findUnmetDependencies, readPlanFiles, type System } from "../store/index.ts";
import { findCheckoutRoot, withPlanStore } from "./common/find-plan.ts";

/** A file is read as it is, with no need for a repository. Git is asked only for what the file cannot say. */
export async function checkPlan(system: System, typed: string | undefined): Promise<Plan> {
  const file = typed === undefined ? undefined : await findPlanFile(resolve(system.cwd, typed));
  if (file) {
    const plan = await readPlanFile(resolveRealPath(file));
    // A plan that has been begun keeps its reader, even once an edit or an upgrade would choose another.
    const begun = await readBegunPlan(system, file);
    if (begun && (begun.format === "freeform" || begun.format !== plan.format)) return begun;
    return checkOutsideReferences(system, file, plan);
  }
  if (!findCheckoutRoot(system.cwd)) {
    throw new LandfallError("input", `There is no file ${typed ?? "to check"}.`, "Give the path of a plan.");
  }
  const { plan, files, unmet } = await withPlanStore(system, { plan: typed }, (store) => store.readSnapshot());
  return addReferenceErrors(addStrictProblems(plan, files), unmet);
}

/** Reads the file as its record says, which holds a free-form plan's split and the reader that the plan was begun with. */
async function readBegunPlan(system: System, file: string): Promise<Plan | undefined> {
  const root = findCheckoutRoot(system.cwd) ?? findCheckoutRoot(dirname(file));
  if (!root) return undefined;
  const read = withPlanStore({ ...system, cwd: root }, { plan: file }, async (store) =>
    store.location.isBegun ? (await store.readSnapshot()).plan : undefined,
  );
  // Whatever would stop a run must not keep a person from seeing what is wrong with the file.
  return ignoreExpectedFailure(read);
}

/** Only the repository knows whether another story has the task that this one depends on. */
async function checkOutsideReferences(system: System, file: string, plan: Plan): Promise<Plan> {
  const root = findCheckoutRoot(dirname(file));
  const isValid = plan.problems.every(({ severity }) => severity !== "error");
  if (!root || !isValid || !plan.tasks.some(({ outside }) => outside)) return plan;
  return withPlanStore({ ...system, cwd: root }, { plan: file }, async (store) => {
    const { tip } = await store.readSnapshot();
    return addReferenceErrors(plan, await findUnmetDependencies(store, plan, tip));
  });
}

function addReferenceErrors(plan: Plan, unmet: Snapshot["unmet"]): Plan {
  const errors = plan.tasks.flatMap(({ id, line, outside = [] }) => {
    const wrong = outside.flatMap((reference) => unmet?.get(reference) ?? []).filter(({ canBeMet }) => !canBeMet);
    const hint = "Correct the reference or remove it.";
    return wrong.map(({ reason }) => createError(line, `Task ${id} can never start: ${reason}. ${hint}`));
  });
  return { ...plan, problems: [...plan.problems, ...errors] };
}

async function readPlanFile(file: string): Promise<Plan> {
  const root = findCheckoutRoot(dirname(file)) ?? "/";
  const path = relative(root, file);
  const files = await readPlanFiles(root, path);
  const plan = addStrictProblems(readPlan(path, files), files);
  return root === "/" ? { ...plan, path: file } : plan;
}
