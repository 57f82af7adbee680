import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import type { Gatekeeper } from "../actions/run.ts";
import { lockFolder, type Session } from "../engine/session.ts";
import { LandfallError } from "../errors.ts";
import { startDetached, untilHolding } from "../process/detach.ts";
import { showGate } from "../ui/gate.ts";
import { print } from "./terminal.ts";

export function gatekeeper({ yes, detach }: { yes?: boolean; detach?: boolean }): Gatekeeper {
  return {
    show: (gate) => print(`${showGate(gate)}\n`),
    async confirm(session) {
      if (!yes) await ask(session.system.signal);
      if (detach) await handOver(session);
      return !detach;
    },
  };
}

async function ask(signal: AbortSignal): Promise<void> {
  if (!process.stdin.isTTY) {
    throw new LandfallError("person", "There is no terminal to ask on, so nothing was started.", "Add --yes to start.");
  }
  const terminal = createInterface({ input: process.stdin, output: process.stdout, terminal: false });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const reply = await Promise.race([terminal.question("\nStart? [y/N] ", { signal }), closed]).finally(() =>
    terminal.close(),
  );
  if (!/^y(es)?$/i.test(reply.trim()))
    throw new LandfallError("person", "Nothing was started.", "Run it again when you are ready.");
}

/** Starts the same command again, with no terminal. */
async function handOver({ location, repo }: Session): Promise<void> {
  const [node = "", script = "", command = "", ...rest] = process.argv;
  const log = join(location.home, "run.log");
  const argv = [node, script, command, "--yes", ...rest.filter((word) => word !== "--detach")];
  const pid = startDetached(argv, log);
  await untilHolding(pid, lockFolder(repo, location.name));
  print(
    `\nRunning in the background (pid ${pid}), with its output in ${log}\nFollow it with \`landfall status\`, and end it with \`landfall stop\`.`,
  );
}
