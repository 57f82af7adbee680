import { changedLines, differences } from "../../git/diffs.ts";
import type { Repo } from "../../git/repo.ts";
import { wasRejected } from "../../records/casework.ts";
import type { TaskRecord } from "../../records/task-record.ts";

/** Letters and digits run together, as in a key, a token or most passwords. */
const KEY_LIKE = /(?<![\w+/-])(?=[\w+/-]*\d)(?=[\w+/-]*[a-z])[\w+/-]{6,}/gi;

const keysIn = (lines: string[]) => new Set(lines.flatMap((line) => line.match(KEY_LIKE) ?? []));

/**
 * The implementer's words land too, in the record, the ledger and the merge's message, where no hook sees them. So a
 * key that had to be taken out of work that the pre-commit hook rejected is taken out of them as well.
 */
export async function withoutRejectedKeys(repo: Repo, before: TaskRecord, record: TaskRecord): Promise<TaskRecord> {
  if (!wasRejected(before)) return record;
  const changed = await differences(repo, before.head, record.head);
  const changes = await Promise.all(changed.map((difference) => changedLines(repo, difference)));
  const removed = keysIn(changes.flatMap(({ removedLines }) => removedLines));
  const added = keysIn(changes.flatMap(({ addedLines }) => addedLines));
  const mask = (text: string) =>
    text.replace(KEY_LIKE, (key) => (removed.has(key) && !added.has(key) ? "[redacted]" : key));
  return {
    ...record,
    summary: mask(record.summary),
    interfaces: mask(record.interfaces),
    log: mask(record.log),
    ledger: record.ledger.map(mask),
    rulings: record.rulings.map(({ decision, why, costIfWrong, ...rest }) => ({
      decision: mask(decision),
      why: mask(why),
      costIfWrong: mask(costIfWrong),
      ...rest,
    })),
  };
}
