import { stat } from "node:fs/promises";
import { join } from "node:path";
import { glob } from "tinyglobby";
import {
  describePlanPath,
  formatPlanProblem,
  listSiblingGlobs,
  MAX_PLAN_BYTES,
  type Plan,
  type PlanFiles,
} from "../../core/plan/index.ts";
import { LandfallError } from "../../lib/index.ts";
import { readTextFile } from "../../platform/files/index.ts";

const SUBMODULE_PATH = /^[ \t]*path[ \t]*=[ \t]*"?([^"\n]+)/gm;

/** Returns the path if it names a file, or else the tasks.md in that folder. */
export async function findPlanFile(path: string): Promise<string | undefined> {
  for (const file of [path, join(path, "tasks.md")]) {
    if ((await stat(file).catch(() => undefined))?.isFile()) return file;
  }
  return undefined;
}

/** Reads a plan and its siblings from disk. The map is empty if the plan does not exist. */
export async function readPlanFiles(root: string, path: string): Promise<PlanFiles> {
  const text = readTextFile(join(root, path), MAX_PLAN_BYTES);
  if (text === undefined) return new Map();
  const submodule = findSubmodule(root, path);
  if (submodule) {
    const cause = `${path} is in the submodule ${submodule}, which a run cannot change.`;
    throw new LandfallError("input", cause, "Copy the plan out of it, or run from inside it to work on the submodule.");
  }
  const siblings = await readSiblings(root, listSiblingGlobs(path, text));
  siblings.delete(path);
  return new Map([[path, text], ...siblings]);
}

export async function readSiblings(root: string, globs: readonly string[]): Promise<Map<string, string>> {
  const found = await glob(globs, { cwd: root, dot: true, followSymbolicLinks: false });
  const paths = found.filter((path) => !findSubmodule(root, path)).sort();
  return new Map(paths.map((path) => [path, readTextFile(join(root, path), MAX_PLAN_BYTES) ?? ""]));
}

/** A plan's files are committed to the parent, where a file inside a submodule would replace the submodule. */
const findSubmodule = (root: string, path: string) =>
  listSubmodulePaths(root).find((folder) => path.startsWith(`${folder}/`));

function listSubmodulePaths(root: string): string[] {
  const declared = readTextFile(join(root, ".gitmodules"), MAX_PLAN_BYTES) ?? "";
  return [...declared.matchAll(SUBMODULE_PATH)].map(([, path = ""]) => path.trim());
}

export function requireValidPlan({ path, problems }: Plan): void {
  const errors = problems.filter(({ severity }) => severity === "error");
  if (errors.length === 0) return;
  const cause = errors.map((error) => formatPlanProblem(path, error)).join("\n");
  throw new LandfallError(
    "input",
    cause,
    "Correct the plan, or have `landfall spec` write a spec from it. `landfall check` shows how it is read.",
  );
}

/** `typed` is the plan as the user has to type it. */
export function requireApprovedPlan(plan: Plan, typed: string): void {
  if (!plan.draft) return;
  const cause = `${describePlanPath(plan.path)} is a draft, so no task starts or lands.`;
  throw new LandfallError("person", cause, describeHowToApprove(plan, typed));
}

export const describeHowToApprove = ({ howToApprove }: Plan, typed: string): string =>
  howToApprove ?? `Read it, and then approve it: landfall approve ${typed}`;
