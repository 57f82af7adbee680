import { createHash } from "node:crypto";
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { TestRun } from "../core/evidence/index.ts";
import { shortHash, tryOrUndefined } from "../lib/index.ts";
import { listPathsIn, readNote, resolvePackageFile, writeNote } from "../platform/files/index.ts";
import { isInstalledDependency } from "./local/file-kinds.ts";
import type { Workspace } from "./local/workspace.ts";
import { testCasesSchema, testRunSchema } from "./test-run-schema.ts";

const MOST_KEPT = 100;
const MOST_BYTES = 256 * 2 ** 20;

const wholeRunSchema = testRunSchema.extend({ cases: testCasesSchema });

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

  read(key: string): TestRun | undefined {
    return readNote(this.#locate(key), wholeRunSchema);
  }

  write(key: string, run: TestRun): void {
    // A full disk must not cost the result that is in hand.
    tryOrUndefined(() => writeNote(this.#locate(key), run, { durable: false }));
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
    return join(this.#folder, `${key}.json`);
  }
}
