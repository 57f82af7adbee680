/** Where a criterion comes from: a source's or an answered question's id, and a few of its words. */
export interface Quotation {
  source: string;
  words: string;
}

const LABEL = "[(（]?[*_]{0,2}(?:Source|출처)[*_]{0,2} ?[:：][*_]{0,2} ?";
const QUOTED = String.raw`([SQ]\d{1,6}) ?["“]([^"“”]{0,2000})["”]`;
const CITATION = new RegExp(`${LABEL}(?:${QUOTED}|(by hand|직접 작성))[)）]?`, "gi");

/** `byHand` marks a criterion that is a person's own decision. */
export function citationsIn(entry: string): { quotations: Quotation[]; byHand: boolean } {
  const found = [...entry.matchAll(CITATION)];
  return {
    quotations: found.flatMap(([, source, words = ""]) => (source ? [{ source: source.toUpperCase(), words }] : [])),
    byHand: found.some(([, source]) => source === undefined),
  };
}

export const withoutCitations = (entry: string): string => entry.replace(CITATION, "");
