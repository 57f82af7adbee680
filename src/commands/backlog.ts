import { mkdir, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { glob } from "tinyglobby";
import {
  cleanFeatureText,
  FEATURES_FOLDER,
  type Feature,
  formatNewFeature,
  getFeaturePath,
  rankFeatureStatus,
  readFeature,
  slugifyFeature,
} from "../core/plan/index.ts";
import { readTextFile } from "../platform/files/index.ts";
import { findMergeBase, type Oid, type Repo, readCheckoutHead, readFilesMatching } from "../platform/git/index.ts";
import {
  formatToday,
  isPlanMerged,
  listKnownPlans,
  MAX_FEATURE_BYTES,
  type System,
  withProject,
} from "../store/index.ts";
import { requireUsableText, type TextRules } from "./common/typed-text.ts";

export interface BacklogFeature extends Feature {
  /** The parent branch on which the feature is further along than in the checkout. */
  parent: string | undefined;
}

export interface BacklogAddition extends Feature {
  /** Nothing is written when the register has the same text already. */
  written: boolean;
}

const FEATURE_FILES = `${FEATURES_FOLDER}/*.md`;
const FEATURE: TextRules = {
  name: "feature",
  maxCharacters: 20_000,
  ifEmpty: 'For example: landfall backlog add "Pin a notice"',
  ifTooLong: "Say it briefly, and give the rest to `landfall spec` as a source.",
};

export function listBacklog(system: System): Promise<BacklogFeature[]> {
  return withProject(system, ({ repo }) => listFeatures(repo));
}

/** Writes one new file in the checkout, and stages nothing. */
export async function addToBacklog(system: System, typed: string): Promise<BacklogAddition> {
  const text = requireUsableText(cleanFeatureText(typed), FEATURE);
  return withProject(system, async ({ repo }) => {
    const features = await listFeatures(repo);
    const same = features.find((feature) => feature.text === text);
    if (same) return { ...same, written: false };

    const slug = findFreeSlug(slugifyFeature(text), features);
    const saved = formatNewFeature(slug, text, formatToday(system));
    await mkdir(join(repo.root, FEATURES_FOLDER), { recursive: true });
    await writeFile(join(repo.root, getFeaturePath(slug)), saved, { flag: "wx" });
    return { ...readFeature(slug, saved), written: true };
  });
}

function findFreeSlug(wanted: string, features: readonly Feature[]): string {
  const taken = new Set(features.map(({ slug }) => slug.normalize("NFC").toLowerCase()));
  let slug = wanted;
  for (let number = 2; taken.has(slug); number++) slug = `${wanted}-${number}`;
  return slug;
}

const compareStages = (a: Feature, b: Feature) => rankFeatureStatus(a.status) - rankFeatureStatus(b.status);

/** Lists the checkout's features, committed or not, each at the furthest stage that an unmerged parent gives it. */
async function listFeatures(repo: Repo): Promise<BacklogFeature[]> {
  const features = new Map<string, BacklogFeature>();
  const consider = (path: string, text: string, parent: string | undefined) => {
    const feature = readFeature(posix.basename(path, ".md"), text);
    const known = features.get(path);
    if (!known || compareStages(feature, known) > 0) features.set(path, { ...feature, parent });
  };

  for (const path of await glob(FEATURE_FILES, { cwd: repo.root, dot: true })) {
    consider(path, readTextFile(join(repo.root, path), MAX_FEATURE_BYTES) ?? "", undefined);
  }
  const head = await readCheckoutHead(repo);
  for (const plan of await listKnownPlans(repo, head)) {
    if (!plan.ref || (await isPlanMerged(repo, plan))) continue;
    const changed = await readChangedFeatures(repo, plan.ref.tip, head.commit);
    for (const [path, text] of changed) consider(path, text, plan.parent);
  }
  features.delete(`${FEATURES_FOLDER}/README.md`);
  return [...features.values()].sort((a, b) => compareStages(a, b) || a.slug.localeCompare(b.slug));
}

/** A file that the parent has not changed is left out, since the user's checkout may have a newer version. */
async function readChangedFeatures(repo: Repo, tip: Oid, head: Oid | undefined): Promise<[string, string][]> {
  const base = head && (await findMergeBase(repo, tip, head));
  const inherited = base ? await readFilesMatching(repo, base, FEATURE_FILES) : undefined;
  const files = await readFilesMatching(repo, tip, FEATURE_FILES);
  return [...files].filter(([path, text]) => inherited?.get(path) !== text);
}
