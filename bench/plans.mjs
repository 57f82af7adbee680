/** Ids have one width, so that prompts for different tasks can be compared to the byte. */
const FIRST_NUMBER = 1001;

const nameTask = (index) => ({ id: `T${FIRST_NUMBER + index}`, criterion: `AC-${FIRST_NUMBER + index}` });

/** Makes tasks from lists of seconds. Each task depends on the one before it in its list. */
export function buildChains(lists) {
  const tasks = [];
  for (const list of lists) {
    for (const [depth, seconds] of list.entries()) {
      const needs = depth > 0 ? [tasks.at(-1).id] : [];
      tasks.push({ ...nameTask(tasks.length), seconds, depth, needs });
    }
  }
  return tasks;
}

/**
 * Makes tasks that write real modules. `graph` lists for each task the positions of the earlier ones that it needs.
 * `fixes` says by position whose review objects, and what follows: a `clean` or a `breaking` fix, or a `dispute`.
 */
export function buildGraph(graph, seconds, fixes = {}) {
  const tasks = [];
  for (const [index, positions] of graph.entries()) {
    const needed = positions.map((position) => tasks[position]);
    const depth = Math.max(0, ...needed.map((task) => task.depth + 1));
    const needs = needed.map(({ id }) => id);
    tasks.push({ ...nameTask(index), seconds, depth, needs, isModule: true, fix: fixes[index] });
  }
  return tasks;
}

export const buildInstantTasks = (count) => buildChains(Array(count).fill([0]));

export function formatSpec(tasks) {
  const [{ spec = "BENCH-1" }] = tasks;
  const criteria = tasks.map(
    ({ id, criterion }) => `- ${criterion}: When part ${id} is read, it says that it is built.`,
  );
  const rows = tasks.map(({ id, criterion, needs }) => `| ${id} | Build ${id} | ${criterion} | ${needs.join(", ")} |`);
  return `---
id: ${spec}
status: approved
---

# Parts

## Acceptance criteria

${criteria.join("\n")}

## Tasks

| ID | Task | Criteria | Depends on |
| --- | --- | --- | --- |
${rows.join("\n")}
`;
}
