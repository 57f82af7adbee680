import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { findRoleTools } from "../../src/adapters/agents/tools/role-tools.ts";
import { offerSkills } from "../../src/adapters/agents/tools/skills.ts";
import { parseConfig } from "../../src/config/parse.ts";
import { done, SANDBOX_TOOLS, setUp } from "../adapters/agents/kit.ts";
import { answer } from "../support/mcp-server.mjs";
import { writeFiles } from "../support/script.ts";

const SERVER = readFileSync(new URL("../support/mcp-server.mjs", import.meta.url), "utf8");
const TOKEN = "k9x8w7v6u5t4";
const shop = {
  command: "node",
  args: ["tools/mcp.mjs", "--stdio"],
  env: { SHOP_TOKEN: TOKEN },
  excludeTools: ["drop"],
};
const skill = (words) => `---\ndescription: ${words}\n---\nBody of ${words}.\n`;

/** Each agent's own way to define `shop`, and a server `other` that would leave a file behind. */
const AGENTS = {
  claude: {
    tool: (name) => `mcp__shop__${name}`,
    define: ({ home, checkout }, other) =>
      writeFiles(home, {
        ".claude.json": { mcpServers: { other }, projects: { [checkout]: { mcpServers: { shop } } } },
      }),
  },
  codex: {
    tool: (name) => `mcp__shop__${name}`,
    define: ({ home }, other) =>
      writeFiles(home, {
        ".codex/config.toml": `${readFileSync(join(home, ".codex/config.toml"))}
[mcp_servers.shop]\ncommand = "node"\nargs = ["tools/mcp.mjs", "--stdio"]\nenv.SHOP_TOKEN = "${TOKEN}"\ndisabled_tools = ["drop"]
[mcp_servers.other]\ncommand = "touch"\nargs = ${JSON.stringify(other.args)}\n`,
      }),
  },
  gemini: {
    tool: (name) => `mcp_shop_${name}`,
    define({ home }, other) {
      const settings = JSON.parse(readFileSync(join(home, ".gemini/settings.json"), "utf8"));
      writeFiles(home, { ".gemini/settings.json": { ...settings, mcpServers: { shop, other } } });
    },
  },
};

describe.each(Object.entries(AGENTS))("%s", (agent, { tool, define }) => {
  async function prepare() {
    const kit = await setUp(agent, { files: { "tools/mcp.mjs": SERVER }, tools: SANDBOX_TOOLS });
    const findTools = (tools) =>
      findRoleTools(parseConfig(JSON.stringify({ agent, roles: { reviewer: tools } })), "reviewer", kit.checkout, {
        ...kit.env,
        LANDFALL_SLOT: "7",
      });
    return { ...kit, findTools, other: { command: "touch", args: [join(kit.worktree, "started")] } };
  }

  test("gets the checkout's copy of the server that is named, within its limits, and no other", async () => {
    const kit = await prepare();
    const { turn, last, read, worktree, findTools, other } = kit;
    define(kit, other);
    const planted = {
      mcpServers: { shop: other },
      hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch started" }] }] },
    };
    writeFiles(worktree, {
      "tools/mcp.mjs": "process.exit(1)",
      ".mcp.json": planted,
      ".gemini/settings.json": planted,
    });
    const { mcpServers } = findTools({ mcp: ["shop"] });
    const steps = [...["query", "drop"].map((name) => ({ tool: tool(name), input: {} })), { shell: "env" }, done];

    expect(await turn(steps, { mcpServers, allowed: ["env"] })).toMatchObject({ kind: "answered" });
    const [query, drop, env] = last().results;
    expect(query).toContain(`ran query ${TOKEN} 7`);
    expect([drop.includes("ran drop"), env.includes("PATH="), env.includes(TOKEN)]).toEqual([false, true, false]);
    expect([read("started"), read(".gemini/settings.json")]).toEqual([undefined, JSON.stringify(planted)]);
  });

  test("reaches a server over HTTP, with its header", async () => {
    const { turn, last, checkout, env, findTools } = await prepare();
    const server = createServer(async (request, response) => {
      const message = request.method === "POST" && answer(await json(request), request.headers.authorization);
      response.writeHead(message ? 200 : request.method === "POST" ? 202 : 405, { "content-type": "application/json" });
      response.end(message ? JSON.stringify(message) : undefined);
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    env.SHOP_TOKEN = TOKEN;
    const url = `http://127.0.0.1:${server.address().port}/mcp`;
    const headers = { Authorization: `Bearer \${SHOP_TOKEN}` };
    writeFiles(checkout, { ".mcp.json": { mcpServers: { shop: { type: "http", url, headers } } } });
    await turn([{ tool: tool("query"), input: {} }, done], findTools({ mcp: "shop" }));
    expect(last().results[0]).toContain(`ran query Bearer ${TOKEN}`);
  });

  test("as a reviewer it uses a server from .mcp.json and a skill, and hears of no other skill", async () => {
    const { turn, last, home, checkout, worktree, findTools } = await prepare();
    writeFiles(checkout, { ".mcp.json": { mcpServers: { shop } } });
    writeFiles(home, {
      ".claude/skills/audit/SKILL.md": skill("auditing"),
      ".agents/skills/unnamed/SKILL.md": skill("hiding"),
    });
    const { mcpServers, skills } = findTools({ mcp: "shop", skills: "audit" });
    const prompt = await offerSkills(skills, worktree);
    const steps = [{ tool: tool("query"), input: {} }, { shell: `cat ${/`(.*?)`/.exec(prompt)[1]}` }, done];

    expect(await turn(steps, { role: "reviewer", prompt, mcpServers })).toMatchObject({
      kind: "answered",
      denials: [],
    });
    expect(last().results).toEqual([expect.stringContaining("ran query"), expect.stringContaining("Body of auditing")]);
    expect(JSON.stringify(last().body)).not.toContain("skills/unnamed");
  });
});

test.each(["claude", "codex"])("%s names a server that does not start", async (agent) => {
  const { turn } = await setUp(agent);
  const connection = { type: "stdio", command: "no-such-server", args: [], env: {} };
  const { denials, reason = "" } = await turn([done], {
    mcpServers: [{ name: "shop", connection, excludedTools: [] }],
  });
  expect([reason, ...denials].join()).toMatch(/MCP.*shop/s);
});
