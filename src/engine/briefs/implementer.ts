import type { Task } from "../../plan/model.ts";
import type { Commands } from "../../project/commands.ts";
import { openFindings } from "../../records/casework.ts";
import type { TaskRecord } from "../../records/task-record.ts";
import { some } from "../../text.ts";
import type { Failure } from "../../workspace/workshop.ts";
import { outputOf } from "../outputs.ts";
import { isOpen, questionsFor } from "../rules/demands.ts";
import { testPrefix } from "../rules/obligations.ts";
import type { Session } from "../session.ts";
import type { Snapshot } from "../snapshot.ts";
import {
  answers,
  bullets,
  findingLine,
  lastFailure,
  list,
  paragraphs,
  prompt,
  quoted,
  rulingLine,
  section,
  thePlan,
  theTask,
} from "./sections.ts";

export interface Tools {
  commands: Commands | undefined;
  setupFailure: Failure | undefined;
  /** Runs the test command in a test slot. */
  testScript: string | undefined;
}

/** It holds this task and what it builds on, so it does not grow with the length of the run. */
export async function implementerPrompt(
  session: Session,
  snapshot: Snapshot,
  task: Task,
  record: TaskRecord,
  tools: Tools,
): Promise<string> {
  const { plan } = snapshot;
  const questions = questionsFor(plan, task, record);
  const open = questions.filter(isOpen).map(({ id, criteria, text }) => `${id} (${criteria.join(", ")}): ${text}`);
  return prompt(
    session,
    "implementer",
    `Task ${task.id}: ${task.title}`,
    theTask(snapshot, task),
    answers(record.kind === "task" ? [] : questions),
    section("Open questions", list("Leave what these concern undone, and do the rest of the task:", open)),
    section("What has changed since this task was last briefed", bullets(record.notes)),
    await findings(session, record),
    await theWorktree(session, snapshot, record, tools),
    theCommands(snapshot, task, tools),
    buildsOn(snapshot, task, record),
    thePlan(snapshot, task),
    lastFailure(record),
  );
}

async function findings(session: Session, record: TaskRecord): Promise<string> {
  const entries = openFindings(record).map(async (finding) => {
    const output = (await outputOf(session, record.task, finding)) ?? (await outputOf(session, undefined, finding));
    return paragraphs(findingLine(finding), quoted(output ?? ""));
  });
  return section("Findings to address", bullets(await Promise.all(entries)));
}

async function theWorktree(
  session: Session,
  snapshot: Snapshot,
  record: TaskRecord,
  { setupFailure }: Tools,
): Promise<string> {
  const { broken, knownFailures = [] } = snapshot.record?.baseline ?? {};
  const output = broken && (await outputOf(session, undefined, { kind: "red", text: broken }));
  return section(
    "The state of the worktree",
    record.head !== record.base &&
      `It holds earlier work on this task, which may be unfinished: see \`git diff ${record.base}\`. Go on from it. ` +
        "If you remember another folder from earlier turns, use the present one instead.",
    broken &&
      paragraphs(
        `The project was red before this plan started, and your task cannot land until you mend that: ${broken}`,
        quoted(output || ""),
      ),
    knownFailures.length > 0 &&
      `These tests failed before this plan started, and are not yours to mend: ${some(knownFailures, 20)}.`,
    setupFailure && paragraphs(`Setup ${setupFailure.how}:`, quoted(setupFailure.output)),
  );
}

function theCommands({ plan }: Snapshot, task: Task, { commands, testScript }: Tools): string {
  const [first] = task.criteria;
  const identifier = `${testPrefix(plan)}${first}`.toLowerCase().replace(/\W+/g, "_");
  const naming =
    first &&
    `Start each proving test's name with its criterion, as in "${testPrefix(plan)}${first}: what it shows", ` +
      `or test_${identifier}_what_it_shows where a name has to be an identifier.`;
  if (!commands) {
    const runners = "Vitest, Jest with jest-junit, node:test, pytest, Go, Cargo, Gradle or Maven";
    const setUp = `The project has no test runner yet. Set up one of ${runners} in the usual way, with a lock file and a .gitignore. Landfall finds it from the manifest.`;
    return section("How your work is tested", setUp, naming);
  }
  return section(
    "How your work is tested",
    bullets([
      ...(commands.setup ? [`Setup, which has been run: \`${commands.setup}\``] : []),
      ...Object.entries(commands.checks).map(([name, command]) => `The ${name} check: \`${command}\``),
      `The tests: \`${commands.test}\`. Run them as \`${testScript}\`, which waits for a free test slot and passes on any arguments.`,
    ]),
    naming,
  );
}

function buildsOn({ landed, record: planRecord }: Snapshot, task: Task, record: TaskRecord): string {
  const dependencies = task.dependsOn.flatMap((id) => landed.get(id) ?? []);
  const entries = dependencies.map(({ task: id, title, step, summary, interfaces, rulings }) =>
    step === "skipped"
      ? `${id} (${title}) was skipped by a person, so its work may not exist.`
      : paragraphs(`${id} (${title})`, summary, interfaces, list("Its rulings:", rulings.map(rulingLine))),
  );
  const planners = planRecord?.rulings.filter(({ by }) => by === "planner") ?? [];
  return paragraphs(
    section("What this task builds on", bullets(entries)),
    section("Rulings that stand", bullets([...planners, ...record.rulings].map(rulingLine))),
  );
}
