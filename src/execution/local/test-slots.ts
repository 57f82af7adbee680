import { EventEmitter, once } from "node:events";
import { mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { hasErrorCode, quoteForShell, shortHash, tryOrUndefined } from "../../lib/index.ts";
import { listPathsIn } from "../../platform/files/index.ts";

const POLL_MS = 100;

/**
 * Limits the test runs at once, both Landfall's and those that agents start. A test slot is a symbolic link that names
 * its holder's LANDFALL_SLOT, because creating a link is atomic and works from a shell in any sandbox.
 */
export class TestSlots {
  /** An agent's sandbox has to allow writes to this folder. */
  readonly folder: string;
  readonly #scripts: string;
  readonly #names: string[];
  readonly #queue: LimitFunction;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  /** The number of short runs that wait. */
  #hurrying = 0;

  constructor(home: string, slots: number) {
    this.folder = join(home, "test-slots");
    this.#scripts = join(home, "bin");
    this.#names = Array.from({ length: slots }, (_, i) => String(i + 1));
    this.#queue = pLimit(slots);
  }

  async clear(): Promise<void> {
    await rm(this.folder, { recursive: true, force: true });
  }

  withSlot<T>(holder: number, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return this.#queue(async () => {
      while (this.#hurrying > 0 || !this.#take(holder)) await this.#waitForChange(signal);
      return work().finally(() => this.releaseAll(holder));
    });
  }

  /** A short run gets the next free slot. It takes no extra one, since tests may share a port or a database. */
  async withNextSlot<T>(holder: number, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    this.#hurrying++;
    try {
      while (!this.#take(holder)) await this.#waitForChange(signal);
    } finally {
      this.#hurrying--;
      this.#changes.emit("change");
    }
    return work().finally(() => this.releaseAll(holder));
  }

  /** This is also called after an agent's turn, since a killed test script cannot release its slot. */
  releaseAll(holder: number): void {
    for (const link of listPathsIn(this.folder)) {
      if (tryOrUndefined(() => readlinkSync(link)) === String(holder)) rmSync(link, { force: true });
    }
    this.#changes.emit("change");
  }

  /** Writes a script that runs the test command, with any further arguments, once it has a slot. Returns its path. */
  async writeScript(command: string, wrapper: string[] = []): Promise<string> {
    // Without the dashes, npm would take a flag for its own.
    const separator = /^npm (?:test|run [\w:.-]+)$/.test(command) ? " --" : "";
    const text = `#!/bin/sh
take() {
  for name in ${this.#names.join(" ")}; do
    slot=${quoteForShell(this.folder)}/$name
    [ "$(readlink "$slot")" = "$LANDFALL_SLOT" ] && return
    ln -s "$LANDFALL_SLOT" "$slot" 2>/dev/null && return
  done
  return 1
}
if [ -n "$LANDFALL_SLOT" ] && [ -w ${quoteForShell(this.folder)} ]; then
  until take; do sleep 1; done
  trap 'rm -f "$slot"' EXIT
fi
command=${quoteForShell(command)}
[ $# -eq 0 ] || command="$command${separator} \\"\\$@\\""
CI=true ${[...wrapper.map(quoteForShell), "sh"].join(" ")} -c "$command" sh "$@"
`;
    const path = join(this.#scripts, `test-${shortHash(text).slice(0, 6)}`);
    await Promise.all([this.#scripts, this.folder].map((folder) => mkdir(folder, { recursive: true })));
    await writeFile(path, text, { mode: 0o755, flag: "wx" }).catch((error) => {
      if (!hasErrorCode(error, "EEXIST")) throw error;
    });
    return path;
  }

  /** An agent's script gives up its slot without a word, so the wait also ends by itself. */
  async #waitForChange(signal: AbortSignal): Promise<void> {
    const poll = setTimeout(() => this.#changes.emit("change"), POLL_MS);
    await once(this.#changes, "change", { signal }).finally(() => clearTimeout(poll));
  }

  #take(holder: number): boolean {
    mkdirSync(this.folder, { recursive: true });
    for (const name of this.#names) {
      try {
        symlinkSync(String(holder), join(this.folder, name));
        return true;
      } catch (error) {
        if (!hasErrorCode(error, "EEXIST")) throw error;
      }
    }
    return false;
  }
}
