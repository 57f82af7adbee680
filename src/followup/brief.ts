import { criterionLine } from "../engine/briefs/sections.ts";
import { provenCriteria } from "../engine/rules/obligations.ts";
import type { Snapshot } from "../engine/snapshot.ts";
import { bullets, section } from "../markdown.ts";

export function criteriaWithTests({ plan, landed }: Snapshot): string {
  const proven = provenCriteria(plan, landed);
  const entries = plan.criteria.map((criterion) => {
    const tests = proven.get(criterion.id)?.tests ?? [];
    return [criterionLine(criterion), ...tests.map((test) => `Test: ${test}`)].join("\n");
  });
  return section("Criteria and their tests", bullets(entries));
}
