import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { dropFlags } from "../arguments.ts";
import type { Launch, RunnerCall } from "./runner.ts";

/** nextest takes its report's path only from a config file, to which a tool may add one of its own. */
export function launchNextest({ command, args, report }: RunnerCall): Launch {
  const config = `${report}.toml`;
  mkdirSync(dirname(config), { recursive: true });
  writeFileSync(config, `profile.default.junit.path = ${JSON.stringify(report)}\n`);
  const flags = ["--no-fail-fast", "--tool-config-file", `landfall:${config}`];
  const rest = dropFlags(args, /^--(?:no-)?fail-fast$/);
  return { argv: [...command, ...rest.toSpliced(rest.indexOf("run") + 1, 0, ...flags)], finish: () => rmSync(config) };
}
