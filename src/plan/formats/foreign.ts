import type { Format } from "../format.ts";

/** Other tools' formats, in order of trial: the first that fits reads the plan. */
export const foreignFormats: Format[] = [];
