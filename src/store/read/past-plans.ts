import { findLastTurnTime, type PastPlan, type Snapshot } from "../../core/rules/index.ts";
import { ignoreExpectedFailure } from "../../lib/index.ts";
import { listKnownPlans } from "./known-plans.ts";
import type { LocatedPlan } from "./locate.ts";
import { RecordReader } from "./record-reader.ts";

const MAX_PLANS = 10;

/** Reads the records of this plan, and of the latest others in the repository. */
export async function readPastPlans({ repo, location }: LocatedPlan, own: Snapshot): Promise<PastPlan[]> {
  const others = (await listKnownPlans(repo, location.head)).filter(({ name }) => name !== location.name);
  const opened = others.map(async ({ name, holder: { tip } }) => {
    const reader = new RecordReader(repo, name);
    // Another plan's damaged record must not stop this one.
    const record = await ignoreExpectedFailure(reader.readPlanRecord(tip));
    return record ? [{ record, readLanded: () => ignoreExpectedFailure(reader.readLanded(tip)) }] : [];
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
