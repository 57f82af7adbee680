import { posix } from "node:path";
import { quoteForShell, tryOrUndefined } from "../../../lib/index.ts";
import { listCalls } from "../calls/shell.ts";
import { createTracer, type Trace } from "../calls/trace.ts";
import { startsService } from "../checks/candidates.ts";
import { isInFolder } from "../detection.ts";
import { readNodeProject } from "../node/packages.ts";
import { openSubfolder, type ProjectFolder } from "../project-folder.ts";
import type { CiJob, CiStep } from "./step.ts";

/** Reduces a repository's jobs to what they run in one project, with folders that start from that project's. */
export function narrowJobs(jobs: CiJob[], root: ProjectFolder, path: string): CiJob[] {
  const trace = createTracer(root);
  const node = tryOrUndefined(() => readNodeProject(openSubfolder(root, path)));
  const rebase = (step: CiStep): CiStep => ({ ...step, folder: posix.relative(path, step.folder) || "." });

  function narrowCall({ call, name, parts }: Trace, outerEnv: string[]): CiStep[] {
    if (!call.standsAlone) return [];
    const env = [...outerEnv, ...call.env];
    if (isInFolder(call.folder, path)) return [rebase({ script: call.spelling.join(" "), folder: call.folder, env })];
    // A call such as `pnpm -r lint` runs the project's own script, among those of other packages.
    if (name && node?.root.scripts[name] && parts.some((part) => part.call.folder === path)) {
      return [{ script: `${node.manager.name} run ${quoteForShell(name)}`, folder: ".", env }];
    }
    return parts.flatMap((part) => narrowCall(part, env));
  }

  const traceStep = ({ script, folder }: CiStep) => listCalls(script, folder).map(trace);
  return jobs.map((job) => ({
    ...job,
    needsServices: job.needsServices || job.steps.flatMap(traceStep).some(startsService),
    steps: job.steps.flatMap((step) =>
      isInFolder(step.folder, path) ? rebase(step) : traceStep(step).flatMap((each) => narrowCall(each, step.env)),
    ),
  }));
}
