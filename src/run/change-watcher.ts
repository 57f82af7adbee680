import { isBranchOf, RECORDS_FOLDER } from "../core/records/index.ts";
import type { Snapshot } from "../core/rules/index.ts";
import { formatList, LandfallError, quoteForShell, shortenOid } from "../lib/index.ts";
import { diffTrees, isUnder, LOCAL_REFS, toBranchName } from "../platform/git/index.ts";
import { requireDescendant, type Session } from "../store/index.ts";
import { listTaskStatuses } from "./gates/table.ts";

/** Reports the changes from one snapshot to the next that no step reports itself. */
export class ChangeWatcher {
  readonly #session: Session;
  #last: Snapshot | undefined;
  #held = new Set<string>();

  constructor(session: Session) {
    this.#session = session;
  }

  async compare(now: Snapshot): Promise<void> {
    const last = this.#last;
    const held = listTaskStatuses(now).filter(({ state }) => state === "held");
    for (const text of now.copyWarnings.filter((warning) => !last?.copyWarnings.includes(warning))) {
      this.#session.system.report({ kind: "notice", text });
    }
    if (last) {
      if (last.parent === "local") await requireDescendant(this.#session, last.tip, now);
      requireSameBranches(last, now);
      await this.#reportOthersCommits(last, now);
      this.#reportUsersBranches(last, now);
      for (const { task, reason } of held.filter((status) => !this.#held.has(status.task.id))) {
        this.#session.system.report({ kind: "held", task: task.id, text: reason });
      }
      this.#reportSteering(last, now);
    }
    this.#last = now;
    this.#held = new Set(held.map(({ task }) => task.id));
  }

  #reportSteering(last: Snapshot, now: Snapshot): void {
    const { system } = this.#session;
    for (const { id, task, text } of now.record?.advice ?? []) {
      if (last.record?.advice.some((given) => given.id === id)) continue;
      system.report({ kind: "notice", task, text: `is told: ${text}` });
    }
    for (const { task, stage } of now.landed.values()) {
      if (stage !== "skipped" || last.landed.get(task)?.stage === "skipped") continue;
      system.report({ kind: "notice", task, text: "is skipped" });
    }
  }

  /** A landing changes the records with the code, so code that changed alone is someone else's. */
  async #reportOthersCommits(last: Snapshot, now: Snapshot): Promise<void> {
    const { repo, location, system } = this.#session;
    if (last.parent !== "local" || last.code === now.code) return;
    const changed = (await diffTrees(repo, last.tip, now.tip)).map(({ path }) => path);
    if (changed.some((path) => isUnder(path, [RECORDS_FOLDER])) || changed.every((path) => now.files.has(path))) return;
    const text = `Someone else moved ${location.parent} to ${shortenOid(now.tip)}, changing ${formatList(changed)}. Tasks land on top of that.`;
    system.report({ kind: "notice", text });
  }

  #reportUsersBranches(last: Snapshot, now: Snapshot): void {
    const { location, system } = this.#session;
    for (const { name, tip } of last.refs) {
      const branch = toBranchName(name);
      if (!name.startsWith(LOCAL_REFS) || isBranchOf(location, branch)) continue;
      const moved = now.refs.find((ref) => ref.name === name)?.tip;
      if (moved === tip) continue;
      const old = shortenOid(tip);
      const change = moved ? `moved from ${old} to ${shortenOid(moved)}` : `was deleted at ${old}`;
      const text = `Your branch ${branch} ${change} during the run. Landfall has left it so.`;
      system.report({ kind: "notice", text });
    }
  }
}

/** A task that starts again forgets its tries and its spend, so repeated deletions would cost without end. */
function requireSameBranches(last: Snapshot, now: Snapshot): void {
  for (const [task, { name, tip, local, record }] of last.branches) {
    const isOver = (now.landed.get(task)?.generation ?? 0) >= record.generation;
    const isPresent = now.branches.has(task) && now.refs.some((ref) => ref.name === LOCAL_REFS + name);
    if (!local || isOver || isPresent) continue;
    const hint = `To start ${task} again, run the same command. To keep its work, first: git branch ${quoteForShell(name)} ${shortenOid(tip)}`;
    throw new LandfallError("person", `${name} was deleted during the run.`, hint);
  }
}
