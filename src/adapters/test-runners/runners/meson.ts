import { existsSync, readFileSync, writeFileSync } from "node:fs";
import * as z from "zod";
import { formatOwnReport, type ReportedTest } from "../../../core/evidence/index.ts";
import { parseJsonAs } from "../../../lib/index.ts";
import { dropOptions, readOption } from "../arguments.ts";
import type { TestRunner } from "./runner.ts";

const resultSchema = z.object({
  name: z.string(),
  result: z.string(),
  stdout: z.string().default(""),
  stderr: z.string().default(""),
});
const STATES: Record<string, ReportedTest["state"]> = {
  OK: "passed",
  SKIP: "skipped",
  IGNORED: "skipped",
  EXPECTEDFAIL: "skipped",
};

/** Meson's JUnit XML passes an expected failure, so its log of JSON lines is read. */
export const MESON: TestRunner = {
  name: "Meson",
  programs: { meson: '"test "*' },
  launch({ command, args, report }) {
    if (args.includes("--list")) return undefined;
    const setup = readOption(args, "--setup")?.replaceAll(":", "_");
    const log = `${report}${setup ? `-${setup}` : ""}.json`;
    const rest = dropOptions(args, /^--(?:logbase|maxfail)$/).slice(1);
    return {
      argv: [...command, "test", "--print-errorlogs", "--logbase", report, ...rest],
      finish() {
        if (!existsSync(log)) return;
        const lines = readFileSync(log, "utf8").split("\n");
        const results = lines.flatMap((line) => parseJsonAs(resultSchema, line) ?? []);
        writeFileSync(report, formatOwnReport(results.map(toTest)));
      },
    };
  },
};

function toTest({ name, result, stdout, stderr }: z.infer<typeof resultSchema>): ReportedTest {
  return { suites: [], name, state: STATES[result] ?? "failed", message: stderr + stdout || result };
}
