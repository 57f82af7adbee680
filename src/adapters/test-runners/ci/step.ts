import { parseDocument } from "yaml";
import * as z from "zod";
import { quoteForShell } from "../../../lib/index.ts";
import { type ProjectFolder, readManifestFile } from "../project-folder.ts";

/** A shell script that CI runs on ordinary changes, and whose failure counts. */
export interface CiStep {
  script: string;
  folder: string;
  /** Assignments, as shell words. */
  env: string[];
}

export interface CiJob {
  steps: CiStep[];
  /** It runs only on chosen branches, which is where projects deploy from. */
  isAfterMerge: boolean;
  /** It has services, or the secrets to reach one, which any of its steps might need. */
  needsServices: boolean;
}

/** What a CI system runs, and the files that could not be read. */
export interface CiReading {
  jobs: CiJob[];
  notes: string[];
}

const SHIPS = /deploy|publish|release|pages|preview|nightly|benchmark|autofix|codeql/i;
const JUDGES = /test|lint|check|(?<![a-z])ci(?![a-z])/i;
/** These describe CI's machine, and would be wrong or useless on another. */
const MACHINE_VARIABLE = /^(?:CI|.*(?:COLOR|VERSION|PATH|HOME|CACHE|DIR|TOKEN|PROXY).*)$/i;

export const variablesSchema = z
  .record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String).catch("$unknown"))
  .catch({});

/** Whether a job's, a stage's or a workflow's name says that it is there for something other than judging a change. */
export const isNamedForShipping = (name: string): boolean => SHIPS.test(name) && !JUDGES.test(name);

export function toAssignments(variables: Record<string, string>): string[] {
  return Object.entries(variables)
    .filter(([name, value]) => /^[A-Za-z_]\w*$/.test(name) && !MACHINE_VARIABLE.test(name) && !/[$\n]/.test(value))
    .map(([name, value]) => `${name}=${quoteForShell(value)}`);
}

/** A CI file that cannot be read stops nothing, since the tests can be found without it. */
export function readCiFile<T>(
  folder: ProjectFolder,
  path: string,
  schema: z.ZodType<T>,
  notes: string[],
): T | undefined {
  try {
    // A file may be missing, or commented out.
    if (!/^\s*[^#\s]/m.test(folder.read(path))) return undefined;
    return readManifestFile(folder, path, parseCiYaml, schema);
  } catch (error) {
    notes.push(`${(error as Error).message.split("\n")[0]?.replace(/[:.]$/, "")}. No checks are taken from it.`);
    return undefined;
  }
}

function parseCiYaml(text: string): unknown {
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), {
    merge: true,
    uniqueKeys: false,
    customTags: [{ tag: "!reference", collection: "seq", resolve: (path) => ({ reference: path.toJSON() }) }],
  });
  if (document.errors[0]) throw document.errors[0];
  return document.toJS({ maxAliasCount: 2000 }) ?? {};
}
