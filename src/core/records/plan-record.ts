import * as z from "zod";
import { baseRecordSchema } from "./base-record.ts";
import { formatSchema, oidSchema } from "./file.ts";
import { upgradePlanRecord } from "./format-1.ts";

/** The user's own copy of one of the plan's files, as the parent last took it in. */
const copySchema = z.object({
  path: z.string(),
  blob: oidSchema,
  /** Hashes of the earlier copies. */
  older: z.array(z.string()).default([]),
  /** Git ignored the file when it was first taken in. The checkout's rules may be gone by the time it is delivered. */
  ignored: z.literal(true).optional(),
});

/** The user's branch that the copies were last taken from, and its commit then. */
const sourceSchema = z.object({ branch: z.string().optional(), commit: oidSchema.optional() });

const cloneCopiesSchema = z.object({ clone: z.string(), copies: z.array(copySchema), source: sourceSchema.optional() });

/** A check that hangs is not run. Any other still is, since the tests may need what it builds. */
export const setAsideCheckSchema = z.object({ name: z.string(), why: z.string(), hangs: z.boolean() });

const baselineSchema = z.object({
  /** A hash of the commands that were run. */
  commands: z.string(),
  /** Why the base is red, if no list of failing tests explains it. The first landing has to fix that. */
  broken: z.string().optional(),
  /** Tests that fail on the base and are tolerated. Each landing drops those that no longer fail. */
  knownFailures: z.array(z.string()).default([]),
  /** Detected checks that fail on the base, and do not count. Each landing drops those that now pass. */
  setAside: z.array(setAsideCheckSchema).default([]),
  /** Whether the tests can be run by file. */
  canChoose: z.literal(true).optional(),
});

const tableSchema = z.object({
  tasks: z.array(
    z.object({
      id: z.string(),
      dependsOn: z.array(z.string()),
      joins: z.array(z.string()),
      manual: z.boolean(),
      strong: z.boolean().optional(),
    }),
  ),
  manualCriteria: z.array(z.string()),
});

const splitSchema = z.object({
  document: z.string(),
  /** In a receipt, a hash of each line stands for a document that the deliverable does not hold. */
  lineHashes: z.string().optional(),
  tasks: z.array(
    z.object({
      id: z.string(),
      title: z.string(),
      lines: z.array(z.tuple([z.int(), z.int()])),
      dependsOn: z.array(z.string()),
      done: z.boolean(),
      manual: z.boolean(),
      strong: z.boolean().optional(),
      reopened: z.array(z.string()),
    }),
  ),
});

/** What an answer's criteria said when the answer was given, or when `spec` last worked it into them. */
const answerSchema = z.object({
  question: z.string(),
  fingerprint: z.string(),
  /** The fingerprint of each criterion, by its id. */
  criteria: z.record(z.string(), z.string()),
  /** The criteria say all that the answer says. */
  merged: z.boolean().default(false),
});

const adviceSchema = z.object({ id: z.string(), task: z.string(), text: z.string(), at: z.string() });

const finishSchema = z.object({
  /** A hash of the landed tasks' fingerprints. When it changes, the branch needs another review. */
  key: z.string(),
  /** The commit that the whole-branch reviewer last saw. */
  reviewed: oidSchema.optional(),
  /** The hash of the reviewed commit's code. Any other code has not been reviewed. */
  code: z.string().optional(),
  reviewDue: z.boolean(),
  /** The id of the task that fixes what the review or the fresh worktree found. */
  wave: z.string().optional(),
});

export const otherPlanSchema = z.object({ name: z.string(), parent: z.string() });

const fieldsSchema = z.object({
  format: formatSchema,
  plan: z.string(),
  /** The spec's id, which stands before a criterion's id in a test's name. */
  id: z.string().optional(),
  /** The format that the plan was last read in. */
  reader: z.string().optional(),
  parent: z.string(),
  /** The branch that the plan was started on. A record of format 1 names none. */
  base: z.string().optional(),
  /** The project's folder in a monorepo. It is left out for the repository's root. */
  folder: z.string().optional(),
  /** The commit that the parent was cut from. A repository without commits has none. */
  start: oidSchema.optional(),
  copies: z.array(copySchema).default([]),
  source: sourceSchema.optional(),
  /** The id of the clone that `copies` and `source` are about. */
  clone: z.string().optional(),
  otherClones: z.array(cloneCopiesSchema).default([]),
  budget: z.number().optional(),
  /** The other plans whose spending counts against the budget. */
  budgetWith: z.array(otherPlanSchema).optional(),
  /** The earlier plans whose deliverables the parent was cut from or has taken in. */
  buildsOn: z.array(otherPlanSchema).optional(),
  baseline: baselineSchema.optional(),
  table: tableSchema.optional(),
  split: splitSchema.optional(),
  /** Tasks that a run by hand left in a fix round. */
  unfinished: z.array(z.object({ task: z.string(), ...baseRecordSchema.shape })).default([]),
  /** Removed criteria whose tests may be deleted. */
  dropped: z.array(z.string()).default([]),
  answers: z.array(answerSchema).default([]),
  /** What people have told tasks. It is kept here because no step of a task writes this record. */
  advice: z.array(adviceSchema).default([]),
  /** The reason for each failed try at the impact step. */
  impactFailures: z.array(z.string()).default([]),
  finish: finishSchema.optional(),
  /** This is set for HTTP work. In format 1 it is the key of the finish whose example requests were all written. */
  requests: z.string().optional(),
  /** The generation of each task for which example HTTP requests were last written, by task id. */
  requestsFor: z.record(z.string(), z.number()).optional(),
  /** The last run of setup and the tests in a fresh worktree. */
  fresh: z.object({ code: z.string(), failure: z.string().optional() }).optional(),
  ...baseRecordSchema.shape,
});

export const planRecordSchema = z.preprocess(upgradePlanRecord, fieldsSchema);

export type PlanRecord = z.infer<typeof planRecordSchema>;
export type Advice = z.infer<typeof adviceSchema>;
export type OtherPlan = z.infer<typeof otherPlanSchema>;
export type RecordedCopy = z.infer<typeof copySchema>;
export type Baseline = z.infer<typeof baselineSchema>;
export type SetAsideCheck = z.infer<typeof setAsideCheckSchema>;
export type Finish = z.infer<typeof finishSchema>;
export type RecordedAnswer = z.infer<typeof answerSchema>;
export type CloneCopies = z.infer<typeof cloneCopiesSchema>;

/** The copies of every clone that the record names. */
export function listCloneCopies({ clone, copies, source, otherClones }: PlanRecord): CloneCopies[] {
  return clone === undefined ? otherClones : [{ clone, copies, source }, ...otherClones];
}

export const listAllCopies = ({ copies, otherClones }: PlanRecord): RecordedCopy[] => [
  ...copies,
  ...otherClones.flatMap((other) => other.copies),
];
