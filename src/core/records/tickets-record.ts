import * as z from "zod";
import { formatSchema } from "./file.ts";

export const TICKETS_FILE = "tickets.md";

/** This record holds the ticket keys for other tools' plans, which have no task table. */
export const ticketsRecordSchema = z.object({
  format: formatSchema,
  tickets: z.array(z.object({ task: z.string(), key: z.string() })).default([]),
});
