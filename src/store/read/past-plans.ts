import { findLastTurnTime, type PastPlan, type Snapshot } from "../../core/rules/index.ts";
import { listKnownPlans } from "./known-plans.ts";
import type { LocatedPlan } from "./locate.ts";
import { ignoreDamage, RecordReader } from "./record-reader.ts";

const MAX_PLANS = 10;

/** Reads the records of this plan, and of the latest others in the repository. */
export async function readPastPlans({ repo, location }: LocatedPlan, own: Snapshot): Promise<PastPlan[]> {
  const others = (await listKnownPlans(repo, location.head)).filter(({ name }) => name !== location.name);
  const opened = others.map(async ({ name, holder: { tip } }) => {
    const reader = new RecordReader(repo, name);
    const record = await reader.readPlanRecord(tip).catch(ignoreDamage);
    return record ? [{ record, readLanded: () => reader.readLanded(tip).catch(ignoreDamage) }] : [];
  });
  const latest = (await Promise.all(opened))
    .flat()
    .sort((a, b) => findLastTurnTime(b.record).localeCompare(findLastTurnTime(a.record)))
    .slice(0, MAX_PLANS)
    .map(async ({ record, readLanded }) => ({ record, landed: [...((await readLanded())?.values() ?? [])] }));
  return [
    ...(own.record ? [{ record: own.record, landed: [...own.landed.values()] }] : []),
    ...(await Promise.all(latest)),
  ];
}
