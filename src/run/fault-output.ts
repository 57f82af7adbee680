import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Fault } from "../core/records/index.ts";
import { shortHash } from "../lib/index.ts";
import { readNote, writeNote } from "../platform/files/index.ts";
import type { Session } from "../store/index.ts";

// What a failing command printed may quote a secret, so it stays out of git. Losing it costs the agent one test run.
const getOutputPath = ({ location }: Session, task: string | undefined, { text }: Fault) =>
  join(location.home, "outputs", `${shortHash([task, text])}.json`);

/** Reports the faults, and keeps their output for the implementer. */
export function reportFaults(session: Session, task: string | undefined, faults: readonly Fault[]): void {
  for (const fault of faults) {
    session.system.report({ kind: "finding", task, text: fault.text });
    keepFaultOutput(session, task, fault);
  }
}

export function keepFaultOutput(session: Session, task: string | undefined, fault: Fault): void {
  if (fault.output) writeNote(getOutputPath(session, task, fault), fault.output);
  // The same fault may have printed something the last time.
  else rmSync(getOutputPath(session, task, fault), { force: true });
}

export function readFaultOutput(session: Session, task: string | undefined, fault: Fault): string | undefined {
  return readNote(getOutputPath(session, task, fault), z.string());
}
