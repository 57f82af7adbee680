import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { strictlyRead } from "../authoring/strict.ts";
import { findSite, type System, withProject } from "../engine/session.ts";
import { LandfallError } from "../errors.ts";
import type { Plan } from "../plan/model.ts";
import { readPlan } from "../plan/read.ts";
import { realPath } from "../project/files.ts";
import { findPlanFile, readPlanFiles } from "../project/plan-files.ts";

/** Reads a file as it is, with no repository. Only a plan that is named, and not a file here, is looked for in git. */
export async function check(system: System, typed: string | undefined): Promise<Plan> {
  const file = typed === undefined ? undefined : await findPlanFile(resolve(system.cwd, typed));
  if (file) return readPlanFile(realPath(file));
  if (!checkoutAbove(system.cwd)) {
    throw new LandfallError("input", `There is no file ${typed ?? "to check"}.`, "Give the path of a plan.");
  }
  return withProject(system, async (project) => {
    const { plan, files } = await (await findSite(project, { plan: typed })).observe();
    return strictlyRead(plan, files);
  });
}

async function readPlanFile(file: string): Promise<Plan> {
  const root = checkoutAbove(dirname(file)) ?? "/";
  const path = relative(root, file);
  const files = await readPlanFiles(root, path);
  const plan = strictlyRead(readPlan(path, files), files);
  return root === "/" ? { ...plan, path: file } : plan;
}

export function checkoutAbove(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : checkoutAbove(dirname(folder));
}
