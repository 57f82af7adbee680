import { createHash } from "node:crypto";
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { shareCase, type TestCase, type TestRun } from "../core/evidence/index.ts";
import { shortHash, tryOrUndefined } from "../lib/index.ts";
import { listPathsIn, readJsonLines, resolvePackageFile, writeLongNote } from "../platform/files/index.ts";
import { isInstalledDependency } from "./local/file-kinds.ts";
import type { Workspace } from "./local/workspace.ts";
import { testCasesSchema, testRunSchema } from "./test-run-schema.ts";

const MOST_KEPT = 100;
const MOST_BYTES = 256 * 2 ** 20;

/** A large suite's cases are written and read a line at a time, so that their whole text is never in memory. */
const CASES_IN_A_LINE = 200;

const headerSchema = z.object({ run: testRunSchema, count: z.int() });
const lineSchema = z.union([testCasesSchema, headerSchema]);

function* formatLines({ cases, ...run }: TestRun): Iterable<string> {
  yield `${JSON.stringify({ run, count: cases.length })}\n`;
  for (let at = 0; at < cases.length; at += CASES_IN_A_LINE) {
    yield `${JSON.stringify(cases.slice(at, at + CASES_IN_A_LINE))}\n`;
  }
}

/** Keeps test results from one run of a plan to the next. Losing them costs only the time to test again. */
export class PassedRuns {
  readonly #workspace: Workspace;
  readonly #folder: string;
  readonly #settings: string;

  constructor(workspace: Workspace) {
    const { home, config, commands } = workspace;
    this.#workspace = workspace;
    this.#folder = join(home, "results");
    // Another release may read the same report differently.
    const release = readFileSync(resolvePackageFile("package.json"), "utf8");
    this.#settings = shortHash([release, commands, config.folder, config.sandbox, config.workers]);
  }

  /** Hashes what decides a result besides the code. The included files may be edited during a run. */
  digestSurroundings(): string {
    const { repo, includedFiles } = this.#workspace;
    const hash = createHash("sha256").update(this.#settings);
    for (const path of includedFiles) {
      const file = join(repo.root, path);
      // Installed packages are too many to read each time.
      const read = () => (isInstalledDependency(path) ? String(statSync(file).mtimeMs) : readFileSync(file));
      hash.update(`\0${path}\0`).update(tryOrUndefined(read) ?? "");
    }
    return hash.digest("hex");
  }

  async read(key: string): Promise<TestRun | undefined> {
    let header: z.infer<typeof headerSchema> | undefined;
    const cases: TestCase[] = [];
    for await (const line of readJsonLines(this.#locate(key), lineSchema)) {
      if (Array.isArray(line)) cases.push(...line.map(shareCase));
      else header = line;
    }
    // A kill or a full disk leaves a file that is cut short.
    return header?.count === cases.length ? { ...header.run, cases } : undefined;
  }

  async write(key: string, run: TestRun): Promise<void> {
    // A full disk must not cost the result that is in hand.
    await writeLongNote(this.#locate(key), formatLines(run)).catch(() => {});
    const files = listPathsIn(this.#folder).map((path) => ({ path, stats: statSync(path) }));
    let bytes = 0;
    for (const [newerCount, { path, stats }] of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs).entries()) {
      bytes += stats.size;
      if (newerCount >= MOST_KEPT || bytes > MOST_BYTES) rmSync(path, { force: true });
    }
  }

  forget(key: string): void {
    rmSync(this.#locate(key), { force: true });
  }

  #locate(key: string): string {
    return join(this.#folder, `${key}.jsonl`);
  }
}
