import pLimit from "p-limit";
import type { Oid } from "../git/objects.ts";

export interface Place<T> {
  /** What was built for this place, on top of the candidate ahead of it. */
  built: T;
  /** Whether the candidate ahead landed. If not, what was built on it is worthless. Undefined at the front. */
  ahead: Promise<boolean> | undefined;
  leave(landed: boolean): void;
}

/** Stacks candidates in order of readiness, so that they can be tested side by side and still land one by one. */
export class MergeQueue {
  readonly #building = pLimit(1);
  #last: { commit: Oid; landed: Promise<boolean> } | undefined;

  /** `build` is given the candidate ahead, if any. One that gives no commit takes no place, so nothing is built on it. */
  join<T extends { commit?: Oid | undefined }>(build: (onto: Oid | undefined) => Promise<T>): Promise<Place<T>> {
    return this.#building(async () => {
      const ahead = this.#last;
      const built = await build(ahead?.commit);
      let leave: Place<T>["leave"] = () => {};
      if (built.commit) {
        const landed = new Promise<boolean>((resolve) => {
          leave = (outcome) => {
            if (this.#last?.landed === landed) this.#last = undefined;
            resolve(outcome);
          };
        });
        this.#last = { commit: built.commit, landed };
      }
      return { built, ahead: ahead?.landed, leave };
    });
  }
}
