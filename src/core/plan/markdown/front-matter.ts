import { type Document, isSeq, parseDocument, stringify } from "yaml";
import { KEYWORDS } from "../keywords.ts";
import { applyEdits, detectLineEnd, normalizeLineEnds, restoreLineEnds } from "./edits.ts";
import { getLineEnd, type Line, scanMarkdown } from "./scan.ts";

interface Field {
  value: string;
  line: number;
  /** Where the value starts in the text as saved. */
  offset: number;
}

const FIELD = /^(["']?([A-Za-z]+)["']?\s*[:：]\s*(["']?))(.*)$/;
const DRAFT = new RegExp(`^${KEYWORDS.draft}$`, "i");
const APPROVED = new RegExp(`^${KEYWORDS.approved}?$`, "i");
const COMMENT = /(?:^|\s)#/;

/** Finds a top-level field of the front matter, even if the dashes are mistyped, so that a draft stays a draft. */
export function findField(lines: readonly Line[], name: string): Field | undefined {
  for (const line of lines) {
    if (line.heading || line.bullet) break;
    if (line.kind === "code" || line.kind === "comment") continue;
    const [, lead = "", key, quote, rest = ""] = FIELD.exec(line.text) ?? [];
    if (key?.toLowerCase() !== name) continue;
    const [value = ""] = rest.split(quote || COMMENT);
    return { value: value.trimEnd(), line: line.number, offset: line.offset + lead.length };
  }
  return undefined;
}

/** Parses the front matter. A node's range is its place in the text as saved. */
export function parseFrontMatter(saved: string): Document {
  const [first, ...rest] = scanMarkdown(saved).lines.filter(({ kind, text }) => kind === "frontMatter" && text !== "");
  const start = first ? getLineEnd(first) : 0;
  const yaml = " ".repeat(start) + saved.slice(start, rest.at(-1)?.offset ?? start);
  // YAML takes neither a no-break space for a space nor a lone CR for a line end.
  return parseDocument(yaml.replaceAll("\u00A0", " ").replace(/\r(?!\n)/g, "\n"), { uniqueKeys: false });
}

/** Returns the items of a field that is a list, and none for any other. */
export function readListField(document: Document, name: string): string[] {
  const field = document.get(name);
  return isSeq(field) ? field.items.map(String) : [];
}

/** A plan with no status is not a draft. */
export function readApprovalStatus(lines: readonly Line[]): "draft" | "approved" | "unknown" {
  const value = findField(lines, "status")?.value.normalize("NFC") ?? "";
  if (DRAFT.test(value)) return "draft";
  return APPROVED.test(value) ? "approved" : "unknown";
}

/** Sets one field of the front matter, and touches nothing else. */
export function setField(saved: string, name: string, value: string): string {
  const { lines } = scanMarkdown(saved);
  const field = findField(lines, name);
  const scalar = stringify(value, { lineWidth: 0 }).trimEnd();
  if (field) {
    const gap = saved.charAt(field.offset - 1) === ":" ? " " : "";
    return applyEdits(saved, [{ start: field.offset, end: field.offset + field.value.length, text: gap + scalar }]);
  }
  const line = `${name}: ${scalar}`;
  const closing = lines.findLast(({ kind }) => kind === "frontMatter");
  if (!closing) return restoreLineEnds(saved, `---\n${line}\n---\n\n${normalizeLineEnds(saved)}`);
  return applyEdits(saved, [{ start: closing.offset, end: closing.offset, text: line + detectLineEnd(saved) }]);
}
