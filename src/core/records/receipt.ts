import * as z from "zod";
import { parseJson, unique } from "../../lib/index.ts";
import { explainDamage, formatRecord, oidSchema, RECORD_FORMAT, requireKnownFormat } from "./file.ts";

// A receipt is the one file that the deliverable holds for a plan. Each of its lines is a JSON object: a header, a
// line for each delivery, and a line for each record, in short.

const headerSchema = z.object({
  format: z.int(),
  /** The plan's documents that git ignores, and that no clone may deliver. */
  withheld: z.array(z.string()).default([]),
});

const deliverySchema = z.object({
  /** Deliveries are numbered through all the plans of a parent. */
  delivery: z.int(),
  /** The parent's commit that was delivered. */
  from: oidSchema,
  /** A hash of all that was to be delivered from that commit. */
  work: z.string(),
  /** A hash of the delivered tree without its receipts, which shows whether anyone has changed it since. */
  tree: z.string(),
});

const recordLineSchema = z.looseObject({ file: z.string() });

export type Delivery = z.infer<typeof deliverySchema>;
export type RecordFields = Record<string, unknown>;

export interface Receipt {
  withheld: string[];
  deliveries: Delivery[];
  /** The fields of each record, by its path in the plan's folder. */
  records: ReadonlyMap<string, RecordFields>;
}

const omitEmptyLists = (_key: string, value: unknown) => (Array.isArray(value) && !value.length ? undefined : value);

export function formatReceipt({ withheld, deliveries, records }: Receipt): string {
  const own = [{ format: RECORD_FORMAT, withheld }, ...deliveries].map((line) => JSON.stringify(line, omitEmptyLists));
  const lines = [...records].map(([file, { format: _, log: __, ...fields }]) => {
    const filled = Object.entries(fields).filter(([key, value]) => omitEmptyLists(key, value) !== undefined);
    return JSON.stringify({ file, ...Object.fromEntries(filled) });
  });
  return `${[...own, ...lines].join("\n")}\n`;
}

export function parseReceipt(path: string, text: string): Receipt {
  const [first, ...lines] = text.trim().split(/\r?\n/).map(parseJson);
  const header = headerSchema.safeParse(first).data;
  if (!header) throw explainDamage(path, "its first line names no format.");
  requireKnownFormat(path, header.format);

  const deliveries: Delivery[] = [];
  const records = new Map<string, RecordFields>();
  for (const [index, line] of lines.entries()) {
    const record = recordLineSchema.safeParse(line).data;
    const delivery = record ? undefined : deliverySchema.safeParse(line).data;
    if (delivery) deliveries.push(delivery);
    else if (!record) throw explainDamage(path, `line ${index + 2} is neither a record nor a delivery.`);
    else {
      const { file, ...fields } = record;
      records.set(file, { format: header.format, ...fields });
    }
  }
  return { withheld: header.withheld, deliveries, records };
}

/** Gives a record's line the form of its own file, so that one parser reads both. */
export const expandRecord = (fields: RecordFields): string => formatRecord({ ...fields, log: "" });

/** Finds one record in a receipt of any format, and gives undefined rather than refuse a damaged one. */
export function peekReceipt(text: string, file: string): string | undefined {
  const line = text.split("\n").find((candidate) => candidate.startsWith(`{"file":${JSON.stringify(file)},`));
  const fields = recordLineSchema.safeParse(parseJson(line ?? "")).data;
  return fields && expandRecord(fields);
}

/** Oldest first, and each once. */
export function orderDeliveries(deliveries: readonly Delivery[]): Delivery[] {
  const distinct = new Map(deliveries.map((entry) => [`${entry.delivery} ${entry.from}`, entry]));
  return [...distinct.values()].sort((a, b) => a.delivery - b.delivery);
}

/** The later receipt's records stand, except for a task that the other has in a later generation. */
export function mergeReceipts(ours: Receipt, theirs: Receipt): Receipt {
  const getNumber = ({ deliveries }: Receipt) => deliveries.at(-1)?.delivery ?? 0;
  const [earlier, later] = getNumber(theirs) > getNumber(ours) ? [ours, theirs] : [theirs, ours];
  const records = new Map(later.records);
  for (const [file, fields] of earlier.records) {
    const kept = records.get(file);
    if (!kept || Number(fields.generation) > Number(kept.generation)) records.set(file, fields);
  }
  return {
    withheld: unique([...ours.withheld, ...theirs.withheld]),
    deliveries: orderDeliveries([...earlier.deliveries, ...later.deliveries]),
    records,
  };
}
