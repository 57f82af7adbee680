import { join } from "node:path";

/** Replaces what differs from run to run in the CLI's output: clock times, durations, hashes and the world's folder. */
export function stabilize(output, { folder }) {
  return output
    .replaceAll(folder, "/home/you")
    .replaceAll(join(import.meta.dirname, "../.."), "/usr/lib/node_modules/landfall")
    .replace(/^\d\d:\d\d:\d\d /gm, "12:00:00 ")
    .replace(/(?<=(?:took|turns? in) )(?:\d+m )?\d+s/g, "5s")
    .replace(/(?<=Estimate: about )(?:\d+m )?\d+s/g, "5s")
    .replace(/(?<=^ {2}gates +)\d.*(?:\n {6,}\S.*)*/gm, "3s: tests 2s, base 1s")
    .replace(/(?<= at |Pushed |Addressed in )[\da-f]{7}\b/g, "1a2b3c4")
    .replace(/(?<=change-)[\da-f]{6}\b/g, "1a2b3c")
    .replace(/(?<=-)[\da-f]{8}(?=\/)/g, "1a2b3c4d");
}
