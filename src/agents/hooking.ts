import { createRequire } from "node:module";
import * as z from "zod";
import { quote } from "../process/shell.ts";
import { policyShape } from "./guard/policy.ts";

/** The hook reads its orders from the agent's environment, which no command of the agent's can change. */
export const ORDERS_VARIABLE = "LANDFALL_GUARD";

export const ordersShape = z.object({
  policy: policyShape,
  /** The file that denials are appended to, one JSON string a line. */
  denials: z.string(),
  /** Whether the agent runs only what the hook allows outright. */
  grants: z.boolean(),
});
export type Orders = z.infer<typeof ordersShape>;

/** Agents let a call through when a hook exits with any code but 2, so every failure is turned into that one. */
export function hookCommand(): string {
  const script = createRequire(import.meta.url).resolve("#guard-hook");
  return `NODE_OPTIONS= ${quote(process.execPath)} ${quote(script)} || exit 2`;
}

export function hookEnvironment(orders: Orders): Record<string, string> {
  return { [ORDERS_VARIABLE]: JSON.stringify(orders) };
}
