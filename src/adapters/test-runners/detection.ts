import type { ProjectCommands } from "../../config/index.ts";
import { isWithin } from "../../platform/files/index.ts";

export type DetectedCommands = Omit<ProjectCommands, "reports"> & {
  runner: string;
  /** What the user should know or do, a sentence or two each. */
  notes: string[];
};

/** One toolchain's project in one folder. Its commands run from that folder. */
export interface Subproject extends Omit<DetectedCommands, "test"> {
  path: string;
  toolchain: string;
  test: string | undefined;
  /** `test` is the project's own script, and not the toolchain's usual command. */
  hasTestScript?: boolean;
  /** For each check, the commands that might serve by their names, the best first. */
  guessedChecks?: Record<string, string[]>;
  /** Another project's command runs its tests, so only its setup is needed for them. */
  isDelegated?: boolean;
}

/** What a toolchain's detector finds in one folder. */
export type DetectedProject = Partial<Omit<Subproject, "path" | "toolchain">>;

export function toSubproject(path: string, toolchain: string, detected: DetectedProject): Subproject {
  return { path, toolchain, runner: "", setup: undefined, checks: {}, test: undefined, notes: [], ...detected };
}

export const isInFolder = (path: string, folder: string): boolean => folder === "." || isWithin(path, folder);

const BESIDE_PRODUCT =
  /(?:^|[/_-])(?:examples?|samples?|demos?|fixtures?|templates?|docs?|documentation|website|playgrounds?|bench|benchmarks?|fuzz|e2e|tutorials?|archived?|deprecated)_*(?:\/|$)/i;

/** Whether a folder's name says that it holds examples, docs or the like. */
export const isBesideProduct = (path: string): boolean => BESIDE_PRODUCT.test(path);

/** The combined command goes on after a failure, so that every runner writes its report, and fails at the end. */
export function combineCommands(commands: string[]): string {
  if (commands.length === 1) return commands.join("");
  return `failed=0; ${commands.map((command) => `(${command}) || failed=1; `).join("")}exit $failed`;
}
