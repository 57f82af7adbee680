import * as z from "zod";
import { lenientArraySchema } from "../../../lib/index.ts";
import type { ProjectFolder } from "../project-folder.ts";
import { type CiJob, type CiReading, isNamedForShipping, readCiFile, toAssignments, variablesSchema } from "./step.ts";

type Table = Record<string, unknown>;

const MAX_NESTING = 8;
const MAX_FILES = 50;
const tableSchema = z.record(z.string(), z.unknown());
const toList = (value: unknown) => [value ?? []].flat(MAX_NESTING);
const textsSchema = z.preprocess(toList, lenientArraySchema(z.string()));
const referenceSchema = z.object({ reference: z.tuple([z.string()], z.string()) });
const includesSchema = z.preprocess(
  toList,
  lenientArraySchema(z.union([z.string(), z.object({ local: z.string() }).transform(({ local }) => local)])),
);
const ruleSchema = z.object({
  if: z.string().default(""),
  when: z.string().default(""),
  allow_failure: z.unknown().optional(),
});
const jobSchema = z.object({
  stage: z.string().catch(""),
  before_script: textsSchema,
  script: textsSchema,
  variables: variablesSchema,
  rules: z.preprocess(toList, lenientArraySchema(ruleSchema)),
  only: z.preprocess((value) => tableSchema.safeParse(value).data?.refs ?? value, textsSchema),
  when: z.string().catch(""),
  allow_failure: z.unknown().optional(),
  services: z.preprocess(toList, z.array(z.unknown())),
  environment: z.unknown().optional(),
  release: z.unknown().optional(),
  secrets: z.unknown().optional(),
  id_tokens: z.unknown().optional(),
});
type Job = z.infer<typeof jobSchema>;

const SETTINGS = ["default", "include", "stages", "variables", "workflow"];
const NOT_BY_ITSELF = /^(?:manual|never|on_failure|delayed)$/;
const NEGATION = /\$\w+\s*(?:![=~]\s*\S+|==\s*null)/g;
const OTHER_OCCASION = /CI_COMMIT_TAG|^(?:tags|schedules|web|triggers|api)$|["'](?:schedule|web|trigger|api)["']/;
const ANY_CHANGE = /merge_request|^branches$|^\s*(?:\$CI_COMMIT_BRANCH)?\s*(?:&&|$)|["']push["']\s*$/i;

/** Reads .gitlab-ci.yml and the files of the repository that it includes. */
export function readGitLabJobs(folder: ProjectFolder): CiReading {
  const notes: string[] = [];
  const paths = new Set(folder.find(".gitlab-ci.yml"));
  let pipeline: Table = {};
  for (const path of paths) {
    const file = readCiFile(folder, path, tableSchema, notes) ?? {};
    pipeline = { ...file, ...pipeline };
    const patterns = includesSchema.parse(file.include).map((pattern) => pattern.replace(/^\.?\//, ""));
    const included = folder.find(...patterns.filter((pattern) => !/\.\.|:|^\//.test(pattern)));
    if (paths.size < MAX_FILES) for (const each of included) paths.add(each);
  }
  const { services, before_script } = pipeline;
  const defaults = { services, before_script, ...tableSchema.safeParse(pipeline.default).data };
  const jobs = Object.keys(pipeline)
    .filter((name) => !name.startsWith(".") && !SETTINGS.includes(name))
    .flatMap((name) => toCiJob(name, jobSchema.parse({ ...defaults, ...resolveJob(pipeline, name, []) })) ?? []);
  return { jobs, notes };
}

/** Applies `extends` and `!reference`. */
function resolveJob(pipeline: Table, name: string, callers: string[]): Table {
  const own = tableSchema.safeParse(pipeline[name]).data;
  if (!own || callers.includes(name) || callers.length > MAX_NESTING) return {};
  const resolveOther = (other: string) => resolveJob(pipeline, other, [...callers, name]);
  const resolveValue = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(resolveValue);
    const [other, key = ""] = referenceSchema.safeParse(value).data?.reference ?? [];
    return other ? resolveOther(other)[key] : value;
  };
  const parents = textsSchema.parse(own.extends).map(resolveOther);
  // A template from elsewhere may hold the rules that keep this job to releases.
  const isOpaque = textsSchema.parse(own.extends).some((parent) => !(parent in pipeline));
  const values = Object.entries(own).map(([key, value]) => [key, resolveValue(value)]);
  return Object.assign(isOpaque ? { only: "unknown" } : {}, ...parents, Object.fromEntries(values));
}

function toCiJob(name: string, job: Job): CiJob | undefined {
  const ships = job.environment || job.release || isNamedForShipping(name) || isNamedForShipping(job.stage);
  const occasions = listOccasions(job).filter((occasion) => !OTHER_OCCASION.test(occasion));
  if (ships || job.allow_failure === true || NOT_BY_ITSELF.test(job.when)) return undefined;
  if (job.script.length === 0 || occasions.length === 0) return undefined;
  // The lines share one shell, so a `cd` lasts.
  const script = [...job.before_script, ...job.script].join("\n").replace(/\$\{?CI_PROJECT_DIR\}?\//g, "./");
  return {
    steps: [{ script, folder: ".", env: toAssignments(job.variables) }],
    isAfterMerge: !occasions.some((occasion) => ANY_CHANGE.test(occasion)),
    needsServices: job.services.length > 0 || Boolean(job.secrets ?? job.id_tokens),
  };
}

/** Lists the conditions under which a job starts by itself. An empty one always holds. */
function listOccasions({ rules, only }: Job): string[] {
  if (rules.length === 0) return only.length > 0 ? only : [""];
  return rules
    .filter((rule) => !NOT_BY_ITSELF.test(rule.when) && rule.allow_failure !== true)
    .flatMap((rule) => rule.if.replace(NEGATION, "").split("||"));
}
