import type { Question } from "../plan/model.ts";
import { block, page } from "./format.ts";

interface Approval {
  path: string;
  parent: string;
  changed: boolean;
  open: Question[];
  typed: string;
}

export function showApproval({ path, parent, changed, open, typed }: Approval): string {
  return page(
    changed ? `${path} is approved on ${parent}.` : `${path} is approved already.`,
    block("Still open, and holding what they name", open.map(questionLine)),
    `Build it with: landfall run ${typed}`,
  );
}

function questionLine({ id, text, scope, criteria, tasks }: Question): string {
  return `${id} (${scope === "structural" ? "every task" : [...criteria, ...tasks].join(", ")}): ${text}`;
}
