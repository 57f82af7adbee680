import { hasHttpInterface } from "../../api/http-work.ts";
import type { PlanRecord } from "../../records/plan-record.ts";
import type { Snapshot } from "../snapshot.ts";

const NONE_YET = "none yet";

/** A plan that has an API contract is HTTP work, whatever its Interface section says. */
export const asHttpWork = (record: PlanRecord): PlanRecord => ({ ...record, requests: record.requests ?? NONE_YET });

/** Whether HTTP work has landed whose example requests are not written yet. */
export function needsRequests({ plan, files, record, landed }: Snapshot, key: string): boolean {
  const hasTests = [...landed.values()].some(({ proofs }) => proofs.length > 0);
  if (record?.requests === key || !hasTests) return false;
  return record?.requests !== undefined || (plan.format === "landfall" && hasHttpInterface(files.get(plan.path) ?? ""));
}
