/** Every plan format is read into this shape. The rest of Landfall knows nothing else about a plan. */
export interface Plan {
  format: FormatName;
  /** The path from the repository's root, with forward slashes. */
  path: string;
  /** The spec's own id, such as SHOP-1, which qualifies its criteria in test names. */
  id: string | undefined;
  /** The key of the plan's story in the tracker, if that differs from the plan's id. */
  story?: string | undefined;
  /** The slug of the registered feature that the plan implements. */
  feature?: string | undefined;
  title: string;
  /** Whether the plan still waits for a person's approval. */
  draft: boolean;
  /** How to approve a draft that is approved in another tool's way, and so not by `landfall approve`. */
  howToApprove?: string;
  /** The text that binds every task. Tasks, criteria, questions and History are not part of this text. */
  constraints: string;
  /** The fingerprint of the constraints and the sibling documents together. */
  binding: string;
  /** Paths of the sibling documents that every task should read. */
  documents: string[];
  /** The documents that tasks may change, like any code. */
  deliverables: string[];
  criteria: Criterion[];
  tasks: Task[];
  /** With "document", the file declares no dependencies, so its order applies until the planner answers. */
  ordering: "declared" | "document";
  /** Whether the plan is a free-form document that the planner has yet to split, or to see again after an edit. */
  needsSplit?: boolean;
  questions: Question[];
  changes: HistoryChange[];
  problems: PlanProblem[];
}

export type FormatName =
  | "landfall"
  | "superpowers"
  | "speckit"
  | "kiro"
  | "openspec"
  | "ardd"
  | "taskmaster"
  | "cursor"
  | "gsd"
  | "ralph"
  | "backlog"
  | "bmad"
  | "conductor"
  | "checklist"
  | "freeform"
  | "sentence";

/** A plan's file and its siblings, by path from the repository's root. Each text keeps any BOM and CRLF. */
export type PlanFiles = ReadonlyMap<string, string>;

export interface Criterion {
  id: string;
  /** The criterion's words on one line, without the id or any mark. */
  text: string;
  /** Whether a person has to check the criterion, because no automated test can. */
  manual: boolean;
  /** Whether the criterion describes existing behaviour, so that its tests pass before the change as well as after. */
  preserves?: boolean;
  line: number;
}

/** A unit of work that is worth one review and can end with passing tests. */
export interface Task {
  id: string;
  title: string;
  /** All that the plan says about this task, as Markdown. */
  text: string;
  /** This is set where the format knows better than the text's own fingerprint what counts as a change. */
  fingerprint?: string;
  line: number;
  /** The task's lines in a free-form document. */
  ranges?: LineRange[];
  dependsOn: string[];
  /** `dependsOn` without the edges that document order and shared criteria add. If absent, it equals `dependsOn`. */
  declared?: string[];
  /** Dependencies on other stories: a task such as `SHOP-2/T3`, a whole story, or a ticket's key. */
  outside?: string[];
  /** The criteria that this task must prove. Each criterion is due with at most one task. */
  criteria: string[];
  /** Every criterion that the task names, including those due with a later task. */
  cites: string[];
  files: string[];
  /** Paths of the sibling documents that this task in particular should read. */
  documents: string[];
  items: TaskItem[];
  /** The key of the task's ticket in the tracker. */
  ticket?: string;
  /** Whether the plan shows the task as finished, or has nothing left to do in the task. */
  done: boolean;
  /** Whether only a person can do the task. */
  manual: boolean;
  /** Whether the planner found that the task needs the strong model. An author says so in the title. */
  strong?: boolean | undefined;
}

/** One of the plan file's own entries. A task may group several. */
export interface TaskItem {
  id: string;
  done: boolean;
  /** Whether the entry is optional, deferred or cancelled. Such an entry is neither implemented nor ticked. */
  excused: boolean;
  line: number;
}

export interface Question {
  id: string;
  text: string;
  /** The answer is undefined while the question is open, and empty once the answer is superseded. */
  answer: string | undefined;
  /** Whether the answer has been withdrawn. The question stays closed. */
  superseded: boolean;
  /** A structural question holds every task. A local question holds only the criteria and tasks that it names. */
  scope: "local" | "structural";
  criteria: string[];
  tasks: string[];
  line: number;
}

/** A line of History that reopens criteria. */
export interface HistoryChange {
  kind: "update" | "defect";
  text: string;
  criteria: string[];
  /** The fingerprint of the line's words, by which a record says that the change has been handled. */
  fingerprint: string;
  line: number;
}

export interface PlanProblem {
  line: number;
  severity: "error" | "warning";
  message: string;
}

/** What the planner added to a plan that declares no dependencies. */
export interface PlannerTable {
  /** `joins` names the tasks that become part of this task, because their tests cannot pass separately. */
  tasks: { id: string; dependsOn: string[]; joins: string[]; manual: boolean; strong?: boolean | undefined }[];
  manualCriteria: string[];
}

/** The first and the last line, counted from 1. */
export type LineRange = [first: number, last: number];

/** How the planner divided a free-form document. */
export interface PlanSplit {
  /** The text that the ranges refer to. Later versions are compared with it. */
  document: string;
  tasks: SplitTask[];
}

export interface SplitTask extends Pick<Task, "id" | "title" | "dependsOn" | "done" | "manual" | "strong"> {
  lines: LineRange[];
  /** The planner's reason for each time that it reopened the task. */
  reopened: string[];
}

/** The part of a plan that a format reads. `readPlan` works out the rest in the same way for all formats. */
export interface FormatReading extends Omit<Plan, DerivedField | "tasks"> {
  tasks: Omit<Task, "criteria">[];
}

type DerivedField = "format" | "path" | "binding" | "deliverables" | "questions" | "changes";

/** What a plan's record says about how to read the plan. */
export interface BegunPlan {
  /** The format that the plan was last read in. A record of format 1 names none. */
  reader?: string | undefined;
  split?: PlanSplit | undefined;
}

export interface PlanFormat {
  name: FormatName;
  /** Whether the text is in this format. The file's folder is a hint, but is never enough alone. */
  fits(path: string, text: string): boolean;
  /** Whether the reading can be trusted. If not, a plan that has not been begun is free-form. By default it can. */
  isSure?(path: string, text: string): boolean;
  /** Globs, from the repository's root, for the other files that belong to the plan. */
  siblings(path: string, text: string): string[];
  read(path: string, files: PlanFiles, split?: PlanSplit): FormatReading;
  /** Returns the files that may change when these tasks land. Only their checkboxes and statuses differ. */
  tick(path: string, files: PlanFiles, tasks: readonly Task[]): PlanFiles;
}

export const createError = (line: number, message: string): PlanProblem => ({ line, severity: "error", message });

export const createWarning = (line: number, message: string): PlanProblem => ({ line, severity: "warning", message });

/** Says where a task of a free-form document is, as in "lines 7-12, 30". */
export function formatRanges({ ranges = [] }: Pick<Task, "ranges">): string {
  const list = ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(", ");
  return list && `${/\D/.test(list) ? "lines" : "line"} ${list}`;
}
