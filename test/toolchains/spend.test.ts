import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { DONE, done, SANDBOX_TOOLS, setUp } from "../adapters/agents/kit.ts";
import { agentEnvironment } from "../support/model-server/environment.ts";
import { implementerReply } from "../support/model-server/replies.ts";
import { inOrder, type Script, startModelServer } from "../support/model-server/server.ts";
import { writeFiles } from "../support/script.ts";
import { PLAN, World } from "../support/world.ts";

const look = { shell: "ls" };

describe("Claude Code's own cap", () => {
  test("ends a turn after the request that reaches it, with the files and the cost kept", async () => {
    const { turn, server, read } = await setUp("claude");
    const { usd } = (await turn([done])).usage;
    const result = await turn([{ write: "b.txt", content: "new" }, look], { maxUsd: 2.5 * usd });
    expect(result).toMatchObject({ kind: "capped", usage: { usd: expect.closeTo(3 * usd, 8) } });
    expect([server.requests.length, read("b.txt")]).toEqual([1 + 3, "new"]);
  });

  test("counts only the present turn of a continued conversation", async () => {
    const { turn, last } = await setUp("claude");
    const { usd } = (await turn([done])).usage;
    const first = await turn([look], { prompt: "Remember the walrus.", maxUsd: 3.5 * usd });
    const second = await turn([look], { conversation: first.conversation, maxUsd: 1.5 * usd });
    expect(second).toMatchObject({ kind: "capped", usage: { usd: expect.closeTo(2 * usd, 8) } });
    expect(JSON.stringify(last().body)).toContain("walrus");
  });

  test("does not lose a reply that came with the last request", async () => {
    const { turn } = await setUp("claude");
    expect(await turn([done], { maxUsd: 0.000001 })).toMatchObject({ kind: "answered", reply: DONE });
  });
});

describe("the middle model", () => {
  test.each([
    ["claude", done, /sonnet/],
    ["codex", done, /-sol$/],
    ["gemini", { text: JSON.stringify(DONE) }, /flash$/],
  ] as const)("of %s is one that it asks its service for", async (choice, step, family) => {
    const { agent, turn, last, checkout, context } = await setUp(choice);
    const { middle } = await agent.findModels(undefined, { ...context, cwd: checkout });
    expect(await turn([step], { model: middle })).toMatchObject({ kind: "answered" });
    expect(last().model).toMatch(family);
  });

  test("of Claude Code is never a step up, or a model that the user's settings may rule out", async () => {
    const { agent, home, checkout, context } = await setUp("claude");
    const find = (settings, named?: string) => {
      writeFiles(home, { ".claude/settings.json": settings });
      return agent.findModels(named, { ...context, cwd: checkout });
    };
    expect(await find({ model: "opus" })).toEqual({ usual: "opus", middle: "sonnet" });
    expect(await find({ model: "haiku" })).toEqual({ usual: "haiku", middle: undefined });
    expect(await find({ model: "opus" }, "team-model")).toEqual({ usual: "team-model", middle: undefined });
    expect((await find({ availableModels: ["opus"] })).middle).toBeUndefined();
  });

  test("of Codex is not asked of another provider for which a model is named", async () => {
    const { agent, checkout, context } = await setUp("codex");
    const place = { ...context, cwd: checkout };
    const { usual } = await agent.findModels(undefined, place);
    expect(usual).toMatch(/-astra$/);
    expect(await agent.findModels(usual, place)).toEqual({ usual, middle: undefined });
  });
});

describe("a whole run", () => {
  const writeTest = (name) => `import { test } from "node:test"; test("${name}", () => console.log("RAN ${name}"));\n`;

  async function createWorld(config, script: Script) {
    const world = new World({ spec: "- [ ] Add b\n", files: { "a.test.mjs": writeTest("a") } });
    world.write({ "landfall.yaml": JSON.stringify({ ...config, test: { command: "node --test *.test.mjs" } }) });
    const server = await startModelServer(script);
    onTestFinished(() => server.close());
    Object.assign(world.env, agentEnvironment(join(world.folder, "machine"), server.url, SANDBOX_TOOLS));
    return { world, server };
  }

  test.each([
    ["claude", /sonnet/],
    ["codex", /-sol$/],
  ])("lets %s run its own tests in its sandbox, on its middle model", async (agent, family) => {
    const { world, server } = await createWorld({ agent, economy: true }, (request) => {
      const script = /Your own tests: `(\S+) /.exec(request.prompt)?.[1];
      return inOrder(
        { write: "b.test.mjs", content: writeTest("b") },
        { shell: `${script} b.test.mjs` },
        implementerReply({ status: "stop" }),
      )(request);
    });

    const { output } = await world.cli("run", PLAN, "--yes");

    const { model, results } = server.requests.at(-1);
    expect(output).toMatch(/limits +.*sandbox: writes stay/);
    expect(results[1].match(/RAN \w/g), results[1]).toEqual(["RAN b"]);
    expect(model).toMatch(family);
  });

  test("stops a Claude Code that would never end within one request of the budget", async () => {
    const { world, server } = await createWorld({ agent: "claude" }, () => look);

    const { code, output } = await world.cli("run", PLAN, "--yes", "--budget", "0.05");

    const { usd } = JSON.parse((await world.cli("status", PLAN, "--json")).stdout).spend;
    expect([code, output]).toEqual([3, expect.stringContaining("The budget is spent")]);
    expect(usd).toBeGreaterThanOrEqual(0.05);
    expect(usd - usd / server.requests.length).toBeLessThan(0.05 + 1e-9);
  });
});
