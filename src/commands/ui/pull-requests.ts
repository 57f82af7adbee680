import type { CommitCheck, Forge, PullRequest } from "../../adapters/forges/index.ts";
import { loadConfig } from "../../config/index.ts";
import { getDeliverableBranch } from "../../core/records/index.ts";
import { choosePauseMs, openRemoteForge } from "../../features/pull-requests/index.ts";
import { LandfallError } from "../../lib/index.ts";
import { findFetchedBranch, REMOTE_REFS } from "../../platform/git/index.ts";
import { HttpError } from "../../platform/http/index.ts";
import type { Project } from "../../store/index.ts";
import type { PlanReading } from "./plan-reader.ts";

/** A pull request as the forge last described it. */
export interface SeenPullRequest extends Pick<PullRequest, "number" | "url" | "state"> {
  checks: Record<Exclude<CommitCheck["state"], "skipped">, number>;
  /** When the forge was asked, in epoch milliseconds. */
  at: number;
}

/** Where a plan's pull request would be. */
interface Source {
  branch: string;
  remote: string;
  folder: string;
}

const INTERVAL_MS = 60_000;
/** With many plans each is asked about less often, so that the forge sees about the same rate. */
const INTERVAL_PER_PLAN_MS = 6000;
/** A pull request that is merged or closed seldom changes. */
const ENDED_SLOWDOWN = 10;

/** Asks the forge in the background, one request at a time, and only while a page is reading. */
export class PullRequestReader {
  readonly #project: Project;
  readonly #forges = new Map<string, Forge | undefined>();
  readonly #seen = new Map<string, { pull: SeenPullRequest | undefined; at: number }>();
  readonly #closing = new AbortController();
  #failure: { cause: string; hint: string; count: number; until: number } | undefined;
  #refreshing: Promise<void> | undefined;

  constructor(project: Project) {
    const signal = AbortSignal.any([project.system.signal, this.#closing.signal]);
    this.#project = { ...project, system: { ...project.system, signal } };
  }

  /** Returns what is known now, by each plan's path, and starts to ask for what is due. */
  read(readings: readonly PlanReading[]) {
    const sources = new Map(readings.map((reading) => [reading.store.location.path, findSource(reading)]));
    const published = [...sources.values()].filter((source) => source !== undefined);
    this.#refreshing ??= this.#refresh(published).finally(() => {
      this.#refreshing = undefined;
    });
    const pulls = [...sources].map(([path, source]) => [path, source && this.#seen.get(source.branch)?.pull] as const);
    const failure = published.length > 0 ? this.#failure : undefined;
    return { pulls: new Map(pulls), error: failure && { cause: failure.cause, hint: failure.hint } };
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#refreshing;
  }

  async #refresh(sources: Source[]): Promise<void> {
    const now = () => this.#project.system.now().getTime();
    if (this.#failure && now() < this.#failure.until) return;
    const intervalMs = Math.max(INTERVAL_MS, sources.length * INTERVAL_PER_PLAN_MS);
    try {
      for (const source of sources) {
        const last = this.#seen.get(source.branch);
        const slowdown = last?.pull && last.pull.state !== "open" ? ENDED_SLOWDOWN : 1;
        if (last && now() < last.at + intervalMs * slowdown) continue;
        const pull = await this.#ask(source);
        this.#seen.set(source.branch, { pull: pull && { ...pull, at: now() }, at: now() });
        this.#failure = undefined;
      }
    } catch (error) {
      const count = (this.#failure?.count ?? 0) + 1;
      const retryDelayMs = error instanceof HttpError ? error.retryDelayMs : 0;
      const until = now() + choosePauseMs(INTERVAL_MS, { quietPolls: count, retryDelayMs });
      const hint = error instanceof LandfallError ? error.hint : "";
      this.#failure = { cause: error instanceof Error ? error.message : String(error), hint, count, until };
    }
  }

  async #ask(source: Source): Promise<Omit<SeenPullRequest, "at"> | undefined> {
    const forge = await this.#openForge(source);
    const pull = await forge?.findPullRequest(source.branch);
    if (!forge || !pull) return undefined;
    const { number, url, state, head } = pull;
    const checks = { failed: 0, pending: 0, passed: 0 };
    for (const check of state === "open" ? await forge.listChecks(head) : []) {
      if (check.state !== "skipped") checks[check.state]++;
    }
    return { number, url, state, checks };
  }

  /** A forge is kept, since it makes its requests conditional on earlier answers. */
  async #openForge({ remote, folder }: Source): Promise<Forge | undefined> {
    const key = JSON.stringify([remote, folder]);
    if (!this.#forges.has(key)) {
      const config = loadConfig(this.#project.repo.root, folder);
      this.#forges.set(key, await openRemoteForge({ ...this.#project, config }, remote));
    }
    return this.#forges.get(key);
  }
}

/** Only a plan that has been pushed can have a pull request, and one that is merged here has no need of it. */
function findSource({ store: { location }, snapshot: { refs, parent } }: PlanReading): Source | undefined {
  const branch = getDeliverableBranch(location.parent);
  const pushed = findFetchedBranch(refs, branch) ?? findFetchedBranch(refs, location.parent);
  const remote = pushed?.name.slice(REMOTE_REFS.length).split("/")[0];
  return remote && parent !== "uncut" ? { branch, remote, folder: location.folder } : undefined;
}
