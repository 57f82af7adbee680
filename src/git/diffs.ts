import type { FileChange } from "../evidence/model.ts";
import { type Entry, MODE, type Oid } from "./objects.ts";
import type { Repo } from "./repo.ts";

export interface Difference {
  path: string;
  before: Entry | undefined;
  after: Entry | undefined;
}

const ABSENT = "000000";
const MARKER = "^(<{7}|>{7})( |\r?$)";

/** Between two commits or trees, file by file. */
export async function differences(repo: Repo, from: Oid, to: Oid, ...filters: string[]): Promise<Difference[]> {
  const fields = await repo.fields(["diff-tree", "-r", "-z", "--no-renames", ...filters, from, to]);
  const entry = (mode = ABSENT, id = "") => (mode === ABSENT ? undefined : { mode, id });
  const found: Difference[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = fields[at]?.slice(1).split(" ") ?? [];
    found.push({ path: fields[at + 1] ?? "", before: entry(oldMode, oldId), after: entry(newMode, newId) });
  }
  return found;
}

export async function changedLines(repo: Repo, { path, before, after }: Difference): Promise<FileChange> {
  const linesOf = async (entry: Entry | undefined) =>
    entry && entry.mode !== MODE.submodule ? (await repo.objects.text(entry.id)).split("\n") : [];
  const [old, now] = await Promise.all([linesOf(before), linesOf(after)]);
  return { path, removedLines: surplus(old, now), addedLines: surplus(now, old) };
}

/** The lines that occur more often in the first list than in the second. */
function surplus(lines: string[], others: string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const left = counts.get(line) ?? 0;
    counts.set(line, left - 1);
    return left <= 0;
  });
}

export async function filesGainingMarkers(repo: Repo, from: Oid, to: Oid): Promise<string[]> {
  const suspects = await differences(repo, from, to, `-G${MARKER}`);
  const changes = await Promise.all(suspects.map((suspect) => changedLines(repo, suspect)));
  const marker = new RegExp(MARKER);
  return changes.filter(({ addedLines }) => addedLines.some((line) => marker.test(line))).map(({ path }) => path);
}

/** A list of the files, then the unified diff. */
export function patch(repo: Repo, from: Oid, to: Oid, without: readonly string[]): Promise<string> {
  const pathspecs = without.map((path) => `:(top,literal,exclude)${path}`);
  return repo.git(["diff-tree", "-r", "-p", "--stat=120", "--find-renames", from, to, "--", ...pathspecs]);
}
