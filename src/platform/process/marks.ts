import { hostname } from "node:os";
import { shortHash } from "../../lib/index.ts";
import type { ProcessId } from "./table/model.ts";
import { identifyThisProcess, isProcessRunning, processTable } from "./table/processes.ts";

/** Names a process to other machines, and tells them nothing about its own. */
export interface ProcessMark extends ProcessId {
  /** A hash of the process table that has it. */
  table: string;
}

const digestTable = () => shortHash([hostname(), processTable.readBootId(), processTable.readNamespace()]);

export const markThisProcess = (): ProcessMark => ({ table: digestTable(), ...identifyThisProcess() });

/** Whether the process is known to have ended. Nothing is known of one that runs elsewhere. */
export const hasProcessEnded = (mark: ProcessMark): boolean => mark.table === digestTable() && !isProcessRunning(mark);
