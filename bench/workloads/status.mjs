import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createLandedProject, createProjectOfPlans } from "../landed.mjs";
import { PLAN } from "../project.mjs";
import { atMost, formatAmount, formatDuration, median } from "../table.mjs";

const STATUS = ["status", PLAN];
const GIT_STARTED = /trace: (built-in|exec): /;

export function status({ scratch, sized }) {
  const [few, many] = [sized(10), sized(1000)].map((count) => createLandedProject(scratch, count));
  const [fewGits, manyGits] = [few, many].map((project) => countGitProcesses(project, STATUS));
  // The three commands take turns, so that a slow moment of the machine affects them all.
  const samples = Array.from({ length: sized(11) }, () => ({
    node: few.exec(["node", "-e", "0"]).seconds,
    small: few.landfall(STATUS).seconds,
    large: many.landfall(STATUS).seconds,
  }));
  const [node, small, large] = ["node", "small", "large"].map((key) => median(samples.map((sample) => sample[key])));
  const sizes = `${formatAmount(many.tasks.length)} landed tasks against ${few.tasks.length}`;
  return [
    {
      workload: `\`status\`, ${sizes}`,
      ...atMost(5, large / small, "the time"),
      detail: `${formatDuration(large)} against ${formatDuration(small)}`,
    },
    {
      workload: `Git processes of \`status\`, ${sizes}`,
      figure: `${manyGits} against ${fewGits}`,
      target: "the same number",
      met: manyGits === fewGits,
    },
    {
      workload: `\`status\`, ${few.tasks.length} tasks`,
      ...atMost(8, small / node, "`node -e 0`"),
      detail: `${formatDuration(small)} against ${formatDuration(node)}`,
    },
    ...measureManyPlans(createProjectOfPlans(scratch, sized(50)), few, sized(11)),
  ];
}

function measureManyPlans(project, few, times) {
  const count = project.tasks.length;
  const last = `part-${count}`;
  return [["status"], ["status", last], ["log"], ["log", last]].map((args) => {
    const samples = Array.from({ length: times }, () => [project.landfall(args).seconds, few.landfall(STATUS).seconds]);
    const [own, alone] = [0, 1].map((at) => median(samples.map((sample) => sample[at])));
    return {
      workload: `\`${args.join(" ").replace(last, "<plan>")}\`, ${count} plans`,
      ...atMost(args.length > 1 ? 2 : 4, own / alone, "`status` of a lone plan"),
      detail: `${formatDuration(own)} against ${formatDuration(alone)}; ${countGitProcesses(project, args)} git processes`,
    };
  });
}

function countGitProcesses(project, args) {
  const trace = join(project.home, "git-trace.log");
  rmSync(trace, { force: true });
  project.landfall(args, { env: { GIT_TRACE: trace } });
  const count = project.log("git-trace.log").filter((line) => GIT_STARTED.test(line)).length;
  assert.ok(count > 0, "GIT_TRACE did not reach git.");
  return count;
}
