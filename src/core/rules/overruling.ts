import type { Ruling } from "../records/index.ts";

// A person overrules a ruling with advice that quotes it. The page imports this file, so it imports only types.

/** All advice has the same decision, so its own words are quoted. */
export const quoteOverruled = ({ decision, why, advice }: Ruling): string =>
  `This ruling is overruled: “${advice === undefined ? decision : why}”`;

export const isOverruled = (ruling: Ruling, all: readonly Ruling[]): boolean =>
  all.some(({ by, at, why }) => by === "person" && at >= ruling.at && why.startsWith(quoteOverruled(ruling)));

/** Leaves out the rulings that any of `all` overrules. */
export const listStandingRulings = (rulings: readonly Ruling[], all = rulings): Ruling[] =>
  rulings.filter((ruling) => !isOverruled(ruling, all));
