import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { benchPath, Project } from "./project.mjs";
import { duration, times } from "./table.mjs";

const RALPHY = benchPath("node_modules/ralphy-cli/bin.js");
const OPTIONS = ["--yaml", "tasks.yaml", "--parallel", "--max-parallel", "4", "--no-browser"];
const WORKLOAD = "The same, by ralphy-cli 4.7.2";

/** The row for ralphy on the same tasks, against the same bound in seconds. `ours` is Landfall's time. */
export function ralphyRow(scratch, tasks, { bound, ours }) {
  if (!existsSync(RALPHY)) return { workload: WORKLOAD, figure: "not run", detail: "needs `npm ci --prefix bench`" };

  // It has no dependencies between tasks, only groups that run one after another.
  const entries = tasks.map(({ id, depth }) => ({ title: `Build ${id}`, parallel_group: depth + 1 }));
  const project = new Project(scratch, tasks, { files: { "tasks.yaml": JSON.stringify({ tasks: entries }) } });
  const script = benchPath("programs/claude.mjs");
  writeFileSync(join(project.env.PATH, "claude"), '#!/bin/sh\nexec node "$SCRIPTED_CLAUDE" "$@"\n', { mode: 0o755 });

  let seconds;
  try {
    ({ seconds } = project.exec(["node", RALPHY, ...OPTIONS], { env: { SCRIPTED_CLAUDE: script } }));
    project.checkWork(tasks, "main", ["implementer"]);
  } catch (error) {
    // Its failure must not cost Landfall's row too.
    return { workload: WORKLOAD, figure: "failed", detail: error.message.split("\n")[0] };
  }
  const lead = seconds < ours ? `ralphy is ${times(ours / seconds)}` : `Landfall is ${times(seconds / ours)}`;
  return {
    workload: WORKLOAD,
    figure: times(seconds / bound),
    detail: `${duration(seconds)}, ${duration(seconds / tasks.length)} a task; ${project.effort}; ${lead} as fast`,
  };
}
