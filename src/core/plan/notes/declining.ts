import { KEYWORDS, LANGUAGES } from "../keywords.ts";

/** "No, it should give 3" asks for something else, so only these words may follow a refusal. */
const REFUSAL = new RegExp(`^(?:${KEYWORDS.refusal}(?: ${KEYWORDS.keeping})?|${KEYWORDS.keeping})$`);
const POSTPONEMENT = new RegExp(`^${KEYWORDS.postponement}$`);
/** The letter of the second or third option, perhaps with a reason after it. */
const LETTER = /^(?:option )?(?:\(([bc])\)|([bc])(?:$|[).,:;]| [-–—]))/i;

const toWords = (text: string) =>
  text
    .normalize("NFC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();

/**
 * A question about a new requirement offers to build it now, later or never. This gives the option that an answer
 * chooses, if that leaves the plan as it is. Any doubt gives undefined, since a missed change is worse than rework.
 */
export function findDecliningOption(question: string, answer: string): string | undefined {
  const offered = Object.values(LANGUAGES).map(({ ticket }) => ticket.usualOptions);
  const [, later, never] =
    offered.find((all) => all.every((option) => toWords(question).includes(toWords(option)))) ?? [];
  if (!later || !never) return undefined;
  const words = toWords(answer);
  const [, bracketed, bare] = LETTER.exec(answer.trim()) ?? [];
  const letter = (bracketed ?? bare)?.toLowerCase();
  if (letter) return letter === "b" ? later : never;
  if (POSTPONEMENT.test(words)) return later;
  if (REFUSAL.test(words)) return never;
  return [later, never].find((option) => [words, words.replace(/^no /, "")].includes(toWords(option)));
}
