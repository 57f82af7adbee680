import { describePlanPath } from "../core/plan/index.ts";
import type { Snapshot } from "../core/rules/index.ts";
import { LandfallError } from "../lib/index.ts";
import { describeHowToApprove, formatPlanArgument, type Session } from "../store/index.ts";

/** Tells the person when a run begins to wait for a changed plan's approval, and when it goes on. */
export class ApprovalWait {
  readonly #session: Session;
  #isWaiting = false;
  #lastMistake: string | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  follow({ plan }: Snapshot): void {
    const { system } = this.#session;
    this.#lastMistake = undefined;
    if (plan.draft === this.#isWaiting) return;
    this.#isWaiting = plan.draft;
    const path = describePlanPath(plan.path);
    const how = describeHowToApprove(plan, formatPlanArgument(this.#session, system.cwd));
    const text = `${path} is a draft again, so the run waits for its approval. ${how}`;
    system.report(
      plan.draft
        ? { kind: "waiting", awaits: "approval", text }
        : { kind: "notice", text: `${path} is approved, so the run goes on.` },
    );
  }

  /** A draft is there to be edited, so a mistake in it is reported and does not end the wait. Other errors are thrown. */
  tolerate(error: unknown): undefined {
    if (!this.#isWaiting || !(error instanceof LandfallError) || error.kind !== "input") throw error;
    if (error.message !== this.#lastMistake) {
      this.#session.system.report({ kind: "notice", text: `${error.message} ${error.hint}` });
    }
    this.#lastMistake = error.message;
  }
}
