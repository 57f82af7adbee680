import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasErrorCode, quoteForShell, shortHash } from "../../lib/index.ts";
import type { SlotPlace } from "./run-in-slot.ts";
import type { Workspace } from "./workspace.ts";

// An agent runs the tests through a script, which asks Landfall for a test slot. They talk through empty files that
// are named after LANDFALL_SLOT, because that works from a shell in any sandbox:
//
//   served   Landfall is listening. Without this file, the script does not wait.
//   wanted   The script waits.
//   offered  Landfall holds a slot for the script, which takes the offer by renaming it.
//   taken    The tests are running, until the script removes this file.

type Files = Record<"served" | "wanted" | "offered" | "taken", string>;

const POLL_MS = 100;
/** An agent may have killed a script that was waiting, so an offer lapses. */
const OFFER_MS = 2000;

type Place = Pick<SlotPlace, "path">;

/** The scripts lie beside the pool, which outlasts a worker's jobs, since a conversation remembers their paths. */
const locatePoolHome = ({ path }: Place) => dirname(dirname(path));

/** An agent's sandbox has to allow writes to this folder. */
export const locateSlotRequests = (slot: Place): string => join(locatePoolHome(slot), "test-slots");

/** Writes a script that runs the test command, with any further arguments, once it has a slot. Returns its path. */
export async function writeTestScript(slot: Place, command: string, wrapper: string[] = []): Promise<string> {
  // Without the dashes, npm would take a flag for its own.
  const separator = /^npm (?:test|run [\w:.-]+)$/.test(command) ? " --" : "";
  const text = `#!/bin/sh
slot=${quoteForShell(locateSlotRequests(slot))}/$LANDFALL_SLOT
until [ -e "$slot.taken" ] || mv "$slot.offered" "$slot.taken" 2>/dev/null; do
  [ -w "$slot.served" ] && touch "$slot.wanted" || break
  sleep 0.1
done
rm -f "$slot.wanted"
trap 'rm -f "$slot.taken"' EXIT
trap 'exit 1' HUP INT TERM
command=${quoteForShell(command)}
[ $# -eq 0 ] || command="$command${separator} \\"\\$@\\""
CI=true ${[...wrapper.map(quoteForShell), "sh"].join(" ")} -c "$command" sh "$@"
`;
  const path = join(locatePoolHome(slot), "bin", `test-${shortHash(text).slice(0, 6)}`);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text, { mode: 0o755, flag: "wx" }).catch((error) => {
    if (!hasErrorCode(error, "EEXIST")) throw error;
  });
  return path;
}

/** Takes test slots for a worktree's scripts while a turn lasts. The end of the turn frees a killed script's slot. */
export async function serveTestScripts<T>(
  workspace: Pick<Workspace, "testSlots" | "config">,
  slot: Place & Pick<SlotPlace, "number">,
  turn: () => Promise<T>,
): Promise<T> {
  const folder = locateSlotRequests(slot);
  const locate = (name: string) => join(folder, `${slot.number}.${name}`);
  const files = {
    served: locate("served"),
    wanted: locate("wanted"),
    offered: locate("offered"),
    taken: locate("taken"),
  };
  const removeAll = () => {
    for (const file of Object.values(files)) removeFile(file);
  };
  mkdirSync(folder, { recursive: true });
  removeAll();
  createFile(files.served);

  const end = new AbortController();
  // If serving fails, as on a full disk, the scripts must not wait for ever.
  const serving = serveRequests(workspace, files, end.signal).catch(removeAll);
  try {
    return await turn();
  } finally {
    end.abort();
    await serving;
  }
}

/** Ends only by throwing. */
async function serveRequests(
  { testSlots, config }: Pick<Workspace, "testSlots" | "config">,
  { wanted, offered, taken }: Files,
  signal: AbortSignal,
): Promise<never> {
  const waitWhile = async (condition: () => boolean) => {
    while (condition()) await sleep(POLL_MS, undefined, { signal });
  };
  for (;;) {
    await waitWhile(() => !existsSync(wanted));
    await testSlots.withSlot({ limit: config.test.slots, isShort: false, signal }, async () => {
      removeFile(wanted);
      createFile(offered);
      const lapse = Date.now() + OFFER_MS;
      await waitWhile(() => existsSync(offered) && Date.now() < lapse);
      removeFile(offered);
      await waitWhile(() => existsSync(taken));
    });
  }
}

/** The folder is the agent's to write, so no link in it is followed. */
const createFile = (path: string) => writeFileSync(path, "", { flag: "wx" });

const removeFile = (path: string) => rmSync(path, { recursive: true, force: true });
