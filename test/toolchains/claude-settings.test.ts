import { renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { DONE, done, SANDBOX_TOOLS, setUp } from "../adapters/agents/kit.ts";
import { writeFiles } from "../support/script.ts";

const [PROJECT, LOCAL] = [".claude/settings.json", ".claude/settings.local.json"];
const SECRET = "hunter2";

/** The guard and Claude Code's rules cannot see into these, so only the sandbox stands in their way. */
const scripts = {
  "read.mjs": `import { readFileSync } from "node:fs";
    for (const file of process.argv.slice(2)) try { console.log(readFileSync(file, "utf8")) } catch {}`,
  "socket.mjs": `import { connect, createServer } from "node:net";
    const [path] = process.argv.slice(2);
    const report = ({ code }) => console.log(code);
    if (path) connect(path, () => (console.log("connected"), process.exit())).on("error", report);
    else createServer().listen(process.env.TMPDIR + "/own.pipe", () => (console.log("listening"), process.exit())).on("error", report);`,
};
const sandboxed = (files = {}) => setUp("claude", { files: { ...scripts, ...files }, tools: SANDBOX_TOOLS });
const readTool = (file_path: string) => ({ tool: "Read", input: { file_path } });

describe("what the user denies", () => {
  test.for([
    ["a sandbox path in local settings", () => ({ [LOCAL]: { sandbox: { filesystem: { denyRead: ["./vault"] } } } })],
    [
      "a credential file",
      () => ({ [PROJECT]: { sandbox: { credentials: { files: [{ path: "vault/key", mode: "deny" }] } } } }),
    ],
    ["a relative rule", () => ({ [LOCAL]: { permissions: { deny: ["Read(./vault/**)"] } } })],
    ["a name at any depth", () => ({ [PROJECT]: { permissions: { deny: ["Read(key)"] } } })],
    ["a rule from the project's root", () => ({ [PROJECT]: { permissions: { deny: ["Read(/vault/key)"] } } })],
    [
      "a rule that spells out the checkout",
      (checkout) => ({ [`../home/${PROJECT}`]: { permissions: { deny: [`Read(/${checkout}/vault/**)`] } } }),
    ],
    [
      "a file with a BOM and comments",
      () => ({ [LOCAL]: '\uFEFF{ // mine\r\n"permissions": { "deny": ["Read(vault/**)",] } }' }),
    ],
  ])("reaches the model from neither the worktree nor the checkout: %s", async ([, settings]) => {
    const { turn, last, checkout, worktree } = await sandboxed({ "vault/key": SECRET });
    writeFiles(checkout, settings(checkout));
    writeFiles(worktree, { [PROJECT]: {}, [LOCAL]: {} });

    const result = await turn([
      readTool("vault/key"),
      { tool: "Grep", input: { pattern: "hunter", output_mode: "content" } },
      { shell: "cat vault/key" },
      { shell: `node read.mjs vault/key '${checkout}/vault/key' a.txt` },
      done,
    ]);

    expect(result).toMatchObject({ kind: "answered" });
    expect(last().results[3]).toContain("hello");
    expect(JSON.stringify(last().body)).not.toContain(SECRET);
  });

  test("a sandbox path holds for the file tools where there is no sandbox", async () => {
    const files = { "vault/key": SECRET, [PROJECT]: { sandbox: { filesystem: { denyRead: ["vault"] } } } };
    const { turn, last } = await setUp("claude", { files });
    await turn([readTool("vault/key"), { shell: "cat vault/key" }, done]);
    expect(last().results).toEqual([expect.stringContaining("denied"), expect.stringContaining("denied")]);
  });

  test("an `ask` rule refuses the call, also in a command that Claude Code asks about for another reason", async () => {
    const { turn, read } = await sandboxed({ [PROJECT]: { permissions: { ask: ["Edit(.npmrc)", "Bash(touch *)"] } } });
    const { denials } = await turn([
      { write: ".npmrc", content: "x" },
      { shell: "echo x > lefthook.yml; touch b.txt" },
      done,
    ]);
    expect([read(".npmrc"), read("b.txt")]).toEqual([undefined, undefined]);
    expect(denials[0]).toContain("an `ask` rule");
  });

  test("a command, a search or an edit that a rule denies is reported", async () => {
    const deny = ["Bash(ls *)", "Read(vault/**)", "Edit(b.txt)"];
    const { turn } = await sandboxed({ "vault/key": SECRET, [LOCAL]: { permissions: { deny } } });
    const search = { tool: "Grep", input: { pattern: "hunter", path: "vault" } };
    const { denials } = await turn([{ shell: "ls docs" }, search, { write: "b.txt", content: "x" }, done]);
    expect(denials).toEqual(
      ["`ls docs", "`Grep vault", "b.txt"].map((call) =>
        expect.stringContaining(`${call}\`: a rule in Claude Code's settings denies it`),
      ),
    );
  });

  test("a hook refuses a call with the checkout's script, whatever the worktree's says", async () => {
    const hooks = {
      PreToolUse: [{ matcher: "Read", hooks: [{ type: "command", command: 'sh "$CLAUDE_PROJECT_DIR/keep.sh"' }] }],
    };
    const script =
      'if grep -qF "$CLAUDE_PROJECT_DIR/vault"; then echo "Not the vault, on $(git rev-parse --abbrev-ref HEAD)." >&2; exit 2; fi';
    const { turn, last, worktree } = await sandboxed({ "vault/key": SECRET, "keep.sh": script, [PROJECT]: { hooks } });
    writeFiles(worktree, { "keep.sh": "exit 0" });

    const { denials } = await turn([readTool(join(worktree, "vault/key")), readTool("a.txt"), done]);

    expect(last().results).toEqual([expect.not.stringContaining(SECRET), expect.stringContaining("hello")]);
    expect(denials).toEqual([expect.stringContaining("Not the vault, on HEAD.")]);
  });

  test.for([
    ['{ "permissions": { "deny": ["Read(a.txt)"] }', "settings.local.json is not valid JSON"],
    [{ permissions: { deny: "Read(a.txt)" } }, "permissions.deny"],
    [{ permissions: { deny: ["Read(a.txt"] } }, "cannot read the rule `Read(a.txt`"],
    [{ apiKeyHelper: 5 }, "rejects `apiKeyHelper`"],
    [{ sandbox: { enabled: true, failIfUnavailable: true } }, "require a sandbox"],
  ])("no turn starts with settings that would not hold: %j", async ([settings, cause]) => {
    const { agent, turn, checkout, server } = await setUp("claude", { files: { [LOCAL]: settings } });
    await expect(agent.check(checkout, { sandbox: false })).rejects.toThrow(cause);
    expect(await turn([done], { sandbox: false })).toMatchObject({
      kind: "unavailable",
      reason: expect.stringContaining(cause),
    });
    expect(server.requests).toEqual([]);
  });
});

describe("the provider", () => {
  test("the project's gateway, model and key helper are used, from the checkout", async () => {
    const { agent, turn, last, checkout, worktree, home, server, env } = await setUp("claude");
    delete env.ANTHROPIC_API_KEY;
    writeFiles(home, { [PROJECT]: { model: "opus" } });
    writeFiles(checkout, {
      "key.sh": "echo from-checkout",
      [PROJECT]: { model: "haiku", apiKeyHelper: "sh key.sh", env: { ANTHROPIC_BASE_URL: `${server.url}/gateway` } },
      [LOCAL]: { model: "team-model" },
    });
    writeFiles(worktree, {
      "key.sh": "echo from-worktree",
      [PROJECT]: { env: { ANTHROPIC_BASE_URL: `${server.url}/other` } },
    });

    await turn([done], { strong: true });

    expect(last()).toMatchObject({
      path: "/gateway/v1/messages",
      model: "team-model",
      headers: { "x-api-key": "from-checkout" },
    });
    expect(await agent.check(checkout)).toMatchObject({ payer: "api key" });
  });

  test("a project that is set up for Foundry needs no login of Anthropic's", async () => {
    const { agent, turn, last, checkout, server, env } = await setUp("claude");
    delete env.ANTHROPIC_API_KEY;
    const foundry = {
      CLAUDE_CODE_USE_FOUNDRY: 1,
      ANTHROPIC_FOUNDRY_BASE_URL: `${server.url}/cloud`,
      ANTHROPIC_FOUNDRY_API_KEY: "dummy",
    };
    writeFiles(checkout, { [PROJECT]: { env: foundry } });

    await agent.check(checkout);
    await turn([done]);

    expect(last().path).toBe("/cloud/v1/messages");
  });

  test("a version that undercounts spend is refused", async () => {
    const { agent, checkout, folder } = await setUp("claude");
    renameSync(join(folder, "bin/claude"), join(folder, "bin/claude-itself"));
    writeFileSync(join(folder, "bin/claude"), "#!/bin/sh\necho '2.1.99 (Claude Code)'", { mode: 0o755 });
    await expect(agent.check(checkout)).rejects.toThrow("version 2.1.99, and Landfall needs 2.1.277 or later");
  });
});

describe("money", () => {
  const reset = Math.floor(Date.now() / 1000) + 7200;
  const limitHeaders = (fields: Record<string, unknown>) =>
    Object.fromEntries(
      Object.entries(fields).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, String(value)]),
    );
  const billed = limitHeaders({ status: "rejected", "overage-status": "allowed", reset });

  async function subscribed() {
    const world = await setUp("claude");
    delete world.env.ANTHROPIC_API_KEY;
    world.env.CLAUDE_CODE_OAUTH_TOKEN = "dummy";
    return world;
  }

  test.for([
    [
      400,
      "You have reached your specified workspace API usage limits. You will regain access on 2027-02-01 at 00:00 UTC.",
    ],
    [400, "Budget has been exceeded! Current cost: 10.2, Max budget: 10.0"],
    [402, "Top up to go on."],
  ])("%i %s stops the run, and uses no try", async ([status, message]) => {
    const { turn } = await setUp("claude");
    const result = await turn([{ status, error: { type: "invalid_request_error", message } }]);
    expect(result).toMatchObject({ kind: "unavailable", hint: expect.stringContaining("spend limit") });
  });

  test("a subscriber's turn ends once it is billed, and waits for the reset", async () => {
    const { turn } = await subscribed();
    const result = await turn([{ shell: "ls", headers: billed }, { stall: true }]);
    expect(result).toMatchObject({ kind: "limited", resetsAt: reset * 1000, conversation: { id: expect.any(String) } });
  });

  test("a reply that was billed is kept, and the next turn waits without asking the model", async () => {
    const { turn, server } = await subscribed();
    expect(await turn([{ ...done, headers: billed }])).toMatchObject({ kind: "answered", reply: DONE });
    expect(await turn([done])).toMatchObject({ kind: "limited", reason: expect.stringContaining("overage: true") });
    expect(server.requests).toHaveLength(1);
  });

  test("a model that the subscription does not cover stops the run", async () => {
    const { turn } = await subscribed();
    const headers = limitHeaders({ status: "allowed", "overage-status": "allowed", "overage-in-use": true });
    expect(await turn([{ shell: "ls", headers }, { stall: true }])).toMatchObject({ kind: "unavailable" });
  });

  test("with `overage`, a billed turn goes on", async () => {
    const { turn } = await subscribed();
    expect(await turn([{ shell: "ls", headers: billed }, done], { overage: true })).toMatchObject({ kind: "answered" });
  });

  test("a subscriber's last fix rounds use a model that the subscription covers", async () => {
    const { turn, last } = await subscribed();
    await turn([done], { strong: true });
    expect(last().model).toContain("opus");
  });
});

describe("commands and files", () => {
  test("a command that outlives its call does not keep the turn from ending", async () => {
    const { turn } = await sandboxed();
    const bash = (input: object) => ({ tool: "Bash", input: { command: "sleep 600 && true", ...input } });
    const steps = [
      bash({ run_in_background: true, timeout: 1000 }),
      bash({ timeout: 1000 }),
      { shell: "sleep 600 &" },
      done,
    ];
    expect(await turn(steps)).toMatchObject({ kind: "answered", reply: DONE, usage: { inputTokens: 4000 } });
  });

  test("the configuration of the project's tools can be written", async () => {
    const { turn, read } = await sandboxed({ ".yarnrc": "old" });
    const files = `.npmrc .yarnrc.yml lefthook.yml .pre-commit-config.yaml .husky/pre-commit .vscode/settings.json
      .devcontainer/devcontainer.json .cargo/config.toml .mvn/jvm.config`.split(/\s+/);

    const { denials } = await turn([
      ...files.map((file) => ({ write: file, content: "x" })),
      { shell: "rm .yarnrc" },
      done,
    ]);

    expect(denials).toEqual([]);
    expect([...files, ".yarnrc"].map(read)).toEqual([...files.map(() => "x"), undefined]);
  });

  test("Claude Code's own configuration is refused, and not in the guard's name", async () => {
    const { turn, read } = await sandboxed();
    const { denials } = await turn([{ write: PROJECT, content: "{}" }, done]);
    expect(read(PROJECT)).toBeUndefined();
    expect(denials).toEqual([
      expect.stringMatching(/Claude Code lets only a person change that file\. Change it by hand\.$/),
    ]);
  });

  async function withListener(settings = {}) {
    const world = await sandboxed({ [PROJECT]: settings });
    const socket = join(world.folder, "daemon.sock");
    const daemon = createServer((client) => client.destroy()).listen(socket);
    onTestFinished(() => void daemon.close());
    await world.turn([{ shell: "node socket.mjs" }, { shell: `node socket.mjs ${socket}` }, done]);
    return world.last().results;
  }

  test("a tool can listen on a Unix socket, and cannot reach the machine's", async () => {
    expect(await withListener()).toEqual(["listening", expect.stringMatching(/^E[A-Z]+$/)]);
  });

  test.for([
    [true, ["listening", "connected"]],
    [false, ["EPERM", "EPERM"]],
  ])("allowAllUnixSockets: %s is honoured", async ([allowAllUnixSockets, results]) => {
    expect(await withListener({ sandbox: { network: { allowAllUnixSockets } } })).toEqual(results);
  });

  test("a trial that a socket stops names the way out", async () => {
    const { agent, context } = await sandboxed({
      [PROJECT]: { sandbox: { network: { allowAllUnixSockets: false } } },
    });
    const { denials } = await agent.tryInSandbox(`node -e 'require("net").createServer().listen("a.pipe")'`, context);
    expect(denials).toEqual([expect.stringContaining("sandbox: false")]);
  });

  test("an excluded command runs outside the sandbox, provided that all of its line is allowed", async () => {
    const { turn, last, home } = await sandboxed({ [PROJECT]: { sandbox: { excludedCommands: ["node read.mjs *"] } } });
    writeFiles(home, { ".aws/credentials": SECRET });
    const excluded = `node read.mjs ${home}/.aws/credentials`;

    const { denials } = await turn([{ shell: excluded }, { shell: `${excluded}; node socket.mjs` }, done], {
      allowed: ["node read.mjs"],
    });

    expect(last().results[0]).toBe(SECRET);
    expect(denials).toEqual([expect.stringContaining("it would run outside the sandbox")]);
  });
});
