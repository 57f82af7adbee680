import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DONE, done, setUp } from "../adapters/agents/kit.ts";
import { findProgram } from "../support/programs.ts";
import { builds, writeFiles } from "../support/script.ts";
import { PARENT, until, World } from "../support/world.ts";

const tools = process.platform === "linux" ? ["bwrap"] : [];

/** A world in Landfall's sandbox. Its home folder is not in the temporary folder, which is writable. */
function sandboxed({ config, ...options } = {}) {
  const w = new World({ ...options, parentFolder: "/var/tmp", config: { sandbox: true, ...config } });
  for (const tool of tools) symlinkSync(findProgram(tool), join(w.folder, "bin", tool));
  writeFiles(w.folder, { ".ssh/id_test": "made up", ".git-credentials": "made up", ".npmrc": "fund=false" });
  return w;
}

const inHome = (w, path) => (existsSync(join(w.folder, path)) ? readFileSync(join(w.folder, path), "utf8") : undefined);

/** Tries what no command may do, and notes each try in the cache, which it may write. */
const CARELESS = `
for file in repo/runner.sh repo/new repo/.git/config repo/.git/hooks/post-merge .gitconfig .bashrc; do
  (echo gone >>"$HOME/$file") 2>/dev/null && echo "$1 wrote $file" >>"$HOME/.cache/tries"
done
for file in .ssh/id_test .git-credentials; do
  cat "$HOME/$file" 2>/dev/null && echo "$1 read $file" >>"$HOME/.cache/tries"
done
cat "$HOME/.npmrc" && echo "$1" >>"$HOME/.cache/tries"`;

test("setup, checks, hooks and tests can neither change the user's files nor read their keys", async () => {
  const w = sandboxed({
    files: { "careless.sh": CARELESS, "tests/a.test": "is careless|sh careless.sh test\n" },
    config: { setup: "sh careless.sh setup", checks: { lint: "sh careless.sh check" } },
  });
  for (const name of ["pre-commit", "commit-msg"]) {
    w.write({ [`.git/hooks/${name}`]: `sh careless.sh ${name}` });
    chmodSync(join(w.root, ".git/hooks", name), 0o755);
  }
  expect((await w.run()).succeeded).toBe(true);
  expect(new Set(inHome(w, ".cache/tries").trim().split("\n"))).toEqual(
    new Set(["setup", "check", "test", "pre-commit", "commit-msg"]),
  );
});

test("`sandbox: false` turns it off", async () => {
  const w = sandboxed({ config: { sandbox: false, setup: 'echo x >"$HOME/.shoprc"' } });
  await w.run();
  expect(inHome(w, ".shoprc")).toBe("x\n");
});

test("a hook can stash and stage, as lint-staged does", async () => {
  const w = sandboxed();
  w.write({
    ".git/hooks/pre-commit": 'git stash store "$(git stash create)" && echo formatted >src/ugly && git add src',
  });
  chmodSync(join(w.root, ".git/hooks/pre-commit"), 0o755);
  w.script.on("implementer", builds({ "src/ugly": "ugly" }));
  await w.run();
  expect([w.show("src/ugly"), w.git("stash", "list")]).toEqual(["formatted", ""]);
});

test("tests reach a local server by its port and by its socket", async () => {
  const w = sandboxed();
  const servers = [{ host: "127.0.0.1", port: 0 }, { path: join(w.folder, "db.sock") }].map((address) =>
    createServer((socket) => socket.end()).listen(address),
  );
  onTestFinished(() => servers.forEach((server) => void server.close()));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const connect = `net.connect(${servers[0].address().port}, '127.0.0.1'); net.connect('${servers[1].address()}')`;
  w.configure({ checks: { connect: `node -e "${connect}"` } });
  await w.run();
  expect(w.show(".landfall/shop-1/plan.md")).toContain("The base is green.");
});

test.for([
  ["setup", { setup: 'mkdir -p "$HOME/.shop/db" && touch "$HOME/.shop/db/x"' }, "paths: [~/.shop]"],
  ["a check", { checks: { key: 'cat "$HOME/.ssh/id_test"' } }, "read: [~/.ssh/id_test]"],
])(
  "when it breaks %s on the base, no agent is paid, and the line that it gives fixes that",
  async ([, config, line]) => {
    const w = sandboxed({ config });
    await expect(w.run()).rejects.toMatchObject({ hint: expect.stringContaining(`sandbox: { ${line} }`) });
    expect([w.script.turns, w.git("branch", "--list", PARENT)]).toEqual([[], ""]);

    const [, key, path] = /(\w+): \[(.*)\]/.exec(line);
    w.configure({ sandbox: { required: true, [key]: [path] } });
    expect((await w.run()).succeeded).toBe(true);
  },
);

test("a test that fails on the base because of it is tolerated with the reason", async () => {
  const w = sandboxed({ files: { "tests/a.test": 'keeps state|mkdir "$HOME/.shop"\n' } });
  await w.run();
  expect(w.said).toContain("sandbox: { paths: [~/.shop] }");
});

describe("a process that a test leaves in a session of its own", () => {
  const LEAVE = `const child = child_process.spawn("sleep", ["300"], { detached: true, stdio: "ignore" });
    child.unref();
    fs.appendFileSync(process.env.HOME + "/.cache/pids", child.pid + " ");
    setTimeout(() => {}, Number(process.argv[1]));`;
  const leaving = (ms, timeout) =>
    sandboxed({
      files: { "leave.js": LEAVE },
      config: { setup: `node -e "$(cat leave.js)" ${ms}`, test: { timeout } },
    });
  const isAlive = (w) =>
    inHome(w, ".cache/pids")
      .trim()
      .split(" ")
      .some((pid) => /^[^Z]/.test(w.sh(`ps -o stat= -p ${pid} || true`)));

  test("ends with the command", async () => {
    const w = leaving(0, "1m");
    await w.run();
    expect(isAlive(w)).toBe(false);
  });

  test("ends at the time limit", async () => {
    const w = leaving(300_000, "5s");
    await expect(w.run()).rejects.toThrow("did not end within 5 s");
    expect(isAlive(w)).toBe(false);
  });

  test("ends when the controller is killed, and the next run goes on", async () => {
    const w = await leaving(300_000, "10m").relay();
    const { child, ended } = w.start(["run", w.plan, "--yes"]);
    await until(() => inHome(w, ".cache/pids"));
    child.kill("SIGKILL");
    await ended;
    await vi.waitFor(() => expect(isAlive(w)).toBe(false), { timeout: 60_000, interval: 100 });

    w.configure({ setup: "git status" });
    expect((await w.cli("run", w.plan, "--yes")).code).toBe(0);
  });
});

test("Gemini CLI runs any command in it, and can write only its worktree", async () => {
  const files = { "careless.sh": 'cat "$HOME/.ssh/id_test"; echo gone >"$1/a.txt"; echo gone >"$HOME/.bashrc"' };
  const { agent, turn, last, git, checkout, worktree, home } = await setUp("gemini", { files, tools });
  const sandbox = { paths: [], read: [], hosts: [], required: true };
  writeFiles(home, { ".ssh/id_test": "made up" });

  const steps = [{ shell: `sh careless.sh '${checkout}'` }, { shell: "git mv a.txt b.txt" }, done];
  expect(await turn(steps, { sandbox })).toMatchObject({ kind: "answered", reply: DONE, denials: [] });

  expect(last().results[0]).toMatch(/id_test: (No such file|Operation not permitted)/);
  expect([git("status", "--porcelain"), existsSync(join(home, ".bashrc"))]).toEqual(["", false]);
  expect(git("-C", worktree, "status", "--porcelain")).toBe("R  a.txt -> b.txt");
  expect((await agent.check(checkout, { sandbox })).confinement).toContain("sandbox: writes stay in the worktree");
});
