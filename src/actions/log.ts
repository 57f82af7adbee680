import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { FINAL } from "../engine/rules/finish.ts";
import { standings } from "../engine/rules/standing.ts";
import { findSite, type PlanChoice, type System, withProject } from "../engine/session.ts";
import { recordOf } from "../engine/snapshot.ts";
import { writeRecord } from "../records/file.ts";
import { appendToLedger, entries } from "../records/ledger.ts";
import { ledgerPath } from "../records/paths.ts";
import { logFolder } from "../workspace/workshop.ts";
import { findTask } from "./find-task.ts";

export interface Log {
  text: string;
  /** Transcripts and the output of commands, oldest first. */
  files: string[];
}

/** The ledger, with the lines of the tasks still in progress after it; or one record, with its transcripts. */
export function log(system: System, choice: PlanChoice, typed: string | undefined): Promise<Log> {
  return withProject(system, async (project) => {
    const { repo, location, observe } = await findSite(project, choice);
    const snapshot = await observe();
    if (typed === undefined) {
      const pending = [...snapshot.branches.values()].flatMap(({ record }) => entries(record.task, record.ledger));
      const ledger = await repo.objects.file(snapshot.tip, ledgerPath(location.name));
      return {
        text: appendToLedger(ledger, location.path, pending.length > 0 ? ["", "Not landed yet:", ...pending] : []),
        files: [],
      };
    }
    const all = standings(snapshot);
    const isFinal = typed === FINAL && !all.some(({ task }) => task.id === FINAL);
    const id = isFinal ? undefined : snapshot.landed.has(typed) ? typed : findTask(all, typed).task.id;
    const record = id === undefined ? snapshot.record : recordOf(snapshot, id);
    const folder = logFolder(location.home, id);
    const names = await readdir(folder).catch(() => []);
    return {
      text: record ? writeRecord(record) : `${typed} has not started.\n`,
      files: names.sort().map((name) => join(folder, name)),
    };
  });
}
