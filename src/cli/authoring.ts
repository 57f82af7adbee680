import type { Command } from "commander";
import type { System } from "../engine/session.ts";
import { PLAN } from "./runs.ts";
import { print } from "./terminal.ts";

export function addAuthoring(root: Command, system: System): void {
  root
    .command("approve")
    .description("approve a draft, so that it can run")
    .argument("[spec]", PLAN)
    .option("--parent <branch>", "the parent to cut, for a spec that has none yet")
    .action(async (plan: string | undefined, { parent }: { parent?: string }) => {
      print(await (await import("../actions/approve.ts")).approve(system, { plan, parent }));
    });
}
