import * as z from "zod";
import { readNumber, siteAddressSchema } from "./values.ts";

const MUST_BE_REPOSITORY = "must be owner/name";

/** If the edition is left out, the site's host decides. */
export const atlassianEditionSchema = z.enum(["cloud", "data-center"], "must be cloud or data-center").optional();

/** YAML reads an id as a number. */
const nameOrIdSchema = z.union([z.string().trim().min(1), z.int().transform(String)], "must be a name or an id");
const storiesSchema = z.record(z.string(), nameOrIdSchema, "must map the paths of plans to their stories").default({});

const patienceSchema = z
  .preprocess(readNumber, z.number("must be a number of seconds").positive().max(3600))
  .default(20);

const jiraSchema = z.strictObject({
  kind: z.literal("jira"),
  site: siteAddressSchema,
  api: siteAddressSchema.optional(),
  edition: atlassianEditionSchema,
  issueType: nameOrIdSchema.optional(),
  fields: z.record(z.string(), z.json()).default({}),
  transitionFields: z.record(z.string(), z.json()).default({}),
  statuses: z.strictObject({ started: nameOrIdSchema.optional(), landed: nameOrIdSchema.optional() }).prefault({}),
  stories: storiesSchema,
  patienceSeconds: patienceSchema,
});

const githubSchema = z.strictObject({
  kind: z.literal("github"),
  repo: z.string(MUST_BE_REPOSITORY).regex(/^[\w-]+\/(?!\.\.?$)[\w.-]+$/, MUST_BE_REPOSITORY),
  site: siteAddressSchema.default("https://github.com"),
  api: siteAddressSchema.optional(),
  startedLabel: z.string().trim().min(1).default("in progress"),
  stories: storiesSchema,
  patienceSeconds: patienceSchema,
});

export const trackerConfigSchema = z.discriminatedUnion("kind", [jiraSchema, githubSchema], "must be jira or github");

export type JiraConfig = z.infer<typeof jiraSchema>;
export type GitHubConfig = z.infer<typeof githubSchema>;
