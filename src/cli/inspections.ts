import type { Command } from "commander";
import type { System } from "../engine/session.ts";
import { lines } from "../process/output.ts";
import { block, page } from "../ui/format.ts";
import { planJson, showPlan, showTrace } from "../ui/plan.ts";
import { showStatus } from "../ui/status.ts";
import { EXIT } from "./exit.ts";
import { PLAN } from "./runs.ts";
import { print, printJson } from "./terminal.ts";

const JSON_FLAG = ["--json", "print one JSON value"] as const;

export function addInspections(root: Command, system: System): void {
  root
    .command("status")
    .description("show where every task and criterion stands, and the next command")
    .argument("[plan]", PLAN)
    .option(...JSON_FLAG)
    .action(async (plan: string | undefined, { json }: { json?: boolean }) => {
      const status = await (await import("../actions/status.ts")).status(system, { plan });
      if (json) printJson(status);
      else print(showStatus(status));
    });

  root
    .command("check")
    .description("read and lint a plan, and show its graph")
    .argument("[plan]", PLAN)
    .option(...JSON_FLAG)
    .action(async (typed: string | undefined, { json }: { json?: boolean }) => {
      const plan = await (await import("../actions/check.ts")).check(system, typed);
      if (json) printJson(planJson(plan));
      else print(showPlan(plan));
      if (plan.problems.some(({ severity }) => severity === "error")) process.exitCode = EXIT.input;
    });

  root
    .command("trace")
    .description("show criteria against tests, and exit 1 unless all pass")
    .argument("[plan]", PLAN)
    .option("--report <file...>", "read these JUnit reports in place of a fresh run on the parent")
    .option(...JSON_FLAG)
    .action(async (plan: string | undefined, { json, report }: { json?: boolean; report?: string[] }) => {
      const trace = await (await import("../actions/trace.ts")).trace(system, plan, report);
      if (json) printJson(trace);
      else print(showTrace(trace));
      if (!trace.passed) process.exitCode = EXIT.environment;
    });

  root
    .command("log")
    .description("show the ledger, or one task's record and transcripts")
    .argument("[plan]", PLAN)
    .argument("[task]", "a task's id, or \"final\" for the plan's own record")
    .option("--full", "print the transcripts and logs, not only their paths")
    .action(async (plan: string | undefined, task: string | undefined, { full }: { full?: boolean }) => {
      const { text, files } = await (await import("../actions/log.ts")).log(system, { plan }, task);
      print(page(text.trimEnd(), !full && block("Transcripts and logs (--full prints them)", files)));
      for (const file of full ? files : []) {
        print(`\n==> ${file}`);
        for await (const line of lines(file)) print(line);
      }
    });
}
