import { copyFileSync, existsSync } from "node:fs";
import { resolvePackageFile } from "../../../platform/files/index.ts";
import { readOption } from "../arguments.ts";

/** How to notice that one runner starts, somewhere inside the project's test command, and get its results by test. */
export interface TestRunner {
  name: string;
  /** Programs on PATH, each with a shell pattern for the arguments that make it run tests. */
  programs?: Record<string, string>;
  /** Matches the real path of the runner's Node script, followed by its arguments. */
  script?: RegExp;
  /** A module that makes any Node script which imports it a test run. */
  library?: string;
  /** Says how to start a run that was noticed in one of these ways. Undefined means that it runs no tests after all. */
  launch?(call: RunnerCall): Launch | undefined;
  /** For a call that runs no tests itself, but would start its runner past the hooks: the arguments to use instead. */
  rewrite?(args: string[]): string[] | undefined;
  /**
   * Returns the arguments that run only those of the files which the call would run, or undefined if there are none.
   * Reporters find the files in LANDFALL_CHOSEN. A runner that has `launch` without this cannot choose.
   */
  choose?(call: RunnerCall, files: string[]): string[] | undefined;
  /** For a build tool, which a project may start by a script of its own: the flags that run only the files' tests. */
  chooseByFlags?: { program: RegExp; listFlags(files: string[]): string[] };
  /** For a runner that loads its reporter by itself: what to add to each variable. `reports` is their folder. */
  variables?(reports: string): Record<string, string>;
  /** For a runner that always writes reports: the files that show it is used, and where its reports go. */
  ownReports?: { manifest: string; glob: string };
}

export interface RunnerCall {
  /** The program. For a runner's `script`, these are Node, its options and the script. */
  command: string[];
  args: string[];
  /** The file to write the results to, in any format that Landfall reads. Reporters find it in LANDFALL_REPORT. */
  report: string;
}

export interface Launch {
  argv: string[];
  env?: Record<string, string>;
  /** Makes standard output the report. It gets each line, and returns what to print for it. */
  capture?(line: string): string;
  /** Completes the report once the runner has ended. */
  finish?(): void;
}

/** Reporters run inside the runner, so they are shipped as they are written. */
export const locateReporter = (name: string): string => resolvePackageFile(`reporters/${name}`);

/** Sends standard error to standard output, which keeps the two in order. */
export const joinOutputs = (argv: string[]): string[] => ["sh", "-c", 'exec "$@" 2>&1', "sh", ...argv];

export const printLine = (line: string): string => `${line}\n`;

/** Asks for the report with an option that a runner takes only once. If the project uses it, its file is copied. */
export function requestReport({ args, report }: RunnerCall, option: string) {
  const own = readOption(args, option);
  return {
    flags: own ? [] : [option, report],
    finish() {
      if (own && existsSync(own)) copyFileSync(own, report);
    },
  };
}
