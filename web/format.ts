import { formatDollars } from "../src/lib/format.ts";
import type { Task } from "./api.ts";

export {
  formatDollars,
  formatDuration,
  formatFooting,
  formatMutantCount,
  formatRulingAuthor,
} from "../src/lib/format.ts";
export { formatCount, formatList } from "../src/lib/text.ts";

/** This word stands for the whole-branch review where a task's id would be. */
export const FINAL = "final";

export const isSettled = ({ state }: Task): boolean => state === "landed" || state === "skipped";

export const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const DAY_AND_TIME = new Intl.DateTimeFormat("en-GB", {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
});
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });

/** A record's time may be any text, since records can be edited by hand. */
export function formatMoment(at: string | number): string {
  const date = new Date(at);
  return Number.isNaN(date.getTime()) ? String(at) : DAY_AND_TIME.format(date);
}

const DAY = new Intl.DateTimeFormat("en-GB", { month: "short", day: "numeric", timeZone: "UTC" });

/** Formats a day such as 2027-01-04, which is the same day wherever it is read. */
export const formatDay = (day: string): string => (Number.isNaN(Date.parse(day)) ? day : DAY.format(new Date(day)));

export const formatAmount = (value: number | null): string => (value === null ? "unknown" : COMPACT.format(value));

/** A turn that reported no cost is not counted as free. */
export function formatCost({ usd, unpriced }: { usd: number | null; unpriced?: number }): string {
  return usd === null ? "unknown" : `${formatDollars(usd)}${unpriced ? " or more" : ""}`;
}
