import type { Line } from "./formats/markdown.ts";

export interface Field {
  value: string;
  line: number;
  /** Where the value starts in the text as saved. */
  offset: number;
}

const FIELD = /^(["']?([A-Za-z]+)["']?\s*[:：]\s*["']?)(.*)$/;
const AFTER_VALUE = /["']|(?:^|\s)#/;

/** A top-level field of the front matter whose value is on its own line. */
export function fieldOf(lines: readonly Line[], name: string): Field | undefined {
  for (const line of lines.filter(({ kind }) => kind === "frontMatter")) {
    const [, lead = "", key, rest = ""] = FIELD.exec(line.text) ?? [];
    if (key?.toLowerCase() !== name) continue;
    return { value: rest.split(AFTER_VALUE)[0]?.trimEnd() ?? "", line: line.number, offset: line.offset + lead.length };
  }
  return undefined;
}
