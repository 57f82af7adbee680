import type { Line } from "./formats/markdown.ts";

interface Field {
  value: string;
  line: number;
  /** Where the value starts in the text as saved. */
  offset: number;
}

const FIELD = /^(["']?([A-Za-z]+)["']?\s*[:：]\s*["']?)(.*)$/;
const DRAFT = /^(?:draft|초안)$/i;
const APPROVED = /^(?:approved|승인)?$/i;
const AFTER_VALUE = /["']|(?:^|\s)#/;

/** A top-level field of the front matter. It is found even if the dashes are mistyped, so that a draft stays one. */
export function fieldOf(lines: readonly Line[], name: string): Field | undefined {
  for (const line of lines) {
    if (line.heading || line.bullet) break;
    if (line.kind === "code" || line.kind === "comment") continue;
    const [, lead = "", key, rest = ""] = FIELD.exec(line.text) ?? [];
    if (key?.toLowerCase() !== name) continue;
    return { value: rest.split(AFTER_VALUE)[0]?.trimEnd() ?? "", line: line.number, offset: line.offset + lead.length };
  }
  return undefined;
}

/** A plan with no status is not a draft. */
export function statusOf(lines: readonly Line[]): "draft" | "approved" | "unknown" {
  const value = fieldOf(lines, "status")?.value.normalize("NFC") ?? "";
  if (DRAFT.test(value)) return "draft";
  return APPROVED.test(value) ? "approved" : "unknown";
}
