import type { Forge } from "../../adapters/forges/index.ts";
import type { Session } from "../../store/index.ts";
import type { RunLimits } from "../common/drive.ts";

/** What lasts from one poll to the next. None of it has to survive a kill. */
export interface Watcher {
  forge: Forge;
  remote: string;
  budget: RunLimits["budget"];
  began: Date;
  said: Set<string>;
  /** The pull request's base when its description was last brought up to date. */
  describedBase?: string;
}

/** Reports what every poll would otherwise say again. */
export function reportOnce({ system }: Session, { said }: Watcher, text: string): void {
  if (!said.has(text)) system.report({ kind: "notice", text });
  said.add(text);
}
