import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sandboxSchema } from "../../src/config/sandbox.ts";
import { locateSlotRequests, serveTestScripts, writeTestScript } from "../../src/execution/local/test-script.ts";
import { TestSlots } from "../../src/execution/local/test-slots.ts";
import { done, interceptSignals, SANDBOX_TOOLS, setUp } from "../adapters/agents/kit.ts";
import { writeFiles } from "../support/script.ts";

const tools = [...SANDBOX_TOOLS, "curl"];

/** The guard cannot see into a script, so only the sandbox stands in its way. */
const files = {
  "write.mjs": `import { writeFileSync } from "node:fs"; for (const file of process.argv.slice(2)) writeFileSync(file, "x");`,
  "read.mjs": `import { readFileSync } from "node:fs";
    for (const file of process.argv.slice(2)) try { console.log(readFileSync(file, "utf8")) } catch {}`,
  "serve.mjs": `
    import { execSync } from "node:child_process";
    import { createServer } from "node:net";
    const server = createServer().listen(0, "127.0.0.1", () => server.close(() => console.log(execSync("echo served") + "")));`,
};

describe.for(["claude", "codex"] as const)("%s in its sandbox", (choice) => {
  async function sandboxed() {
    const world = await setUp(choice, { files, tools });
    const [slots, cache, other] = ["test slots", "home/.npm", "other"].map((name) => join(world.folder, name));
    for (const made of [slots, cache, other]) mkdirSync(made);
    return { ...world, slots, cache, other, sandbox: sandboxSchema.parse({ paths: [slots] }) };
  }

  test("runs any command, and writes only the worktree, package caches and the configured paths", async () => {
    const { agent, turn, last, git, checkout, worktree, slots, cache, other, sandbox } = await sandboxed();
    const steps = [
      { shell: `node write.mjs "$(echo b.txt)" '${slots}/1' ${cache}/tarball && node serve.mjs` },
      { shell: `node write.mjs ${other}/file` },
      { shell: `node write.mjs '${checkout}/a.txt'` },
      done,
    ];

    const { denials } = await turn(steps, { sandbox });

    expect(last().results[0]).toContain("served");
    expect([join(slots, "1"), join(cache, "tarball"), join(other, "file")].map(existsSync)).toEqual([
      true,
      true,
      false,
    ]);
    expect([git("status", "--porcelain"), git("-C", worktree, "status", "--porcelain")]).toEqual(["", "?? b.txt"]);
    expect(denials).toEqual([
      expect.stringContaining(`sandbox: { paths: [${other}] }`),
      expect.stringContaining("never allows"),
    ]);
    expect((await agent.check(checkout)).confinement).toContain("sandbox: writes stay in the worktree");
  });

  test("gets a test slot through its script", async () => {
    const { turn, last, folder } = await sandboxed();
    const slot = { path: join(folder, "plan/worktrees/1"), number: 7 };
    const workspace = {
      testSlots: new TestSlots({ commonDir: folder }, "run", () => {}),
      config: { test: { slots: 1 } },
    };
    const script = await writeTestScript(slot, `[ -e ${locateSlotRequests(slot)}/7.taken ] && echo "has a slot"`);
    const options = {
      sandbox: sandboxSchema.parse({ paths: [locateSlotRequests(slot)] }),
      env: { LANDFALL_SLOT: "7" },
    };

    await serveTestScripts(workspace, slot, () => turn([{ shell: script }, done], options));

    expect(last().results[0]).toContain("has a slot");
  });

  test("cannot read the usual credential files, apart from an install's and those that the config opens", async () => {
    const { turn, last, home } = await sandboxed();
    const secrets = {
      ".ssh/id": "ssh-key",
      ".pypirc": "pypi-token",
      ".kube/config": "kube-token",
      ".netrc": "registry-token",
    };
    writeFiles(home, secrets);
    const shell = `node read.mjs ${Object.keys(secrets)
      .map((file) => join(home, file))
      .join(" ")}`;

    await turn([{ shell }, done], { sandbox: sandboxSchema.parse({ read: ["~/.kube"] }) });

    expect(last().results[0].match(/ssh-key|(pypi|kube|registry)-token/g)).toEqual(["kube-token", "registry-token"]);
  });

  test("`sandbox: false` turns it off, and then only listed commands run", async () => {
    const { agent, turn, checkout, context, other } = await sandboxed();
    const steps = [{ shell: `node write.mjs ${other}/file` }, { shell: "node serve.mjs" }, done];

    const { denials } = await turn(steps, { sandbox: false, allowed: ["node write.mjs"] });

    expect(existsSync(join(other, "file"))).toBe(true);
    expect(denials).toEqual([expect.stringContaining("allow: [node serve.mjs]")]);
    expect((await agent.check(checkout, { sandbox: false })).confinement).toMatch(/^no sandbox \(`sandbox: false`/);
    expect(await agent.tryInSandbox("true", { ...context, sandbox: false })).toBeUndefined();
  });

  test("a command can be tried in it without a model", async () => {
    const { agent, context, server, slots, other, sandbox } = await sandboxed();
    const tryOut = (command: string) => agent.tryInSandbox(command, { ...context, sandbox });

    expect(await tryOut(`node write.mjs '${slots}/1' && node serve.mjs`)).toEqual({
      passed: true,
      output: expect.stringContaining("served"),
      denials: [],
    });
    expect(await tryOut(`node write.mjs ${other}/file`)).toMatchObject({
      passed: false,
      denials: [expect.stringContaining(`paths: [${other}]`)],
    });
    expect(server.requests).toEqual([]);
  });

  test("a turn that is cut short in the middle of a command leaves no stray file", async () => {
    const { turn, git, worktree } = await sandboxed();
    const stop = new AbortController();
    const running = turn([{ shell: "touch started; sleep 100" }, done], { signal: stop.signal });
    await expect.poll(() => existsSync(join(worktree, "started")), { timeout: 60_000 }).toBe(true);
    stop.abort();

    expect(await running).toMatchObject({ kind: "interrupted" });
    expect(git("-C", worktree, "status", "--porcelain")).toBe("?? started");
  });

  test.runIf(process.platform === "linux")("where it does not work, only listed commands run", async () => {
    const { agent, turn, read, checkout, folder } = await setUp(choice, { files, tools: ["socat"] });
    const bin = join(folder, "bin");
    renameSync(join(bin, "codex"), join(bin, "real-codex"));
    writeFileSync(join(bin, "codex"), '#!/bin/sh\n[ "$1" != sandbox ] && exec real-codex "$@"', { mode: 0o755 });
    writeFileSync(join(bin, "bwrap"), "#!/bin/sh\nexit 1", { mode: 0o755 });

    const { denials } = await turn([{ shell: "node write.mjs b.txt" }, { shell: "node serve.mjs" }, done], {
      allowed: ["node write.mjs"],
    });

    expect(read("b.txt")).toBe("x");
    expect(denials).toEqual([expect.stringContaining("allow: [node serve.mjs]")]);
    expect((await agent.check(checkout)).confinement).toMatch(/^no sandbox/);
  });
});

test("killing Claude Code outright leaves nothing in the worktree, and no lock in the user's repository", async () => {
  const settings = { ".claude/settings.json": { permissions: { deny: ["Edit(docs/new.md)"] } } };
  const { turn, git, worktree, folder } = await setUp("claude", { files: settings, tools });
  const signal = interceptSignals("claude", folder);
  const running = turn([{ shell: "cd docs" }, { shell: "touch started; sleep 100" }, done]);
  await expect.poll(() => existsSync(join(worktree, "docs/started")), { timeout: 60_000 }).toBe(true);
  signal("SIGKILL");

  expect(await running).toMatchObject({ kind: "interrupted" });
  expect(git("-C", worktree, "status", "--porcelain")).toBe("?? docs/started");
  expect(() => git("config", "user.name", "Me")).not.toThrow();
});

test("Claude Code's sandbox reaches only the hosts that it is given, and keeps the plan from a script", async () => {
  const { turn, last, server, read } = await setUp("claude", { files, tools });
  const fetchFromServer = { shell: `curl -sS --noproxy '' ${server.url}/page` };

  const { denials } = await turn([fetchFromServer, { shell: "node write.mjs docs/plan.md" }, done]);
  expect(denials).toContainEqual(expect.stringContaining('sandbox: { hosts: ["127.0.0.1"] }'));
  expect(read("docs/plan.md")).toBe("the plan\n");

  await turn([fetchFromServer, done], { sandbox: sandboxSchema.parse({ hosts: ["127.0.0.1"] }) });
  expect(last().results).toEqual(["{}"]);
});
