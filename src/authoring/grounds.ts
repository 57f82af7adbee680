import type { Problem } from "../plan/model.ts";
import { error } from "../plan/problem.ts";
import type { Quotation } from "../plan/quotations.ts";
import { clip } from "../text.ts";
import type { Document } from "./document.ts";
import type { Material } from "./materials.ts";
import type { Citation } from "./replies.ts";
import { strictProblems } from "./strict.ts";

/** Starts a citation that describes a picture. Code cannot look for that, so the reviewer does. */
const IMAGE = "[image]";
const LONGEST_QUOTATION = 300;

const LINK_TARGET = /(?<=\])\([^()\s]{0,2000}\)/g;
const LINE_LEAD = /^[ \t]{0,40}(?:[>#*+•-]{1,6}|\d{1,4}[.)])[ \t]/gm;
const LINE_BREAK = /<br ?\/?>/gi;
const LAYOUT = /[\s*_`~\\|[\]"'“”‘’\u00AD\u200B\u2060\uFEFF]/g;

export const isOfImage = ({ words }: Quotation): boolean => words.startsWith(IMAGE);

export function quotationOf({ source, quotation, image }: Citation): Quotation {
  const words = image && !quotation.startsWith(IMAGE) ? `${IMAGE} ${quotation}` : quotation;
  return { source: source.toUpperCase(), words };
}

/** Words, numbers and signs have to match. Wrapping, emphasis, case and the style of quotes do not. */
export function isQuoted(words: string, text: string): boolean {
  const wanted = bare(words);
  return wanted !== "" && (bare(text).includes(wanted) || unmarked(text).includes(unmarked(words)));
}

const bare = (text: string) => unmarked(text.replace(LINE_LEAD, ""));

const unmarked = (text: string) =>
  text.replace(LINK_TARGET, "").replace(LINE_BREAK, "").normalize("NFKC").toLowerCase().replace(LAYOUT, "");

/** Why a quotation does not stand, if it does not. An answer is a source like any other. */
export function faultOf(quotation: Quotation, { plan }: Document, materials: readonly Material[]): string | undefined {
  const { source, words } = quotation;
  const material = materials.find(({ id }) => id === source);
  const text = material?.text ?? plan.questions.find(({ id }) => id === source)?.answer;
  if (text === undefined) return `cites ${source}, which is no listed source and no answered question.`;
  if (words.length > LONGEST_QUOTATION) return `quotes more than ${LONGEST_QUOTATION} characters of ${source}.`;
  if (isOfImage(quotation)) return material?.images.length ? undefined : `cites an image, and ${source} has none.`;
  return isQuoted(words, text) ? undefined : `quotes "${clip(words, 120)}", which is not in ${source}.`;
}

/** The format check: the reader's errors, the stricter format, and each quotation against its source. */
export function formatProblems(document: Document, materials: readonly Material[]): Problem[] {
  const quotations = document.criteria.flatMap(({ id, line, quotations: own }) =>
    own.flatMap((quotation) => {
      const fault = faultOf(quotation, document, materials);
      return fault ? [error(line, `${id} ${fault}`)] : [];
    }),
  );
  const errors = document.plan.problems.filter(({ severity }) => severity === "error");
  return [...errors, ...strictProblems(document), ...quotations];
}
