import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { writeFiles } from "../support/script.ts";
import { World } from "../support/world.ts";
import { findProgram } from "../toolchains/checkout.ts";
import { stabilize } from "./transcripts.ts";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const SAVED_FILE = /[Ss]ave this as `(?<path>[^`]+)`:\n\n```\w+\n(?<text>.*?)^```$/;
const COMMAND = /^\$ (?<command>[^\n]+)\n(?<shown>.*?)(?=^\$ |^```$)/;
/** A step is a file that the reader saves, or a command with the output that the page shows for it. */
const STEP = new RegExp(`${SAVED_FILE.source}|${COMMAND.source}`, "gms");

/** An empty folder, on a machine that has `landfall` and the tutorial's scripted agent, and no real agent. */
function createMachine() {
  const { folder, env } = new World();
  const programs = { landfall: here("../../dist/bin/landfall.cjs"), "scripted-agent": here("tutorial-agent.mjs") };
  for (const [name, path] of Object.entries(programs)) {
    writeFileSync(join(env.PATH, name), `#!/bin/sh\nexec node '${path}' "$@"\n`, { mode: 0o755 });
  }
  symlinkSync(findProgram("npm"), join(env.PATH, "npm"));
  const offline = { npm_config_offline: "true", npm_config_audit: "false", npm_config_update_notifier: "false" };
  return { folder, cwd: join(folder, "titles"), env: { ...env, ...offline, LANDFALL_HOME: undefined, COLUMNS: "100" } };
}

function toPattern(shown) {
  const parts = shown.split(/^\.\.\.\n/m).map((part) => part.replace(/[^\w\s]/g, "\\$&"));
  return new RegExp(`^${parts.join("(?:.*\\n)*")}$`);
}

test("each command of the tutorial prints what the page shows", () => {
  const machine = createMachine();
  const { cwd, env } = machine;
  const exitCodes = [];

  for (const { groups } of readFileSync(here("../../docs/tutorial.md"), "utf8").matchAll(STEP)) {
    const { path, text, command, shown } = groups;
    if (path) {
      writeFiles(cwd, { [path]: text });
      continue;
    }
    const { status, stdout } = spawnSync("sh", ["-c", `exec 2>&1; ${command}`], { cwd, env, encoding: "utf8" });
    expect(stabilize(stdout, machine).replace(/\n+$/, "\n"), command).toMatch(toPattern(shown));
    exitCodes.push(status);
    if (command === "landfall init") {
      const config = readFileSync(join(cwd, "landfall.yaml"), "utf8");
      writeFiles(cwd, { "landfall.yaml": config.replace("agent: claude", "agent: { command: [scripted-agent] }") });
    }
  }

  expect(exitCodes).toEqual([0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0]);
});
