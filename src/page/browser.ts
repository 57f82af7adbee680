import { devNull } from "node:os";
import type { System } from "../engine/session.ts";
import { spawnToFiles } from "../process/spawn.ts";

/** A machine without a browser is no failure: the address has been printed. */
export function openBrowser(address: string, env: System["env"]): void {
  const opener = process.platform === "darwin" ? "open" : "xdg-open";
  spawnToFiles([opener, address], { env, stdin: "ignore", stdout: devNull, stderr: devNull })
    .on("error", () => {})
    .unref();
}
