import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { GitHubForge } from "../support/forges/github.ts";
import { findProgram } from "../support/programs.ts";
import { writeFiles } from "../support/script.ts";
import { World } from "../support/world.ts";
import { stabilize } from "./transcripts.ts";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const SAVED_FILE = /[Ss]ave this as `(?<path>[^`]+)`:\n\n```\w+\n(?<text>.*?)^```$/;
const COMMAND = /^\$ (?<command>[^\n]+)\n(?<shown>.*?)(?=^\$ |^```$)/;
const ON_FORGE = /^> (?<comment>[^\n]+)$|(?<merge>Press the merge button)/;
/** A step is a file that the reader saves, a command with the output that the page shows, or something done on the forge. */
const STEP = new RegExp(`${SAVED_FILE.source}|${COMMAND.source}|${ON_FORGE.source}`, "gms");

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

/** A local server stands in for the reader's repository on GitHub, and takes its place in commands and their output. */
async function connectForge({ folder, env }) {
  const forge = (await new GitHubForge().start()).follow(join(folder, "remote.git"));
  const git = (...args) => execFileSync("git", args, { cwd: folder, env });
  git("init", "--quiet", "--bare", "--initial-branch=main", "remote.git");
  git("config", "--global", `url.${folder}/remote.git.insteadOf`, forge.remoteUrl);
  Object.assign(env, forge.env, { GITHUB_SERVER_URL: forge.url });
  const [shown, local] = ["https://github.com/you/titles", `${forge.url}/acme/shop`];
  return {
    localize: (command) => command.replace(shown, local),
    disguise: (output) => output.replaceAll(local, shown).replace(/\bowner:/g, "you:"),
    comment: (text) => forge.comment("owner", text),
    merge() {
      git("-C", "remote.git", "update-ref", "refs/heads/main", forge.pulls[0].branch);
      forge.end("merged");
    },
  };
}

function toPattern(shown) {
  const parts = shown.split(/^\.\.\.\n/m).map((part) => part.replace(/[^\w\s]/g, "\\$&"));
  return new RegExp(`^${parts.join("(?:.*\\n)*")}$`);
}

test("each command of the tutorial prints what the page shows", async () => {
  const machine = createMachine();
  const { cwd, env } = machine;
  const forge = await connectForge(machine);
  const exitCodes = [];

  for (const { groups } of readFileSync(here("../../docs/tutorial.md"), "utf8").matchAll(STEP)) {
    const { path, text, command, shown, comment, merge } = groups;
    if (path) writeFiles(cwd, { [path]: text });
    if (comment) forge.comment(comment);
    if (merge) forge.merge();
    if (!command) continue;
    const child = spawn("sh", ["-c", `exec 2>&1 </dev/null; ${forge.localize(command)}`], { cwd, env });
    const [stdout, [status]] = await Promise.all([readAll(child.stdout), once(child, "close")]);
    expect(stabilize(forge.disguise(stdout), machine).replace(/\n+$/, "\n"), command).toMatch(toPattern(shown));
    exitCodes.push(status);
    if (command === "landfall init") {
      const config = readFileSync(join(cwd, "landfall.yaml"), "utf8");
      writeFiles(cwd, { "landfall.yaml": config.replace("agent: claude", "agent: { command: [scripted-agent] }") });
    }
  }

  expect(exitCodes.filter((code) => code !== 0)).toEqual([3]);
  expect(exitCodes).toHaveLength(17);
});
