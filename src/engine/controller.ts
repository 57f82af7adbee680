import { acquireLock } from "../process/lock.ts";
import type { Commands } from "../project/commands.ts";
import type { Config } from "../project/config.ts";
import type { Cast, Hands } from "../workspace/hands.ts";
import { includedFiles } from "../workspace/included.ts";
import { localHands } from "../workspace/local-hands.ts";
import { Pool } from "../workspace/pool.ts";
import { TestSlots } from "../workspace/test-slots.ts";
import { Tripwire } from "../workspace/tripwire.ts";
import type { Workshop } from "../workspace/workshop.ts";
import { Limits } from "./limits.ts";
import { MergeQueue } from "./merge-queue.ts";
import { lockFolder } from "./observe/locate.ts";
import type { Project, Session } from "./session.ts";
import { Tester } from "./tester.ts";

/** The one process that performs a plan's steps. */
export interface Controller extends Session {
  workshop: Workshop;
  hands: Hands;
  tester: Tester;
  cast: Cast;
  limits: Limits;
  queue: MergeQueue;
  /** Those that have been reported. An agent tries the same command round after round. */
  denials: Set<string>;
}

export interface WorkshopPlan {
  /** Of the lock. */
  name: string;
  /** The plan that it is taken for. */
  path?: string;
  home: string;
  config: Config;
  commands: Commands | undefined;
}

/** Holds the lock for as long as the worktrees are in use. */
export async function withWorkshop<T>(
  project: Project,
  plan: WorkshopPlan,
  work: (workshop: Workshop) => Promise<T>,
): Promise<T> {
  const { repo, runId, system, run } = project;
  const { name, path, home, config, commands } = plan;
  const lock = await acquireLock(lockFolder(repo, name), runId, path);
  const pool = new Pool(repo, home, runId);
  const tripwire = new Tripwire(repo, `${lockFolder(repo, name)}.tripwire`, (text) =>
    system.report({ kind: "notice", text }),
  );
  const testSlots = new TestSlots(home, config.test.slots);
  try {
    await Promise.all([tripwire.arm(), testSlots.clear()]);
    const included = await includedFiles(repo);
    return await work({
      repo,
      config,
      home,
      commands,
      included,
      pool,
      testSlots,
      tripwire,
      run,
      signal: system.signal,
    });
  } finally {
    await tripwire
      .disarm()
      .finally(() => pool.close())
      .finally(() => lock.release());
  }
}

export function withController<T>(
  session: Session,
  { cast, commands }: { cast: Cast; commands: Commands | undefined },
  work: (controller: Controller) => Promise<T>,
): Promise<T> {
  return withWorkshop(session, { ...session.location, config: session.config, commands }, (workshop) =>
    withHands(session, workshop, cast, (hands) => {
      const parts = {
        hands,
        tester: new Tester(session.repo, hands),
        limits: new Limits(session.system),
        queue: new MergeQueue(),
        denials: new Set<string>(),
      };
      return work({ ...session, ...parts, workshop, cast });
    }),
  );
}

async function withHands<T>(
  { config, repo, location, system }: Session,
  workshop: Workshop,
  cast: Cast,
  work: (hands: Hands) => Promise<T>,
): Promise<T> {
  if (!config.workers) return work(localHands(workshop, cast));
  const { withWorkers } = await import("../workers/controller-side.ts");
  const nameFile = `${lockFolder(repo, location.name)}.controller`;
  return withWorkers(workshop, { config: config.workers, nameFile, env: system.env, report: system.report }, work);
}
