import { beginChangeRecord, type FeedbackRequest, isSameFeedback, listTakenFeedback } from "../../core/rules/index.ts";
import { loadSecrets, type Session, saveTask, withReadySnapshot } from "../../store/index.ts";
import { keepFaultOutput } from "../fault-output.ts";
import { requireNoLeftoverBranch } from "./begin.ts";

/** Starts one task for this feedback, which the loop then takes through the gates like any other. */
export function startChange(session: Session, title: string, requests: readonly FeedbackRequest[]): Promise<void> {
  return withReadySnapshot(session, async (snapshot) => {
    // Another process may have taken some of it up since the caller looked.
    const taken = listTakenFeedback(snapshot).filter(({ record }) => record.stage !== "skipped");
    const left = requests.filter((request) => !taken.some((other) => isSameFeedback(other, request)));
    if (left.length === 0) return true;
    const secrets = await loadSecrets(session);
    const record = beginChangeRecord(snapshot, await secrets.mask(title), await secrets.mask(left));
    requireNoLeftoverBranch(session, snapshot, record.task);
    for (const [index, { text }] of record.findings.entries()) {
      keepFaultOutput(session, record.task, { text, output: left[index]?.output });
    }
    return saveTask(session, undefined, record);
  });
}
