import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { findProgram } from "../support/programs.ts";

const NPM_SETTING =
  /^(npm_config_(registry|cache|userconfig|globalconfig|nodedir)|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|(https?|no)_proxy)$/i;
/** The last few are for npm's install scripts. */
const TOOLS = "git sh bash npm env ps cat chmod cp rm mkdir sed uname basename dirname ldd getconf".split(" ");

/** What npm needs to reach its registry and cache from another HOME. */
export function npmSettings() {
  const setting = (key) => execFileSync("npm", ["config", "get", key], { encoding: "utf8" }).trim();
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => NPM_SETTING.test(name))),
    ...Object.fromEntries(["registry", "cache", "userconfig"].map((key) => [`npm_config_${key}`, setting(key)])),
    npm_config_update_notifier: "false",
  };
}

export async function execute([program, ...args], cwd, env) {
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, output: stdout + stderr };
}

/** This checkout's files as a new repository, with nothing installed or built, on a machine that has no agent. */
export function freshCheckout() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "landfall-checkout-")));
  const [root, bin, temporary] = ["landfall", "bin", "tmp"].map((name) => join(folder, name));
  for (const made of [bin, temporary]) mkdirSync(made);
  symlinkSync(process.execPath, join(bin, "node"));
  for (const tool of TOOLS.filter(findProgram)) symlinkSync(findProgram(tool), join(bin, tool));
  const env = { ...npmSettings(), PATH: bin, HOME: folder, TMPDIR: temporary, GIT_CONFIG_NOSYSTEM: "1" };

  const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of files.toString().split("\0").filter(existsSync)) cpSync(file, join(root, file));
  const git = (...args) => execFileSync("git", args, { cwd: root, env });
  git("init", "-qb", "main");
  git("add", ".");
  git("-c", "user.name=Tester", "-c", "user.email=tester@example.invalid", "commit", "-qm", "Start");

  return {
    folder,
    root,
    env,
    git,
    run: (argv, cwd = root) => execute(argv, cwd, env),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
