import { stringify } from "yaml";
import { scanMarkdown } from "../plan/formats/markdown.ts";
import { fieldOf } from "../plan/front-matter.ts";
import { applyEdits, lineEndOf, plainText, savedLike } from "../plan/text.ts";

/** Sets one field of the front matter, and touches nothing else. */
export function withField(saved: string, name: string, value: string): string {
  const { lines } = scanMarkdown(saved);
  const field = fieldOf(lines, name);
  const scalar = stringify(value, { lineWidth: 0 }).trimEnd();
  if (field) {
    const gap = saved.charAt(field.offset - 1) === ":" ? " " : "";
    return applyEdits(saved, [{ start: field.offset, end: field.offset + field.value.length, text: gap + scalar }]);
  }
  const line = `${name}: ${scalar}`;
  const closing = lines.findLast(({ kind }) => kind === "frontMatter");
  if (!closing) return savedLike(saved, `---\n${line}\n---\n\n${plainText(saved)}`);
  return applyEdits(saved, [{ start: closing.offset, end: closing.offset, text: line + lineEndOf(saved) }]);
}
