import { LandfallError } from "../../lib/index.ts";

/** What a command accepts as its text, and what it advises when it refuses one. */
export interface TextRules {
  /** What a message calls the text, such as "advice". */
  name: string;
  maxCharacters: number;
  /** Punctuation alone counts as no text. */
  needsWords?: boolean;
  ifEmpty: string;
  ifTooLong: string;
}

/** Returns the text, unless it is empty or too long. */
export function requireUsableText(text: string, rules: TextRules): string {
  const { name, maxCharacters, needsWords, ifEmpty, ifTooLong } = rules;
  if (needsWords && !/[\p{L}\p{N}]/u.test(text)) throw new LandfallError("input", `The ${name} has no words.`, ifEmpty);
  if (text === "") throw new LandfallError("input", `The ${name} is empty.`, ifEmpty);
  if (text.length <= maxCharacters) return text;
  const cause = `The ${name} has ${text.length} characters, and the limit is ${maxCharacters}.`;
  throw new LandfallError("input", cause, ifTooLong);
}
