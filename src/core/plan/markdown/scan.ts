import { findFences } from "./fences.ts";

/** One line of a Markdown file. Only prose lines have a heading or a bullet. */
export interface Line {
  /** Lines are counted from 1. */
  number: number;
  /** Where `text` starts in the text as saved, so that an edit can leave every other byte alone. */
  offset: number;
  /** The line without its line end or a BOM. */
  text: string;
  /** "code" includes the fences themselves, and "frontMatter" its dashes. A "comment" line holds nothing else. */
  kind: "prose" | "code" | "comment" | "frontMatter";
  heading?: Heading;
  bullet?: Bullet;
}

export interface Heading {
  level: number;
  title: string;
}

interface Bullet {
  /** The indent in columns, counting a tab as four. */
  indent: number;
  /** The list marker, such as "-", "•" or "2.". */
  marker: string;
  /** What follows the marker and the box. */
  text: string;
  box?: Checkbox;
}

export interface Checkbox {
  /** What is between the brackets: " ", "x", a symbol such as "-" or "~", or even nothing. */
  mark: string;
  /** Where the mark starts in the text as saved. */
  offset: number;
  ticked: boolean;
}

export interface ScannedMarkdown {
  lines: Line[];
  /** The lines on which a fence or a comment opens and never closes. The text after such a line is read as prose. */
  unclosed: number[];
}

const LINE = /([^\r\n]*)(?:\r\n|\r|\n|$)/g;
const HEADING = /^ {0,3}(#{1,6})\s+(\S.*)$/s;
const CLOSING_HASHES = /\s#+$/;
const BULLET = /^(\s*)([-*+•◦▪‣・·○●■\u318D–—－]|\d{1,9}[.)])(?:\s+|(?=\[[ xX]\]))/;
const BOX = /^[[［](\s{0,2}|\s?(?:[xXｘ]|[\p{S}\p{Pd}\p{Po}]\uFE0F?)\s?)[\]］](?!\()/u;
const TICK = /[xXｘ✓✔✅☑√]/u;
const YAML_KEY = /^(?:[\w"'-][^:]*:|#|\s*$)/;

export function scanMarkdown(raw: string): ScannedMarkdown {
  const lines = splitLines(raw);
  for (const line of lines.slice(0, countFrontMatterLines(lines))) line.kind = "frontMatter";
  const { blocks, unclosed } = findFences(lines.map((line) => (line.kind === "prose" ? line.text : "")));
  for (const { kind, start, end } of blocks) {
    for (const line of lines.slice(start, end + 1)) line.kind = kind;
  }
  for (const line of lines) {
    if (line.kind !== "prose") continue;
    line.heading = parseHeading(line);
    line.bullet = parseBullet(line);
  }
  return { lines, unclosed: unclosed.map((index) => index + 1) };
}

export const isBlank = (line: Line): boolean => line.text.trim() === "";
export const hasOpenBox = (line: Line): boolean => line.bullet?.box?.ticked === false;
export const getLineEnd = (line: Line): number => line.offset + line.text.length;

export function measureIndent(line: Line): number {
  return line.bullet?.indent ?? line.text.replaceAll("\t", "    ").search(/\S|$/);
}

/** Joins the lines with LF, and drops the blank lines at both ends. */
export function joinLines(lines: readonly Pick<Line, "text">[]): string {
  const texts = lines.map((line) => line.text);
  const first = texts.findIndex((text) => text.trim() !== "");
  return texts.slice(Math.max(first, 0)).join("\n").trimEnd();
}

function splitLines(raw: string): Line[] {
  const start = raw.startsWith("\uFEFF") ? 1 : 0;
  return [...raw.slice(start).matchAll(LINE)]
    .filter(([whole]) => whole !== "")
    .map((match, index) => ({ number: index + 1, offset: start + match.index, text: match[1] ?? "", kind: "prose" }));
}

function countFrontMatterLines(lines: Line[]): number {
  const isRule = (line: Line | undefined) => line?.text.trimEnd() === "---";
  const start = lines.findIndex((line) => !isBlank(line));
  if (!isRule(lines[start]) || !YAML_KEY.test(lines[start + 1]?.text ?? "")) return 0;
  return lines.findIndex((line, index) => index > start && isRule(line)) + 1;
}

function parseHeading(line: Line): Heading | undefined {
  const [, hashes, title] = HEADING.exec(line.text) ?? [];
  if (!hashes || !title) return undefined;
  return { level: hashes.length, title: title.trimEnd().replace(CLOSING_HASHES, "").trimEnd() };
}

function parseBullet(line: Line): Bullet | undefined {
  const [lead, indent = "", marker = ""] = BULLET.exec(line.text) ?? [];
  if (!lead) return undefined;
  const rest = line.text.slice(lead.length);
  const box = parseCheckbox(rest, line.offset + lead.length);
  const text = box ? rest.slice(box.mark.length + 2) : rest;
  return { indent: indent.replaceAll("\t", "    ").length, marker, text: text.trim(), box };
}

/** Reads the checkbox that `text` starts with. `offset` is where `text` starts in the saved file. */
export function parseCheckbox(text: string, offset: number): Checkbox | undefined {
  const mark = BOX.exec(text)?.[1];
  return mark === undefined ? undefined : { mark, offset: offset + 1, ticked: TICK.test(mark) };
}
