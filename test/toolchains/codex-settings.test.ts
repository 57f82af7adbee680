import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { watchForOverage } from "../../src/adapters/agents/codex/billing.ts";
import { done, setUp } from "../adapters/agents/kit.ts";
import { writeFiles } from "../support/script.ts";

const CONFIG = ".codex/config.toml";
const SECRET = "hunter2";

async function configured(files = {}) {
  const world = await setUp("codex", { files: { "vault/key": SECRET, ...files } });
  const base = readFileSync(join(world.home, CONFIG), "utf8");
  return {
    ...world,
    /** TOML wants its plain keys before its tables. */
    configure: (keys: string, tables = "") => writeFiles(world.home, { [CONFIG]: `${keys}\n${base}\n${tables}\n` }),
    trust: `[projects."${world.checkout}"]\ntrust_level = "trusted"`,
  };
}

const USE_MINE = 'default_permissions = "mine"';
const profile = (filesystem: string) => `[permissions.mine]\nextends = ":workspace"\nfilesystem = { ${filesystem} }`;
const DENY_VAULT = profile('":workspace_roots" = { vault = "deny" }');

describe("what the user denies", () => {
  const cases = {
    "their profile": ({ configure }) => configure(USE_MINE, DENY_VAULT),
    "a glob": ({ configure }) =>
      configure(USE_MINE, profile('glob_scan_max_depth = 3, ":workspace_roots" = { "**/key" = "deny" }')),
    "a path in the checkout": ({ configure, checkout }) => configure(USE_MINE, profile(`"${checkout}/vault" = "deny"`)),
    "a profile that theirs extends": ({ configure }) =>
      configure('default_permissions = "child"', `${DENY_VAULT}\n[permissions.child]\nextends = "mine"`),
    "a trusted project": ({ configure, trust, checkout }) => {
      configure("", trust);
      writeFiles(checkout, { [CONFIG]: `${USE_MINE}\n${DENY_VAULT}` });
    },
    "a project that is not trusted": ({ checkout }) =>
      writeFiles(checkout, { [CONFIG]: `\uFEFF${USE_MINE}\r\n${DENY_VAULT}` }),
  };

  test.for(Object.keys(cases))("reaches the model from neither the worktree nor the checkout: %s", async (name) => {
    const world = await configured();
    cases[name](world);

    await world.turn([{ shell: `cat vault/key '${world.checkout}/vault/key' a.txt; touch b.txt` }, done]);

    expect(world.last().results[0]).toContain("hello");
    expect(world.last().results[0]).not.toContain(SECRET);
    expect(world.git("-C", world.worktree, "status", "--porcelain")).toBe("?? b.txt");
  });

  test("holds for a reviewer, in a continued conversation too", async () => {
    const { turn, last, configure } = await configured();
    configure(USE_MINE, DENY_VAULT);
    const { conversation } = await turn([done], { role: "reviewer" });
    await turn([{ shell: "cat vault/key a.txt" }, done], { role: "reviewer", conversation });
    expect(last().results[0]).toMatch(/Permission denied|not permitted/);
  });

  test("a profile that lists all that may be read is kept", async () => {
    const { turn, last, configure, home, read } = await configured();
    const programs = `"${join(import.meta.dirname, "../../node_modules")}" = "read"\n"${join(home, "../bin")}" = "read"`;
    configure(USE_MINE, `[permissions.mine.filesystem]\n":minimal" = "read"\n${programs}`);
    writeFiles(home, { diary: SECRET });
    await turn([{ shell: `cat ${home}/diary; echo x > b.txt` }, done]);
    expect([last().results[0].includes(SECRET), read("b.txt")]).toEqual([false, "x\n"]);
  });

  test("a network that they turned off stays off", async () => {
    const { agent, turn, last, configure, checkout, server } = await configured({
      "get.mjs": "fetch(process.argv[2]).then(() => console.log('reached'))",
    });
    configure("sandbox_workspace_write.network_access = false");
    await turn([{ shell: `node get.mjs ${server.url}` }, done]);
    expect(last().results[0]).toContain("fetch failed");
    expect((await agent.check(checkout)).confinement).toContain("the network is off");
  });

  test("their choice of no sandbox does not open Landfall's", async () => {
    const { turn, last, configure, home } = await configured();
    configure('sandbox_mode = "danger-full-access"');
    writeFiles(home, { ".ssh/id": SECRET });
    await turn([{ shell: `cat ${home}/.ssh/id a.txt` }, done]);
    expect(last().results[0]).toContain("hello");
    expect(last().results[0]).not.toContain(SECRET);
  });

  test("a rule forbids a command, from the user's folder and from the checkout's", async () => {
    const rule = (program: string, decision: string) =>
      `prefix_rule(pattern = ["${program}"], decision = "${decision}")`;
    const { turn, read, home, worktree } = await configured({ ".codex/rules/team.rules": rule("mkdir", "prompt") });
    writeFiles(home, { ".codex/rules/default.rules": rule("touch", "forbidden") });
    writeFiles(worktree, { ".codex/rules/team.rules": "" });

    const { denials } = await turn([
      { shell: "ls && env touch b.txt" },
      { shell: "mkdir c" },
      { shell: "echo x > d.txt" },
      done,
    ]);

    expect([read("b.txt"), read("d.txt")]).toEqual([undefined, "x\n"]);
    expect(denials).toEqual([expect.stringContaining("a Codex rule"), expect.stringContaining("a Codex rule")]);
  });

  test.for([
    [{ [CONFIG]: "model = = 1" }, "rejects its configuration"],
    [{ ".codex/rules/a.rules": 'prefix_rule(("forbidden"' }, "rejects its rules"],
    [{ [CONFIG]: `${USE_MINE}\n${DENY_VAULT}` }, "denies some paths"],
  ])("no turn starts with settings that would not hold: %j", async ([files, cause]) => {
    const { turn, configure, trust, server } = await configured(files);
    configure("", trust);
    expect(await turn([done], { sandbox: false })).toMatchObject({
      kind: "unavailable",
      reason: expect.stringContaining(cause),
    });
    expect(server.requests).toEqual([]);
  });
});

test("a trusted project's model is used, from the checkout, and its MCP server is not", async () => {
  const settings = 'model = "team-model"\n[mcp_servers.theirs]\ncommand = "false"\nrequired = true';
  const { turn, last, configure, trust, worktree } = await configured({ [CONFIG]: settings });
  configure("", trust);
  writeFiles(worktree, { [CONFIG]: 'model = "dearer"' });
  expect(await turn([done])).toMatchObject({ kind: "answered" });
  expect(last().model).toBe("team-model");
});

describe("money", () => {
  test.for(["workspace_owner_credits_depleted", "workspace_member_usage_limit_reached"])(
    "%s stops the run, and uses no try",
    async (type) => {
      const { turn } = await configured();
      const step = {
        status: 429,
        error: { type: "usage_limit_reached" },
        headers: { "x-codex-rate-limit-reached-type": type },
      };
      expect(await turn([step])).toMatchObject({ kind: "unavailable", hint: expect.stringContaining("spend cap") });
    },
  );

  const reset_at = Math.floor(Date.now() / 1000) + 7200;

  /** A ChatGPT login with credits, and a stand-in for the service that reports its use. */
  async function subscribed(usedPercent: () => number) {
    const world = await configured();
    const service = createServer(({ url }, response) => {
      const primary_window = {
        used_percent: usedPercent(),
        limit_window_seconds: 18_000,
        reset_after_seconds: 7200,
        reset_at,
      };
      const usage = {
        plan_type: "plus",
        rate_limit: { allowed: true, limit_reached: false, primary_window },
        credits: { has_credits: true, unlimited: false },
      };
      response.writeHead(url.endsWith("/usage") ? 200 : 404).end(JSON.stringify(usage));
    });
    await once(service.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void service.close());

    const claims = { exp: 4e9, "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "a" } };
    const token = `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.dummy`;
    const tokens = { id_token: token, access_token: token, refresh_token: "dummy", account_id: "a" };
    writeFiles(world.home, {
      ".codex/auth.json": { tokens, last_refresh: new Date().toISOString() },
      [CONFIG]: `chatgpt_base_url = "http://127.0.0.1:${service.address().port}"
        openai_base_url = "${world.server.url}/v1"
        check_for_update_on_startup = false
        features.enable_request_compression = false`,
    });
    return world;
  }

  test("a subscriber at the limit waits for the reset, and no credits are spent", async () => {
    const { turn, server } = await subscribed(() => 100);
    expect(await turn([done])).toMatchObject({ kind: "limited", resetsAt: reset_at * 1000 });
    expect(server.requests).toEqual([]);
  });

  test.for([
    [40, false],
    [100, true],
  ])("at %i percent with overage %s, the turn is taken", async ([used, overage]) => {
    const { turn } = await subscribed(() => used);
    expect(await turn([done], { overage })).toMatchObject({ kind: "answered" });
  });

  test("the watch on a turn ends when the limit is reached", async () => {
    let used = 80;
    const { machine, context } = await subscribed(() => used++);
    expect(await watchForOverage(machine, context.signal, 1)).toMatchObject({ kind: "limited" });
    expect(used).toBeGreaterThan(100);
  });
});
