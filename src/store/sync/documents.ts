import { isDeepStrictEqual } from "node:util";
import {
  fingerprintText,
  type MergeInputs,
  mergeParents,
  type Plan,
  type PlanFiles,
  rankFeatureStatus,
  readFeature,
  readPlan,
  scanMarkdown,
  setField,
} from "../../core/plan/index.ts";
import { LandfallError, quoteForShell, shortenOid, toOneLine } from "../../lib/index.ts";
import type { Repo } from "../../platform/git/index.ts";
import { readPlanFilesAt } from "../read/copies.ts";
import type { KnownPlan } from "../read/known-plans.ts";
import { RecordReader } from "../read/record-reader.ts";
import { type Fork, readFileVersions } from "./fork.ts";

// These functions merge the documents that people write, and refuse a conflict in them.

/** The status that is furthest along wins, since a feature never moves back. */
export function mergeFeature(fork: Fork, path: string, { base, mine, theirs }: MergeInputs): string {
  const [myStatus, theirStatus] = [readFeature("", mine).status, readFeature("", theirs).status];
  const status = rankFeatureStatus(theirStatus) > rankFeatureStatus(myStatus) ? theirStatus : myStatus;
  const align = (text: string) => text && setField(text, "status", status);
  return mergeText(fork, path, { base: align(base), mine: align(mine), theirs: align(theirs) });
}

/** Returns the merged text of those of a plan's files that are `contested`. */
export async function mergePlan(
  repo: Repo,
  fork: Fork,
  { name, path }: KnownPlan,
  contested: string[],
): Promise<PlanFiles> {
  const ours = await readPlanFilesAt(repo, fork.ours, path);
  const theirs = await readPlanFilesAt(repo, fork.theirs, path);
  const record = await new RecordReader(repo, name).readPlanRecord(fork.ours);
  const { deliverables } = readPlan(path, ours, record);
  const all = new Map([...theirs, ...ours]);
  const merged = new Map<string, string>();
  for (const [file, text] of all) {
    if (deliverables.includes(file)) continue;
    const versions = await readFileVersions(repo, fork, name, file);
    if (versions) {
      const joined = mergeText(fork, file, versions);
      all.set(file, file === path && outrunsApproval(path, versions) ? setField(joined, "status", "draft") : joined);
    }
    if (contested.includes(file)) merged.set(file, all.get(file) ?? text);
  }

  const findError = (files: PlanFiles) =>
    readPlan(path, files, record).problems.find(({ severity }) => severity === "error");
  const error = merged.size > 0 && !findError(ours) && !findError(theirs) ? findError(all) : undefined;
  if (!error) return merged;
  throw explainConflict(fork, path, `The two sides' changes to ${path} do not fit together. ${error.message}`);
}

/** Whether one side approved the draft while the other side changed the requirements, which nobody has approved. */
function outrunsApproval(path: string, copies: MergeInputs): boolean {
  const read = (text: string) => readPlan(path, new Map([[path, text]]));
  const [base, mine, theirs] = [read(copies.base), read(copies.mine), read(copies.theirs)];
  if (base.format !== "landfall" || !base.draft || mine.draft === theirs.draft) return false;
  const drafted = summarizeRequirements(mine.draft ? mine : theirs);
  return [base, mine.draft ? theirs : mine].every((other) => !isDeepStrictEqual(drafted, summarizeRequirements(other)));
}

function summarizeRequirements({ binding, criteria, tasks }: Plan) {
  return {
    binding,
    criteria: criteria.map(({ id, text, manual, preserves }) => [id, fingerprintText(text), manual, preserves]),
    tasks: tasks.map(({ id, text }) => [id, fingerprintText(text)]),
  };
}

function mergeText(fork: Fork, path: string, versions: MergeInputs): string {
  const merged = mergeParents(versions);
  if (merged.kind === "merged") return merged.text;
  const words = toOneLine(scanMarkdown(versions.mine).lines[merged.line - 1]?.text ?? "");
  throw explainConflict(fork, path, `${path}:${merged.line}: both sides changed this. Yours is: ${words}`);
}

function explainConflict({ base, theirs }: Fork, path: string, cause: string): LandfallError {
  return new LandfallError(
    "person",
    `${cause}\nNothing was merged.`,
    `See their side: git diff ${shortenOid(base)} ${shortenOid(theirs)} -- ${quoteForShell(`:/${path}`)}\n` +
      "Where each side added a criterion or task under one id, give yours a free id. Otherwise make yours say what " +
      "theirs says, and change it again after the sync.\n" +
      "Use your own copy, `landfall answer`, or a commit in `landfall open`. Then sync again.",
  );
}
