import { stringify } from "yaml";
import { stripControls, toOneLine, truncate } from "../../lib/index.ts";
import { normalizeLineEnds } from "./markdown/edits.ts";
import { findField, setField } from "./markdown/front-matter.ts";
import { isBlank, joinLines, type Line, scanMarkdown } from "./markdown/scan.ts";
import type { Plan } from "./model.ts";

export const FEATURES_FOLDER = ".project/features";

/** A feature moves through these stages. Only a person sets a closing status: retired, rejected or subsumed. */
const FEATURE_STAGES = ["backlogged", "planned", "tasked", "implemented"] as const;

export type FeatureStage = Exclude<(typeof FEATURE_STAGES)[number], "backlogged">;

export interface Feature {
  slug: string;
  path: string;
  status: string;
  title: string;
  /** All that follows the front matter. */
  text: string;
}

const LONGEST_SLUG = 40;
const LONGEST_TITLE = 100;
const SLUG = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,120}$/u;
const WORD = /[\p{L}\p{M}\p{N}]+/gu;

export const isSlug = (text: string): boolean => SLUG.test(text);
export const getFeaturePath = (slug: string): string => `${FEATURES_FOLDER}/${slug}.md`;
const readStatus = (lines: Line[]) => findField(lines, "status")?.value.toLowerCase() || FEATURE_STAGES[0];

/** A closed feature is further along than any open one. */
export function rankFeatureStatus(status: string): number {
  const stage = (FEATURE_STAGES as readonly string[]).indexOf(status);
  return stage < 0 ? FEATURE_STAGES.length : stage;
}

export function readFeature(slug: string, saved: string): Feature {
  const { lines } = scanMarkdown(saved);
  const body = lines.filter(({ kind }) => kind !== "frontMatter");
  const first = body.find((line) => !isBlank(line));
  return {
    slug,
    path: getFeaturePath(slug),
    status: readStatus(lines),
    title: truncate(toOneLine(first?.heading?.title ?? first?.text ?? slug), LONGEST_TITLE),
    text: joinLines(body).trim(),
  };
}

/** Makes a file name from the first words of a text. */
export function slugifyFeature(text: string): string {
  const [first = "feature", ...rest] = text.normalize("NFC").toLowerCase().match(WORD) ?? [];
  let slug = [...first].slice(0, LONGEST_SLUG).join("");
  for (const word of rest) {
    if (slug.length + word.length >= LONGEST_SLUG) break;
    slug += `-${word}`;
  }
  return isSlug(slug) ? slug : "feature";
}

export const cleanFeatureText = (typed: string): string => stripControls(normalizeLineEnds(typed)).trim();

export function formatNewFeature(slug: string, text: string, date: string): string {
  return `---\n${stringify({ slug, status: FEATURE_STAGES[0], logged: date })}---\n\n${cleanFeatureText(text)}\n`;
}

/** Moves a feature's status forward and points it at its spec. Returns undefined if the feature is that far along. */
export function advanceFeature(saved: string, status: FeatureStage, specPath: string): string | undefined {
  const { lines } = scanMarkdown(saved);
  if (rankFeatureStatus(readStatus(lines)) >= rankFeatureStatus(status)) return undefined;
  const pointers = status === "planned" ? ["plan"] : ["plan", "tasks"];
  const missing = pointers.filter((name) => !findField(lines, name)?.value);
  return missing.reduce((text, name) => setField(text, name, specPath), setField(saved, "status", status));
}

/** The slug that a spec's front matter names. */
export function findFeatureSlug({ plan: { feature } }: { plan: Plan }): string | undefined {
  return feature && isSlug(feature) ? feature : undefined;
}
