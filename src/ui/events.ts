import type { Event } from "../engine/session.ts";
import { clip, oneLine } from "../text.ts";

const LABELS: Record<Event["kind"], string> = {
  step: "",
  over: "",
  finding: "found: ",
  landed: "landed: ",
  held: "held: ",
  waiting: "",
  notice: "",
};

export function showEvent({ kind, task, text }: Event, at: Date): string {
  return oneLine(
    `${at.toLocaleTimeString("sv")} ${task === undefined ? "" : `${task} `}${LABELS[kind]}${clip(text, 600)}`,
  );
}
