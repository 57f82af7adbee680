import type { OtherPlan } from "../../core/records/index.ts";
import type { Oid } from "../../platform/git/index.ts";
import { openPlanStore } from "../read/plan-store.ts";
import type { Session } from "../session.ts";
import { prepareParent } from "./parent.ts";

/** Cuts a new plan's parent from the delivered work of earlier plans. Its base stays the same. */
export function cutParentFrom(session: Session, origin: Oid, buildsOn: OtherPlan[]): Promise<void> {
  const { repo, location } = session;
  // In a repository that has no commit, the parent would otherwise be a root.
  const head = { ...location.head, commit: location.head.commit ?? origin };
  return prepareParent({ ...session, ...openPlanStore(repo, { ...location, head, origin, buildsOn }) });
}
