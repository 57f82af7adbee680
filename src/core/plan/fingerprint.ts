import { createHash } from "node:crypto";
import { memoize } from "../../lib/index.ts";
import { collapseWhitespace } from "./markdown/edits.ts";
import { stripEmphasis } from "./markdown/inline.ts";
import { demoteFalseBullets, HORIZONTAL_RULE } from "./markdown/outline.ts";
import { type Line, scanMarkdown } from "./markdown/scan.ts";
import { isDelimiterRow } from "./markdown/tables.ts";

const INVISIBLE = /[\u00AD\u200B\u2060\uFEFF]/g;
const FENCE = /^\s*(?:```|~~~)/;
const QUOTE_MARK = /^\s*> ?/;
const BOX = /(?<=^|[\s|])\[[ xX]\](?=$|[\s|])/g;
const PADDED_SEPARATOR = / ?([:|]) ?/g;
/** Chinese and Japanese use no spaces, so a space between two of their characters comes from a line break. */
const WRAP_IN_CJK = /(?<=[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}，：]) (?=[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}])/gu;

/** Twelve hex digits that change with the words of a text, and not with how they are laid out. */
export const fingerprintText = (text: string): string => hashWords(text);

/** This is cached, since every snapshot of a run compares each landed task with the plan again. */
const hashWords = memoize(5000, (text: string) =>
  createHash("sha256").update(normalizeWords(text)).digest("hex").slice(0, 12),
);

/** Puts the words of some Markdown on one line, without bullets, checkboxes, emphasis or other layout. */
export function normalizeWords(text: string): string {
  const { lines } = scanMarkdown(text.normalize("NFC").replace(INVISIBLE, ""));
  const readCodeWords = (code: Line[]) => code.flatMap((line) => (FENCE.test(line.text) ? [] : line.text)).join(" ");
  const words = splitParagraphs(demoteFalseBullets(lines)).map((paragraph) =>
    paragraph[0]?.kind === "code" ? readCodeWords(paragraph) : stripEmphasis(paragraph.map(readLineWords).join(" ")),
  );
  return collapseWhitespace(words.join(" "))
    .replace(WRAP_IN_CJK, "")
    .replaceAll("：", ":")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(PADDED_SEPARATOR, "$1");
}

/** Emphasis and code spans may wrap over the lines of a paragraph, and never reach beyond it. */
function splitParagraphs(lines: readonly Line[]): Line[][] {
  const paragraphs: Line[][] = [];
  let current: Line[] = [];
  for (const line of lines) {
    const previous = current.at(-1);
    if (line.kind === "prose" && isLayout(line.text.trim())) {
      current = [];
    } else if (previous && continuesParagraph(line, previous)) {
      current.push(line);
    } else {
      current = [line];
      paragraphs.push(current);
    }
  }
  return paragraphs;
}

function isLayout(text: string): boolean {
  return text === "" || HORIZONTAL_RULE.test(text) || isDelimiterRow(text);
}

function continuesParagraph(line: Line, previous: Line): boolean {
  return line.kind === previous.kind && !line.bullet && !line.heading && !previous.heading;
}

function readLineWords(line: Line, index: number, paragraph: readonly Line[]): string {
  if (line.heading) return line.heading.title.replace(BOX, "");
  if (line.bullet) return line.bullet.text;
  if (line.text.trimStart().startsWith("|")) return line.text.replace(BOX, "");
  const continuesQuote = index > 0 && QUOTE_MARK.test(paragraph[0]?.text ?? "");
  return continuesQuote ? line.text.replace(QUOTE_MARK, "") : line.text;
}
