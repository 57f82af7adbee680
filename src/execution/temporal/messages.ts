import * as z from "zod";
import type { Config } from "../../config/index.ts";
import { shareCase, type TestCase } from "../../core/evidence/index.ts";
import {
  conversationSchema,
  RECORD_FORMAT,
  setAsideCheckSchema,
  spendSchema,
  tierSchema,
} from "../../core/records/index.ts";
import { LandfallError, parseJson, tryOrUndefined } from "../../lib/index.ts";
import { commitTree, MODE, type Oid, type Repo, type TreeEntry } from "../../platform/git/index.ts";
import { type TestJob, type TurnJob, turnResultSchema } from "../executor.ts";
import { optionalTextSchema, testCasesSchema } from "../test-run-schema.ts";

// These are the messages that the controller and a worker exchange through the git remote.

const textsSchema = z.array(z.string());
const itemSchema = z.object({ id: z.string(), text: z.string() });

const turnJobSchema = z.object({
  key: z.string().regex(/^[\w-]+$/),
  role: spendSchema.shape.role,
  duty: z.string().optional(),
  task: z.object({ id: z.string(), title: z.string(), criteria: z.array(itemSchema) }).nullable(),
  findings: z.array(itemSchema),
  prompt: z.string(),
  schema: z.record(z.string(), z.unknown()),
  tier: tierSchema.optional(),
  canChoose: z.boolean().optional(),
  maxUsd: z.number().positive().optional(),
  conversation: conversationSchema.optional(),
  protectedPaths: textsSchema.optional(),
}) satisfies z.ZodType<Omit<TurnJob, "commit">>;

export type TurnDefinition = z.infer<typeof turnJobSchema>;

const testJobSchema = z.object({
  task: optionalTextSchema,
  tolerated: textsSchema.readonly(),
  setAside: z.array(setAsideCheckSchema).readonly(),
  repeat: z.union([z.boolean(), z.literal("unless tests fail")]),
  fresh: z.boolean(),
  chosen: z
    .object({ files: textsSchema.readonly(), withChecks: z.boolean().optional(), timeoutMs: z.number().optional() })
    .optional(),
}) satisfies z.ZodType<Omit<TestJob, "commit">>;

const commandsSchema = z.object({
  setup: optionalTextSchema,
  checks: z.record(z.string(), z.string()),
  test: z.string(),
  select: z.string().optional(),
  reports: textsSchema,
});

/** The commit to work on is the parent of the commit that carries this message. */
export const jobDefinitionSchema = z.object({
  /** The config, in the shape of landfall.yaml. */
  config: z.unknown(),
  folder: z.string(),
  commands: commandsSchema.optional(),
  /** The filters with which the controller's checkout decrypts files. */
  ciphers: textsSchema.default([]),
  job: z.union([z.object({ turn: turnJobSchema }), z.object({ test: testJobSchema })]),
});

export type JobDefinition = z.infer<typeof jobDefinitionSchema>;

const amountSchema = z.number().nonnegative();

/** An implementer's files travel beside this message, as a tree. */
export const turnReportSchema = turnResultSchema.omit({ work: true }).extend({
  spend: spendSchema.extend({
    seconds: amountSchema,
    usd: amountSchema.nullable(),
    inputTokens: amountSchema.nullable(),
    outputTokens: amountSchema.nullable(),
  }),
  leftOut: textsSchema.default([]),
  untracked: textsSchema.default([]),
});

export const buildResultSchema = <Outcome>(outcome: z.ZodType<Outcome>) =>
  z.object({
    worker: z.string(),
    /** The ends of the transcripts and of the commands' output, oldest first. */
    logs: z.array(z.object({ name: z.string().max(60), text: z.string() })).max(200),
    outcome,
  });

export type JobResult<Outcome> = z.infer<ReturnType<typeof buildResultSchema<Outcome>>>;

/** Selects the config that a job needs. Trackers, sources and the notify command stay with the controller. */
export function selectJobConfig(config: Config) {
  const { agent, model, strongModel, economyModel, roles, setup, teardown, checks, allow, sandbox, overage, secrets } =
    config;
  const formatSeconds = (milliseconds: number) => `${milliseconds / 1000}s`;
  const test = { ...config.test, timeout: formatSeconds(config.test.timeout) };
  const timeout = formatSeconds(config.timeout);
  return {
    agent,
    model,
    strongModel,
    economyModel,
    roles,
    setup,
    teardown,
    checks,
    allow,
    sandbox,
    overage,
    secrets,
    test,
    timeout,
  };
}

const MESSAGE = "message.json";
const FILES = "files";
const UNTRACKED = "untracked";
const CASES = "cases";
const CASES_IN_A_FILE = 250;
const MAX_MESSAGE_BYTES = 128 * 1024 * 1024;

/** The content of a commit that carries a message, and perhaps files. The parent's history is pushed along. */
export interface Payload<Message> {
  message: Message;
  parent: Oid;
  files?: Oid | undefined;
  /** A tree of the ignored files that an implementer wrote. */
  untracked?: Oid | undefined;
  /** Test cases travel in small files, so that the controller never holds a large suite's whole text. */
  cases?: TestCase[] | undefined;
}

export async function writePayload(repo: Repo, payload: Payload<object>): Promise<Oid> {
  const { message, parent, files, untracked, cases } = payload;
  const id = await repo.objects.write("blob", JSON.stringify({ format: RECORD_FORMAT, ...message }));
  const entries = new Map([[MESSAGE, { mode: MODE.file, id }]]);
  if (files) entries.set(FILES, { mode: MODE.folder, id: files });
  if (untracked) entries.set(UNTRACKED, { mode: MODE.folder, id: untracked });
  if (cases?.length) entries.set(CASES, { mode: MODE.folder, id: await writeCases(repo, cases) });
  return commitTree(repo, { tree: await repo.objects.writeTree(entries), parents: [parent] });
}

export async function readPayload<T>(repo: Repo, commit: Oid, schema: z.ZodType<T>): Promise<Payload<T>> {
  const { code, stdout: size } = await repo.tryGit(["cat-file", "-s", `${commit}:${MESSAGE}`]);
  if (code !== 0) throw explainUnreadable(`the remote has no ${MESSAGE} in commit ${commit}`);
  if (Number(size) > MAX_MESSAGE_BYTES) throw explainUnreadable(`it is larger than ${MAX_MESSAGE_BYTES} bytes`);

  const text = await repo.objects.readFile(commit, MESSAGE);
  const fields = tryOrUndefined(() => JSON.parse(text ?? ""));
  if (fields?.format !== RECORD_FORMAT) throw explainUnreadable(`it is not in format ${RECORD_FORMAT}`);
  const { success, data, error } = schema.safeParse(fields);
  if (!success) throw explainUnreadable(z.prettifyError(error));

  const [parent] = (await repo.objects.readCommit(commit)).parents;
  if (!parent) throw explainUnreadable("its commit has no parent");
  const findFolder = async (name: string) => {
    const entry = await repo.objects.findEntry(commit, name);
    return entry?.mode === MODE.folder ? entry.id : undefined;
  };
  const cases = await readCases(repo, commit);
  return { message: data, parent, files: await findFolder(FILES), untracked: await findFolder(UNTRACKED), cases };
}

/** Each file is named for its first case's number, padded so that git keeps them in order. */
async function writeCases(repo: Repo, cases: TestCase[]): Promise<Oid> {
  const entries = new Map<string, TreeEntry>();
  for (let start = 0; start < cases.length; start += CASES_IN_A_FILE) {
    const id = await repo.objects.write("blob", JSON.stringify(cases.slice(start, start + CASES_IN_A_FILE)));
    entries.set(`${String(start).padStart(9, "0")}.json`, { mode: MODE.file, id });
  }
  return repo.objects.writeTree(entries);
}

async function readCases(repo: Repo, commit: Oid): Promise<TestCase[]> {
  const cases: TestCase[] = [];
  let bytes = 0;
  for (const { id } of (await repo.objects.readFolder(commit, CASES)).values()) {
    bytes += await repo.objects.readSize(id);
    if (bytes > MAX_MESSAGE_BYTES) throw explainUnreadable(`its test cases take more than ${MAX_MESSAGE_BYTES} bytes`);
    const text = await repo.objects.readText(id);
    const { success, data, error } = testCasesSchema.safeParse(parseJson(text));
    if (!success) throw explainUnreadable(z.prettifyError(error));
    for (const test of data) cases.push(shareCase(test));
  }
  return cases;
}

function explainUnreadable(cause: string): LandfallError {
  const hint = "Give them all the same version of Landfall and the same remote, and run the same command again.";
  return new LandfallError("environment", `A message between the controller and a worker was refused: ${cause}.`, hint);
}
