import { createHash } from "node:crypto";
import { stripVTControlCharacters } from "node:util";

/** Removes what would let untrusted text move the cursor, reorder a line or ring the bell. Tabs and line ends stay. */
export function stripControls(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}

const INVISIBLE = /[^\P{Cc}\n\t\r]|\r(?!\n|$)|[\u202a-\u202e\u2066-\u2069]/gu;

/** An invisible character can hide what code does, so it is shown as its code point. */
export function spellOutInvisible(text: string): string {
  return text.replace(INVISIBLE, (found) => `‹U+${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`);
}

/** Keeps untrusted text from starting a line of its own in a ledger, a commit message or a list. */
export function toOneLine(text: string): string {
  return stripControls(text.replace(/\s+/g, " ")).trim();
}

export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Formats a list as "a, b, c and 4 more". */
export function formatList(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** Keeps the first lines of a list, and counts the others in a last line. `where` says where to find them. */
export function limitLines(lines: readonly string[], most: number, where = ""): string[] {
  return lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more${where}`] : [...lines];
}

export function formatCount(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

export function shortHash(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 12);
}

/** Abbreviates a commit's id for display. */
export const shortenOid = (id: string): string => id.slice(0, 7);

/** Splits a text at white space, so that a long list of names can be written without quotes. */
export const toWords = (text: string): string[] => text.trim().split(/\s+/);

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Breaks long lines between words. The rest of a list's item is indented. */
export function wrapWords(text: string, width: number): string {
  const wrapLine = (line: string) => {
    const indent = " ".repeat(/^\s{0,8}(?:[-*] )?/.exec(line)?.[0].length ?? 0);
    const [first = "", ...words] = line.trimEnd().split(/(?<=\S) /);
    const lines = [first];
    for (const word of words) {
      const last = lines.pop();
      lines.push(...(`${last} ${word}`.length <= width ? [`${last} ${word}`] : [last ?? "", indent + word]));
    }
    return lines.join("\n");
  };
  return text.split("\n").map(wrapLine).join("\n");
}
