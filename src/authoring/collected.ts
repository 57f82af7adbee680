import type { Site } from "../engine/observe/observer.ts";
import type { Snapshot } from "../engine/snapshot.ts";
import { readAuthoring } from "./record.ts";

/** The ids of the story's comments that `spec` has already read. */
export async function collectedComments(site: Site, snapshot: Snapshot): Promise<Set<string>> {
  return new Set(Object.keys((await readAuthoring(site, snapshot)).collected));
}
