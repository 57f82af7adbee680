import assert from "node:assert/strict";
import { chains } from "../plans.mjs";
import { PLAN, Project } from "../project.mjs";
import { amount } from "../table.mjs";

export function prompts({ scratch, sized }) {
  const chain = new Project(scratch, chains([Array(sized(20)).fill(0)]));
  chain.run();
  const { length } = chain.tasks;

  // The first task builds on nothing, so the second is the first that is like the last.
  const briefs = ["implementer", "reviewer"].map((role) => {
    const [early, late] = [chain.tasks[1], chain.tasks.at(-1)].map(({ id }) => bytesOf(chain, role, id));
    return {
      ...promptRow(`the ${role}, after ${length - 1} tasks`, late),
      target: "no more than after 1",
      met: late <= early,
      detail: `${amount(early)} bytes after 1`,
    };
  });
  const checklist = contestedChecklist(scratch);
  return [
    ...briefs,
    promptRow(`the whole-branch reviewer, ${length} tasks`, bytesOf(chain, "reviewer")),
    promptRow(`the planner, ${checklist.tasks.length} tasks`, bytesOf(checklist, "planner")),
    promptRow("the judge, 1 finding", bytesOf(checklist, "judge", checklist.tasks[0].id)),
  ];
}

const promptRow = (reader, bytes) => ({ workload: `Prompt of ${reader}`, figure: `${amount(bytes)} bytes` });

/** A plan that states no dependencies calls the planner, and an objection with no fix round left calls the judge. */
function contestedChecklist(scratch) {
  const tasks = ["1", "2"].map((id) => ({ id, seconds: 0 }));
  const project = new Project(scratch, tasks, {
    files: { [PLAN]: `# Parts\n\n${tasks.map(({ id }) => `- [ ] Build part ${id}\n`).join("")}` },
    config: { review: { rounds: 0 } },
    objection: "The file's name does not say what it holds.",
  });
  project.landfall(["run", PLAN, "--yes"]);
  project.checkWork(tasks, project.status().parent, ["implementer", "reviewer", "judge"]);
  return project;
}

function bytesOf(project, role, task) {
  const turn = project.turns().find((candidate) => candidate.role === role && candidate.task === task);
  assert.ok(turn, `The ${role} had no turn.`);
  return turn.bytes;
}
