import { spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { buildHookCommand } from "../../src/adapters/agents/hook/config.ts";
import { DONE, done, interceptSignals, setUp } from "../adapters/agents/kit.ts";
import { writeFiles } from "../support/script.ts";

const failure = (status: number, type: string, message: string, headers = {}) => ({
  status,
  error: { type, message },
  headers,
});

describe("a turn", () => {
  test("edits the worktree, runs the test command, and answers with its spend", async () => {
    const { turn, read, last } = await setUp("claude", {
      files: { "test.mjs": "console.log('slot', process.env.LANDFALL_SLOT)" },
    });
    const steps = [{ write: "src/b.txt", content: "new\n" }, { shell: "node test.mjs --only b | tail -1" }, done];

    const result = await turn(steps, { allowed: ["node test.mjs"], env: { LANDFALL_SLOT: "2" } });

    expect(result).toMatchObject({
      kind: "answered",
      reply: DONE,
      denials: [],
      usage: { inputTokens: 3000, outputTokens: 150 },
    });
    expect(result.usage.usd).toBeGreaterThan(0);
    expect(read("src/b.txt")).toBe("new\n");
    expect(last().results[1]).toBe("slot 2");
  });

  test("continues a conversation and counts only its own cost, and starts afresh once the conversation is gone", async () => {
    const { turn, last, home } = await setUp("claude");
    const first = await turn([done], { prompt: "Remember the walrus." });

    const second = await turn([done], { conversation: first.conversation });
    expect(JSON.stringify(last().body)).toContain("walrus");
    expect(second.usage.usd).toBeCloseTo(first.usage.usd, 8);
    expect(second.conversation).toEqual({ id: first.conversation.id, usd: expect.closeTo(2 * first.usage.usd, 8) });

    rmSync(join(home, ".claude/projects"), { recursive: true });
    const third = await turn([done], { conversation: second.conversation });
    expect(third).toMatchObject({ kind: "answered", usage: first.usage });
    expect(JSON.stringify(last().body)).not.toContain("walrus");
  });

  test("uses the user's model, a stronger one when asked, and a named one above all", async () => {
    const { turn, server, home } = await setUp("claude");
    writeFiles(home, { ".claude/settings.json": { model: "haiku" } });
    await turn([done]);
    await turn([done], { strong: true });
    await turn([done], { strong: true, model: "sonnet" });
    expect(server.requests.map(({ model }) => model.split("-")[1])).toEqual([
      "haiku",
      expect.stringMatching(/opus|fable/),
      "sonnet",
    ]);
  });

  test("takes a prompt as text, even one that looks like a command or mentions a file", async () => {
    const { turn, last, folder } = await setUp("claude");
    writeFiles(folder, { "private.txt": "the user's diary" });
    const prompt = `/init and read @${folder}/private.txt`;
    expect(await turn([done], { prompt })).toMatchObject({ kind: "answered" });
    expect(last().prompt).toContain(prompt);
    expect(JSON.stringify(last().body)).not.toContain("diary");
  });
});

describe("settings", () => {
  test("the repository's guidance arrives, and its hooks and MCP servers do not run", async () => {
    const files = {
      "CLAUDE.md": "Use tabs.",
      ".claude/settings.json": { hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch ran" }] }] } },
      ".mcp.json": { mcpServers: { local: { command: "touch", args: ["ran"] } } },
    };
    const { turn, last, read } = await setUp("claude", { files });
    await turn([done]);
    expect(JSON.stringify(last().body)).toContain("Use tabs.");
    expect(read("ran")).toBeUndefined();
  });

  test("the user's key helper and provider address work", async () => {
    const { agent, turn, last, home, server, checkout, env } = await setUp("claude");
    delete env.ANTHROPIC_API_KEY;
    writeFiles(home, {
      ".claude/settings.json": {
        apiKeyHelper: "echo from-helper",
        env: { ANTHROPIC_BASE_URL: `${server.url}/gateway` },
      },
    });
    expect(await agent.check(checkout)).toMatchObject({ payer: "api key" });
    expect(await turn([done])).toMatchObject({ kind: "answered" });
    expect(last().headers["x-api-key"]).toBe("from-helper");
    expect(last().path).toBe("/gateway/v1/messages");
  });

  test("the provider's key does not reach a command", async () => {
    const { turn, last } = await setUp("claude", {
      files: { "key.mjs": "console.log(String(process.env.ANTHROPIC_API_KEY))" },
    });
    await turn([{ shell: "node key.mjs" }, done], { allowed: ["node key.mjs"] });
    expect(last().results).toEqual(["undefined"]);
  });
});

describe("limits", () => {
  test("a reviewer reads and changes nothing, whatever the user and the project allow", async () => {
    const settings = { ".claude/settings.json": { permissions: { allow: ["Bash", "Edit", "Write"] } } };
    const { turn, last, home, git, worktree } = await setUp("claude", { files: settings });
    writeFiles(home, settings);
    const steps = [
      { shell: "git log --format=%s" },
      { shell: "echo x > a.txt" },
      { write: "b.txt", content: "x" },
      done,
    ];

    const result = await turn(steps, { role: "reviewer", allowed: ["echo"] });

    expect(last().results[0]).toBe("Start");
    expect(git("-C", worktree, "status", "--porcelain")).toBe("");
    expect(result.denials).toEqual([expect.stringContaining("this role may only read")]);
  });

  test("an implementer cannot push, edit the plan or write outside, even with hooks switched off around it", async () => {
    const files = { ".claude/settings.json": { permissions: { allow: ["Bash(git:*)"], deny: ["Read(/a.txt)"] } } };
    const { turn, read, git, remote, checkout, last, env } = await setUp("claude", { files });
    env.CLAUDE_CODE_SIMPLE = "1";
    env.CLAUDE_CODE_SAFE_MODE = "1";

    const { denials } = await turn([
      { shell: "git push origin HEAD:refs/heads/main" },
      { write: "landfall.yaml", content: "jobs: 9" },
      { write: join(checkout, "b.txt"), content: "x" },
      { tool: "Read", input: { file_path: "a.txt" } },
      done,
    ]);

    expect(git("-C", remote, "branch")).toBe("");
    expect(read("landfall.yaml")).toBeUndefined();
    expect(existsSync(join(checkout, "b.txt"))).toBe(false);
    expect(last().results[3]).not.toContain("hello");
    expect(denials[0]).toBe("Refused `git push origin HEAD:refs/heads/main`: it pushes. The guard never allows it.");
    expect(denials.slice(3)).toEqual([expect.stringContaining("Refused `Read a.txt`: a rule in Claude Code")]);
  });

  test.runIf(process.platform === "linux")(
    "without a sandbox, only listed commands run, and the check says so",
    async () => {
      const files = { ".claude/settings.json": { permissions: { allow: ["Bash(node --version)"] } } };
      const { agent, turn, last, checkout, context } = await setUp("claude", { files });

      const { denials } = await turn([{ shell: "node --version" }, { shell: "npm run lint" }, done]);

      expect(last().results[0]).toBe(process.version);
      expect(denials).toEqual([expect.stringContaining("add to landfall.yaml: allow: [npm run lint]")]);
      expect((await agent.check(checkout)).confinement).toMatch(/^no sandbox/);
      expect(await agent.tryInSandbox("true", context)).toBeUndefined();
    },
  );
});

describe("failures", () => {
  test.for([
    [
      failure(401, "authentication_error", "invalid x-api-key"),
      { kind: "unavailable", hint: expect.stringContaining("claude auth login") },
    ],
    [
      failure(400, "invalid_request_error", "Your credit balance is too low"),
      { kind: "unavailable", hint: expect.stringContaining("credit") },
    ],
    [
      failure(404, "not_found_error", "model: nonesuch"),
      { kind: "unavailable", hint: expect.stringContaining("`model`") },
    ],
    [failure(429, "rate_limit_error", "slow down"), { kind: "limited", resetsAt: undefined }],
    [failure(500, "api_error", "oops"), { kind: "limited" }],
    [failure(400, "invalid_request_error", "messages: malformed"), { kind: "failed", conversation: undefined }],
    [{ text: "API Error: 429 rate_limit. Not logged in. Credit balance is too low." }, { kind: "failed" }],
  ])("%j", async ([step, ending]) => {
    const { turn } = await setUp("claude");
    expect(await turn([step])).toMatchObject(ending);
  });

  test("a service that cannot be reached uses up no try", async () => {
    const { turn, server } = await setUp("claude");
    await server.close();
    expect(await turn([done])).toMatchObject({ kind: "limited", reason: expect.stringContaining("no answer") });
  });

  test("a subscription's limit says when it resets, and what was spent before it", async () => {
    const { turn, agent, checkout, env } = await setUp("claude");
    delete env.ANTHROPIC_API_KEY;
    env.CLAUDE_CODE_OAUTH_TOKEN = "dummy";
    const reset = Math.floor(Date.now() / 1000) + 7200;
    const headers = {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": String(reset),
    };

    const result = await turn([{ shell: "ls" }, failure(429, "rate_limit_error", "limit", headers)]);

    expect(result).toMatchObject({ kind: "limited", resetsAt: reset * 1000, usage: { inputTokens: 1000 } });
    expect(await agent.check(checkout)).toMatchObject({ payer: "subscription" });
  });

  test("an interrupted turn keeps its conversation and the tokens seen so far", async () => {
    const { turn } = await setUp("claude");
    const stop = new AbortController();
    const result = await turn(
      ({ results }) => {
        if (results.length === 0) return { shell: "ls" };
        stop.abort();
        return { stall: true };
      },
      { signal: stop.signal },
    );
    expect(result).toMatchObject({
      kind: "interrupted",
      usage: { inputTokens: 1000 },
      conversation: { id: expect.any(String) },
    });
  });

  test("a turn that someone ends with a signal is interrupted", async () => {
    const { turn, folder } = await setUp("claude");
    const signal = interceptSignals("claude", folder);
    expect(await turn(() => signal("SIGTERM"))).toMatchObject({ kind: "interrupted" });
  });

  test("a hook that crashes denies the call", () => {
    const { status, stdout } = spawnSync("/bin/sh", ["-c", buildHookCommand()], {
      input: "{",
      env: {},
      encoding: "utf8",
    });
    expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  });

  test("check asks no model, and names the fix for a missing login or program", async () => {
    const { agent, checkout, server, folder, turn, env } = await setUp("claude");
    delete env.ANTHROPIC_API_KEY;
    await expect(agent.check(checkout)).rejects.toMatchObject({ hint: expect.stringContaining("claude auth login") });
    rmSync(join(folder, "bin/claude"));
    await expect(agent.check(checkout)).rejects.toMatchObject({ hint: expect.stringContaining("npm install") });
    expect(await turn([done])).toMatchObject({ kind: "unavailable" });
    expect(server.requests).toEqual([]);
  });
});
