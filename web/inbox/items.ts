import type { InboxItem } from "../../src/commands/ui/inbox.ts";

/** A bare number would read as a count. */
const nameTask = (id: string) => (/^\d/.test(id) ? `Task ${id}` : id);

export function formatHeadline(item: InboxItem): string {
  switch (item.kind) {
    case "draft":
      return "The spec is a draft, and waits for your approval";
    case "budget":
      return "The budget is spent";
    case "question":
      return `${item.id}: ${item.text}`;
    case "removed":
      return `${item.id} was removed, and its tests are kept`;
    case "held":
      return `${nameTask(item.id)} ${item.isManual ? "is yours to do" : "is held"}: ${item.title}`;
  }
}
