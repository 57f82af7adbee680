import { stat } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Site } from "../engine/observe/observer.ts";
import { findSite, lockFolder, type PlanChoice, type System, withProject } from "../engine/session.ts";
import type { Snapshot } from "../engine/snapshot.ts";
import { readTickets } from "../process/tickets.ts";

/** A plan as it stands at one moment. */
export interface Sight {
  cwd: string;
  site: Site;
  snapshot: Snapshot;
  /** The run that holds the plan now. `since` is in epoch milliseconds. */
  run: { pid: number; since: number } | undefined;
}

/** Reads one plan again and again, for hours. It takes no lock and changes nothing. */
export interface Lookout {
  /** Names the same plan even after another has been started here. */
  choice: PlanChoice;
  look(): Promise<Sight>;
}

export function withLookout<T>(system: System, wanted: PlanChoice, work: (lookout: Lookout) => Promise<T>): Promise<T> {
  return withProject(system, async (project) => {
    let site = await findSite(project, wanted);
    const choice = { plan: join(project.repo.root, site.location.path) };

    async function look(): Promise<Sight> {
      // The user may have committed or merged. Otherwise the old site is kept, for the records that it has parsed.
      const found = await findSite(project, choice);
      if (!isDeepStrictEqual(found.location, site.location)) site = found;
      const seen = site;
      const [snapshot, run] = await Promise.all([seen.observe(), runOf(seen)]);
      return { cwd: system.cwd, site: seen, snapshot, run };
    }

    // A plan that cannot be read is refused in the terminal, before there is a page.
    await site.observe();
    return work({ choice, look });
  });
}

async function runOf({ repo, location }: Site): Promise<Sight["run"]> {
  const tickets = await readTickets(lockFolder(repo, location.name));
  const holder = tickets.find(({ standing, ticket }) => standing === "live" && ticket?.holds);
  const written = holder && (await stat(holder.file).catch(() => undefined));
  return holder?.ticket && written && { pid: holder.ticket.pid, since: Math.floor(written.mtimeMs) };
}
