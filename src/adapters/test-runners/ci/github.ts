import { posix } from "node:path";
import * as z from "zod";
import { lenientArraySchema, lenientTextSchema, unique } from "../../../lib/index.ts";
import { enterFolder } from "../calls/shell.ts";
import type { ProjectFolder } from "../project-folder.ts";
import {
  type CiJob,
  type CiReading,
  type CiStep,
  isNamedForShipping,
  readCiFile,
  toAssignments,
  variablesSchema,
} from "./step.ts";

const conditionSchema = z
  .unknown()
  .optional()
  .transform((value) => String(value ?? ""));
const placeSchema = z.object({ "working-directory": lenientTextSchema, shell: lenientTextSchema });
const scopeFields = { env: variablesSchema, defaults: z.object({ run: placeSchema }).optional().catch(undefined) };
const optionalFields = { if: conditionSchema, "continue-on-error": z.unknown().optional(), uses: lenientTextSchema };
const stepsSchema = lenientArraySchema(
  placeSchema.extend({ ...optionalFields, run: lenientTextSchema, env: variablesSchema, with: variablesSchema }),
).catch([]);
const jobSchema = z.object({
  ...scopeFields,
  ...optionalFields,
  "runs-on": z.unknown().optional(),
  needs: z.union([z.string().transform((id) => [id]), z.array(z.string())]).catch([]),
  services: z.unknown().optional(),
  environment: z.unknown().optional(),
  strategy: z.object({ matrix: z.record(z.string(), z.unknown()) }).catch({ matrix: {} }),
  steps: stepsSchema,
});
const eventsSchema = z.union([
  z
    .union([z.string().transform((name) => [name]), z.array(z.string())])
    .transform((names) => Object.fromEntries(names.map((name) => [name, {}]))),
  z.record(z.string(), z.record(z.string(), z.unknown()).catch({})),
]);
const workflowSchema = z.object({
  ...scopeFields,
  on: eventsSchema,
  jobs: z.record(z.string(), jobSchema),
});
const actionSchema = z.object({ runs: z.object({ steps: stepsSchema }).prefault({ steps: [] }) });

type Workflow = z.infer<typeof workflowSchema>;
type Job = z.infer<typeof jobSchema>;
type Step = Job["steps"][number];

const MAX_NESTING = 3;
const MAX_COMBINATIONS = 32;
const EXPRESSION = /\$\{\{\s*(.*?)\s*\}\}/g;
const NEGATION = /!=\s*'[^']*'|!\s*\w*\([^()]*\)/g;
const OTHER_OCCASION =
  /refs\/tags|'(?:tag|schedule|release|workflow_dispatch)'|\binputs\.|\blabels?\b|(?:failure|cancelled)\(\)|windows|macos|release_created|^(?:\$\{\{)?\s*false\b/i;
const CHOSEN_BRANCH = /refs\/heads\/|ref_name|default_branch|'push'/;
/** A token for a build cache or a coverage service changes no result. */
const NEEDED_SECRET = /\bsecrets\b(?!\.(?:TURBO_|NX_|CODECOV_))/;
/** Actions that run one program, which Landfall can run too. */
const ACTIONS: Record<string, (inputs: Step["with"]) => string> = {
  "golangci/golangci-lint-action": ({ args = "" }) => `golangci-lint run ${args}`,
  "astral-sh/ruff-action": ({ args = "check", src = "." }) => `ruff ${args} ${src}`,
  "actions-rs/cargo": ({ command = "", args = "" }) => `cargo ${command} ${args}`,
};

/** Reads the workflows of GitHub Actions, and those of Gitea and Forgejo, which have the same form. */
export function readGitHubJobs(folder: ProjectFolder): CiReading {
  const notes: string[] = [];

  function readWorkflow(path: string, caller?: { isAfterMerge: boolean; depth: number }): CiJob[] {
    const workflow = readCiFile(folder, path, workflowSchema, notes);
    const start = caller ?? (workflow && readTrigger(workflow));
    if (!workflow || !start || start.depth > MAX_NESTING) return [];
    if (isNamedForShipping(posix.basename(path))) return [];
    return Object.entries(workflow.jobs).flatMap(([id, job]) => {
      if (!isJudgingJob(id, job) || job.needs.some((need) => isForOtherOccasion(workflow.jobs[need]?.if ?? "")))
        return [];
      const isAfterMerge = start.isAfterMerge || isForChosenBranch(job.if);
      if (job.uses?.startsWith("./")) return readWorkflow(job.uses.slice(2), { isAfterMerge, depth: start.depth + 1 });
      const needsServices = Boolean(job.services) || NEEDED_SECRET.test(JSON.stringify([workflow.env, job.env]));
      const steps = listSteps(job.steps, 0).flatMap((step) => toCiSteps(step, job, workflow));
      return [{ steps, isAfterMerge, needsServices }];
    });
  }

  /** The steps of the repository's own composite actions stand in for the steps that use them. */
  function listSteps(steps: Step[], depth: number): Step[] {
    return steps.filter(isJudgingStep).flatMap((step) => {
      if (!step.uses?.startsWith("./") || depth === MAX_NESTING) return [step];
      const paths = ["yml", "yaml"].map((ending) => posix.join(step.uses ?? "", `action.${ending}`));
      const inner = paths.flatMap((path) => readCiFile(folder, path, actionSchema, notes)?.runs.steps ?? []);
      return listSteps(inner, depth + 1);
    });
  }

  const jobs = folder.find(".{github,gitea,forgejo}/workflows/*.{yml,yaml}").flatMap((path) => readWorkflow(path));
  return { jobs, notes: unique(notes) };
}

function readTrigger({ on }: Workflow) {
  const push: Record<string, unknown> | undefined = on.push;
  const pullRequest: Record<string, unknown> | undefined = on.pull_request ?? on.merge_group;
  const isOpened = !pullRequest?.types || /opened|synchronize|checks_requested/.test(String(pullRequest.types));
  if (pullRequest && isOpened) return { isAfterMerge: false, depth: 0 };
  const isForTags = (push?.tags || push?.["tags-ignore"]) && !push.branches && !push["branches-ignore"];
  if (!push || isForTags) return undefined;
  return { isAfterMerge: [push.branches ?? "*"].flat().every((branch) => !/^\*+$/.test(String(branch))), depth: 0 };
}

/** A condition is not evaluated. It counts against a step if it asks for something and no alternative is ordinary. */
function asksFor(pattern: RegExp, condition: string): boolean {
  const wanted = condition.replace(NEGATION, "");
  const alternatives = wanted.includes("&&") && !wanted.includes("'pull_request'") ? [wanted] : wanted.split("||");
  return alternatives.every((alternative) => pattern.test(alternative));
}

const isForOtherOccasion = (condition: string) => asksFor(OTHER_OCCASION, condition);
const isForChosenBranch = (condition: string) =>
  asksFor(CHOSEN_BRANCH, condition) || /!=\s*'pull_request'/.test(condition);

function isJudgingJob(id: string, job: Job): boolean {
  const isOptional = job["continue-on-error"] === true;
  const isOnWindows = /^windows/i.test(String(job["runs-on"]));
  return !(isOptional || isOnWindows || job.environment || isNamedForShipping(id) || isForOtherOccasion(job.if));
}

function isJudgingStep(step: Step): boolean {
  const needsSecret = NEEDED_SECRET.test(JSON.stringify([step.env, step.with, step.run?.match(EXPRESSION)]));
  const isOptional = step["continue-on-error"] === true;
  return !(isOptional || needsSecret || isForOtherOccasion(step.if) || isForChosenBranch(step.if));
}

function toCiSteps(step: Step, job: Job, workflow: Workflow): CiStep[] {
  const action = Object.entries(ACTIONS).find(([name]) => step.uses?.startsWith(`${name}@`))?.[1];
  const place = action ? step.with : { ...workflow.defaults?.run, ...job.defaults?.run, ...step };
  const script = action?.(step.with) ?? step.run;
  if (!script || !/^(?:bash|sh)\b/.test(place.shell ?? "sh")) return [];
  const directory = place["working-directory"] ?? ".";
  const variables = { ...workflow.env, ...job.env, ...step.env };
  return listCombinations(job, `${script} ${directory}`).flatMap((values) => {
    const known = new Map([...values, ["github.workspace", "."]]);
    for (const [name, value] of Object.entries(variables))
      known.set(`env.${name}`, value.replace(EXPRESSION, "$$unknown"));
    const fillIn = (text: string) => text.replace(EXPRESSION, (_, name: string) => known.get(name) ?? "$unknown");
    const folder = enterFolder(".", fillIn(directory));
    return folder ? [{ script: fillIn(script), folder, env: toAssignments({ ...job.env, ...step.env }) }] : [];
  });
}

/** Lists the values that the job's matrix gives to the expressions in a text. */
function listCombinations({ strategy }: Job, text: string): [string, string][][] {
  const { include, ...axes } = strategy.matrix;
  const used = unique([...text.matchAll(/\bmatrix\.([\w-]+)/g)].map(([, name = ""]) => name));
  let rows: Record<string, unknown>[] = [{}];
  for (const name of used) {
    const values = [axes[name] ?? []].flat();
    rows = rows.flatMap((row) => values.map((value) => ({ ...row, [name]: value }))).slice(0, MAX_COMBINATIONS);
  }
  const added = used.length > 0 && Array.isArray(include) ? include.slice(0, MAX_COMBINATIONS) : [];
  const combinations = [...rows, ...added].map((row) => flattenValues("matrix", row));
  return combinations.length > 0 ? combinations : [[]];
}

function flattenValues(name: string, value: unknown): [string, string][] {
  if (typeof value !== "object" || value === null)
    return [[name, String(value ?? "").replace(EXPRESSION, "$$unknown")]];
  return Object.entries(value).flatMap(([key, inner]) => flattenValues(`${name}.${key}`, inner));
}
