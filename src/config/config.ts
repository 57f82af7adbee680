import { isAbsolute } from "node:path";
import * as z from "zod";
import { agentChoiceSchema } from "./agent.ts";
import { forgeConfigSchema } from "./forge.ts";
import { sandboxSchema } from "./sandbox.ts";
import { sourcesConfigSchema } from "./sources.ts";
import { trackerConfigSchema } from "./tracker.ts";
import { booleanSchema, commandSchema, countSchema, flagSchema, listSchema, readFlag } from "./values.ts";
import { workersConfigSchema } from "./workers.ts";

const MILLISECONDS_PER_UNIT: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 };
const DURATION = /^(\d+(?:\.\d+)?)\s?([smh])$/;
const MUST_BE_DURATION = "must be a time with its unit, such as 3s, 45m or 2h";

const durationSchema = z
  .string(MUST_BE_DURATION)
  .regex(DURATION, MUST_BE_DURATION)
  .transform((text) => Number.parseFloat(text) * (MILLISECONDS_PER_UNIT[text.slice(-1)] ?? 0))
  .refine((milliseconds) => milliseconds > 0, "must be longer than zero");

const MUST_BE_BRANCH = "must be the name of a branch, in quotes if YAML would read it as a number";

const globSchema = z
  .string()
  .min(1)
  .refine(
    (glob) => !isAbsolute(glob) && !glob.split("/").includes(".."),
    "must be inside the worktree, and below the folder of this file",
  )
  .transform((glob) => glob.replace(/^\.\//, ""));
const readList = (value: unknown) => (typeof value === "string" ? [value] : value);
const reportsSchema = z.preprocess(readList, z.array(globSchema));

const agentFields = {
  agent: agentChoiceSchema.optional(),
  model: z.string().optional(),
  strongModel: z.string().optional(),
  economyModel: z.string().optional(),
};
const namesSchema = z.preprocess(readList, z.array(z.string().min(1), "must list names")).optional();
const roleSchema = z.strictObject({ ...agentFields, mcp: namesSchema, skills: namesSchema }).optional();

export const configSchema = z.strictObject({
  ...agentFields,
  roles: z
    .strictObject({
      planner: roleSchema,
      implementer: roleSchema,
      reviewer: roleSchema,
      judge: roleSchema,
      author: roleSchema,
    })
    .prefault({}),
  base: z.string(MUST_BE_BRANCH).trim().min(1, MUST_BE_BRANCH).optional(),
  economy: flagSchema,
  jobs: countSchema(1).default(4),
  lookahead: countSchema(0).default(2),
  timeout: durationSchema.prefault("45m"),
  setup: commandSchema.optional(),
  teardown: commandSchema.optional(),
  checks: z.record(z.string(), commandSchema, "must map names to commands, as in { lint: npm run lint }").optional(),
  test: z
    .strictObject({
      command: commandSchema.optional(),
      select: commandSchema.optional(),
      report: reportsSchema.optional(),
      mutants: z.preprocess((value) => (readFlag(value) === false ? 0 : value), countSchema(0)).default(5),
      slots: countSchema(1).default(3),
      timeout: durationSchema.prefault("30m"),
    })
    .prefault({}),
  review: z.strictObject({ rounds: countSchema(0).default(5), park: booleanSchema.default(true) }).prefault({}),
  allow: listSchema,
  sandbox: sandboxSchema.prefault({}),
  overage: flagSchema,
  pushIgnored: flagSchema,
  secrets: z.strictObject({ allow: listSchema }).prefault({}),
  commitSubject: z.string().includes("{subject}", "must contain {subject}").optional(),
  notify: commandSchema.optional(),
  forge: forgeConfigSchema.optional(),
  watch: z.strictObject({ bots: listSchema }).prefault({}),
  tracker: trackerConfigSchema.optional(),
  sources: sourcesConfigSchema.prefault({}),
  workers: workersConfigSchema.optional(),
});

export type Config = z.infer<typeof configSchema> & {
  /** The project's folder, which holds the config if there is one. It is "." for the repository's root. */
  folder: string;
};
