import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { findProgram } from "./programs.ts";

const run = promisify(execFile);
const NOBODY = { uid: 65534, gid: 65534 };

/**
 * Starts the `gitea` on PATH on loopback, with these users. The caller ends it with `stop`.
 * `api(user, method, path, body)` calls its API as one of them, and throws unless that succeeds.
 */
export async function startGitea(users) {
  const folder = mkdtempSync(join(tmpdir(), "landfall-gitea-"));
  const port = await findFreePort();
  const site = `http://127.0.0.1:${port}`;
  const config = join(folder, "app.ini");
  writeFileSync(config, formatSettings(port, site));

  // Gitea refuses to run as root, and nobody else can reach a program in root's home.
  const owner = process.getuid() === 0 ? NOBODY : undefined;
  const program = join(folder, "gitea");
  copyFileSync(findProgram("gitea") ?? assert.fail("These tests need gitea on PATH."), program);
  chmodSync(program, 0o755);
  if (owner) for (const path of [folder, config]) chownSync(path, owner.uid, owner.gid);
  const env = { PATH: "/usr/local/bin:/usr/bin:/bin", HOME: folder, GITEA_WORK_DIR: folder };
  const options = { ...owner, cwd: folder, env };
  const gitea = async (...args) => (await run(program, ["--config", config, ...args], options)).stdout;

  await gitea("migrate");
  const tokens = {};
  for (const name of users) {
    const account = ["--username", name, "--email", `${name}@example.com`, "--must-change-password=false"];
    const said = await gitea("admin", "user", "create", ...account, "--random-password", "--access-token");
    [tokens[name]] = /\b[0-9a-f]{40}\b/.exec(said);
  }

  const server = spawn(program, ["--config", config, "web"], { ...options, stdio: "ignore" });
  async function stop() {
    if (server.kill("SIGKILL")) await once(server, "exit");
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  while (!(await fetch(`${site}/api/healthz`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error("Gitea ended at its start.");
    await sleep(100);
  }

  async function api(user, method, path, body) {
    const headers = { authorization: `token ${tokens[user]}`, "content-type": "application/json" };
    const response = await fetch(`${site}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${method} ${path} with ${response.status}: ${text}`);
    return text && JSON.parse(text);
  }

  return { site, tokens, api, stop };
}

async function findFreePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** It calls no other host. Its pages are short, so that a few items fill several. */
const formatSettings = (port, site) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${site}
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 5
[cron.update_checker]
ENABLED = false
[log]
LEVEL = error
`;
