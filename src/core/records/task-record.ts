import * as z from "zod";
import { baseRecordSchema } from "./base-record.ts";
import { formatSchema, oidSchema } from "./file.ts";
import { upgradeTaskRecord } from "./format-1.ts";

const criterionSchema = z.object({
  id: z.string(),
  fingerprint: z.string(),
  /** The words are kept so that a rework can be told what changed. */
  words: z.string(),
  /** The fingerprints of the History lines that name the criterion. */
  changes: z.array(z.string()).default([]),
});

/** What the plan asked of a task when its record was written. */
const requirementsSchema = z.object({
  /** The fingerprint of the task's own text. */
  text: z.string(),
  /** The fingerprint of the text that binds every task. For a record of format 1 it is read from history. */
  binding: z.string().optional(),
  criteria: z.array(criterionSchema).default([]),
  /** The ids of the open and the answered questions that concern the task. */
  open: z.array(z.string()).default([]),
  answered: z.array(z.string()).default([]),
  /** The fingerprint of each answer in the task's brief, by question. A record of format 1 has none. */
  answers: z.record(z.string(), z.string()).optional(),
});

/** What some tests did without the task's code. */
const redResultSchema = z.object({
  red: z.enum(["red shown", "red not shown", "passed before", "proven earlier", "preserved"]),
  /** Why the result is in doubt, if it is. */
  why: z
    .enum(["threw", "passed", "lucky", "not run", "not hollowed", "in the code", "existing", "not preserved"])
    .optional(),
});

const proofSchema = z.object({
  id: z.string(),
  tests: z.array(z.string()),
  ...redResultSchema.shape,
  /** How many of the task's mutants this criterion's own tests caught. */
  mutants: z.object({ caught: z.number().int(), tried: z.number().int() }).optional(),
});

/** What an earlier generation landed. Each proof has the words that it proved then. */
const earlierWorkSchema = z.object({
  generation: z.number().int(),
  base: oidSchema,
  head: oidSchema,
  proofs: z.array(proofSchema.extend({ words: z.string() })),
});

const mutantSchema = z.object({
  path: z.string(),
  line: z.number().int(),
  before: z.string(),
  after: z.string(),
  isCaught: z.boolean(),
});

/** `subject` names a test, a test file, a check or a config file. */
const declaredChangeSchema = z.object({ subject: z.string(), why: z.string() });

export const conversationSchema = z.object({
  id: z.string(),
  usd: z.number(),
  tokens: z.object({ input: z.number(), output: z.number() }).optional(),
});

/** Files that an implementer wrote and that are in no commit of its work. */
export const untrackedSchema = z.object({
  paths: z.array(z.string()),
  /** This tree holds the ignored ones, so that the next turn finds them in place. */
  tree: oidSchema.optional(),
});

/** The conventional type of a change's commit. Release tools list a `fix` as a repaired bug, and the rest not. */
export const changeTypeSchema = z.enum(["fix", "refactor", "test", "docs", "chore"]);

/** A piece of feedback on finished work that a task has taken up. */
const feedbackEntrySchema = z.object({
  /** The same feedback has the same key in every clone. */
  key: z.string(),
  /** The number of the pull request that it came from, and a sentence that says what it was. */
  pull: z.number().int().optional(),
  about: z.string().optional(),
  /** For a conflict, the base's commit that it was with. */
  commit: oidSchema.optional(),
  /** The id of the finding that holds its text. */
  finding: z.string().optional(),
  /** Why the implementer changed nothing for it. */
  mark: z.enum(["question", "disagreement", "spec", "remark"]).optional(),
  /** What the implementer says to its author. */
  answer: z.string().optional(),
  /** The criteria that it would change, and the id of the question that asks the plan's owner about that. */
  criteria: z.array(z.string()).optional(),
  question: z.string().optional(),
});

const fieldsSchema = z.object({
  format: formatSchema,
  plan: z.string(),
  task: z.string(),
  title: z.string(),
  /**
   * A "ticked" task was done before Landfall came. A "wave" fixes what the whole-branch review found, and a "change"
   * answers feedback.
   */
  kind: z.enum(["task", "ticked", "wave", "sync", "change"]),
  /** This grows each time the task is reopened. A branch counts only while it is ahead of the parent's record. */
  generation: z.number().int(),
  /** At "gates" the implementer has handed in its work, and the next step follows from `results` and `findings`. */
  stage: z.enum(["implement", "gates", "complete", "skipped"]),
  /** A hash of the content that each gate last checked, by the gate's name. */
  results: z.record(z.string(), z.string()).default({}),
  /** The newest commit of the parent that the work includes, or one that adds the work in `standsOn` to it. */
  base: oidSchema,
  /** The dependencies that had not landed when the work was put on top of them. */
  standsOn: z.array(z.object({ task: z.string(), head: oidSchema })).default([]),
  /** The commit of the work. Its tree does not hold this record, so no agent sees the record. */
  head: oidSchema,
  /** While `head` is a draft, these are the parents of the commit that will replace it. */
  draftOn: z.array(oidSchema).optional(),
  /** The commit that a sync takes in. */
  synced: oidSchema.optional(),
  /** The sync takes in what people have committed to the deliverable, which has to pass every gate. */
  isAdded: z.boolean().optional(),
  /** The commits that were squashed into `head` when the task landed. */
  squashed: z.array(oidSchema).default([]),
  untracked: untrackedSchema.optional(),
  /** The untracked files that a finding has named. */
  untrackedNamed: z.array(z.string()).default([]),
  /** The commit that a reviewer last saw. */
  reviewed: oidSchema.optional(),
  /** The base that the work had then. */
  reviewedOn: oidSchema.optional(),
  /** The tests gate last ran only the task's own tests, and left the rest to the merge queue. */
  ownTestsOnly: z.boolean().optional(),
  /** Hashes of the passing tests that the work adds, and of those that its gates saw go. A batch has to keep the rest. */
  testIds: z.object({ added: z.array(z.string()), lost: z.array(z.string()) }).optional(),
  /** The whole suite has seen what the task's own tests did not, so its gates use that from now on. */
  needsSuite: z.boolean().optional(),
  /** A person has accepted some of the work in place of a reviewer. */
  reviewWaived: z.boolean().optional(),
  /** The findings that the present fix round set out to address. */
  fixing: z.object({ findings: z.array(z.string()) }).optional(),
  requirements: requirementsSchema,
  /** The verdict that a landed task has to be redone for the binding text with this fingerprint. */
  redo: z.object({ binding: z.string(), why: z.string() }).optional(),
  /** The fingerprints of the earlier binding texts that some of the work in progress was written for. */
  earlierBindings: z.array(z.string()).default([]),
  /** The same for the task's own text. */
  earlierTexts: z.array(z.string()).default([]),
  /** The parent had this work before the task began. It covers these criteria, and shows in these files. */
  existing: z
    .object({ criteria: z.array(z.string()), files: z.array(z.string()), commits: z.array(z.string()) })
    .optional(),
  /** These tell the implementer and the reviewer what changed in the plan, and what a person said. */
  notes: z.array(z.string()).default([]),
  /** The rulings hold advice that no implementer has replied to yet. */
  hasNewAdvice: z.literal(true).optional(),
  /** The last implementer to reply left the code as it was reviewed. A turn that is cut short gives no reply. */
  wasIdle: z.literal(true).optional(),
  /** The ids of the questions that the task's implementer asked. */
  questions: z.array(z.string()).default([]),
  /** The summary of each earlier generation, oldest first. */
  earlierSummaries: z.array(z.string()).default([]),
  /** No decision depends on this. It is left out until the task is reopened. */
  earlierWork: z.array(earlierWorkSchema).optional(),
  summary: z.string().default(""),
  interfaces: z.string().default(""),
  proofs: z.array(proofSchema).default([]),
  /** What the tests that a task with no criteria adds did without its code. */
  addedTests: redResultSchema.optional(),
  /** A hash of the code and tests that red first last ran on, so that it does not run on the same again. */
  redInputs: z.string().optional(),
  /** The mutants that the task's tests ran on, with the same kind of hash. */
  mutants: z.object({ inputs: z.string(), tried: z.array(mutantSchema) }).optional(),
  /** Tests that this work added which name a criterion without the spec's id. */
  bareTests: z.array(z.string()).default([]),
  /** The existing tests and rules that the implementer has changed on purpose. */
  declaredChanges: z.array(declaredChangeSchema).default([]),
  feedback: z.array(feedbackEntrySchema).default([]),
  changeType: changeTypeSchema.optional(),
  flaky: z.array(z.string()).default([]),
  conversation: conversationSchema.optional(),
  ...baseRecordSchema.shape,
});

export const taskRecordSchema = z.preprocess(upgradeTaskRecord, fieldsSchema);

export type TaskRecord = z.infer<typeof taskRecordSchema>;
export type DeclaredChange = z.infer<typeof declaredChangeSchema>;
export type EarlierWork = z.infer<typeof earlierWorkSchema>;
export type FeedbackEntry = z.infer<typeof feedbackEntrySchema>;
export type Requirements = z.infer<typeof requirementsSchema>;
export type RedResult = z.infer<typeof redResultSchema>;
export type RecordedMutant = z.infer<typeof mutantSchema>;
export type RecordedProof = z.infer<typeof proofSchema>;

const PROSE_FIELDS = [
  "held",
  "failures",
  "findings",
  "rulings",
  "ledger",
  "log",
  "earlierSummaries",
  "summary",
  "interfaces",
  "notes",
  "declaredChanges",
  "feedback",
] as const;

type Prose = Partial<Pick<TaskRecord, (typeof PROSE_FIELDS)[number]>>;

/** Picks the fields of a task's or a plan's record that hold someone's words, and so may quote a secret. */
export function pickProse(record: Prose): Prose {
  return Object.fromEntries(PROSE_FIELDS.filter((field) => field in record).map((field) => [field, record[field]]));
}
