import { CONFIG_FILE } from "../project/files.ts";
import { RECORDS } from "../records/paths.ts";
import { carriedFiles } from "../register/index.ts";
import { INCLUDE_FILE } from "../workspace/included.ts";
import type { Snapshot } from "./snapshot.ts";

/** The files that Landfall itself writes. They are no part of the code that is tested and reviewed. */
export const ownPaths = (snapshot: Snapshot): string[] => [
  RECORDS,
  ...[...snapshot.files.keys()].filter((path) => !snapshot.plan.deliverables.includes(path)),
  ...carriedFiles(snapshot),
];

/** The rules that a task is judged by. No task may change them. */
export const protectedPaths = (snapshot: Snapshot): string[] => [...ownPaths(snapshot), CONFIG_FILE, INCLUDE_FILE];
