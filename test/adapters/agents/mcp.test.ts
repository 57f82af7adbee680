import { join } from "node:path";
import { expect, test } from "vitest";
import { prepareOpencode } from "../../../src/adapters/agents/acp/opencode.ts";
import { findAcpDenial } from "../../../src/adapters/agents/acp/permissions.ts";
import { findMcpServers } from "../../../src/adapters/agents/tools/mcp.ts";
import { putBackEntries, removeTurnFolder, setEntriesAside } from "../../../src/adapters/agents/turn/folder.ts";
import { listNamesIn } from "../../../src/platform/files/folders.ts";
import { scratch } from "../../platform/process/kit.ts";
import { writeFiles } from "../../support/script.ts";

function makeHome(files) {
  const home = scratch();
  writeFiles(home, files);
  return home;
}

function findDb(files, vendor = "claude") {
  const home = makeHome(files);
  return findMcpServers(["db"], { vendor, projects: [join(home, "shop")], env: { HOME: home, KEY: "k" } })[0];
}

const json = (db) => ({ mcpServers: { db } });

test.each([
  ["shop/.mcp.json", json({ command: "db", args: [`\${PORT:-5}`], env: { A: `\${KEY}` } })],
  [".gemini/settings.json", json({ command: "db", args: [5], env: { A: "$KEY" } })],
  [".codex/config.toml", '[mcp_servers.db]\ncommand = "db"\nargs = ["5"]\nenv = { A = "k" }'],
  ["shop/opencode.json", { mcp: { db: { type: "local", command: ["db", "5"], environment: { A: "{env:KEY}" } } } }],
])("a server in %s is read, with its variables", (file, content) => {
  expect(findDb({ [file]: content }).connection).toEqual({
    type: "stdio",
    command: "db",
    args: ["5"],
    env: { A: "k" },
  });
});

test("the agent's own definition comes first, and the project's before the user's", () => {
  const files = {
    ".claude.json": json({ command: "user" }),
    "shop/.mcp.json": json({ command: "project" }),
    ".codex/config.toml": 'mcp_servers.db.command = "codex"',
  };
  expect(["claude", "codex"].map((vendor) => findDb(files, vendor).connection.command)).toEqual(["project", "codex"]);
});

test("a variable that is not set is named", () => {
  expect(() => findDb({ "shop/.mcp.json": json({ url: `http://db/\${DB_KEY}` }) })).toThrow("needs DB_KEY");
});

test.each([
  ["mcp__db__query", true],
  ["db_query", true],
  ["query (db MCP Server)", true],
  ["mcp__db__drop", false],
  ["mcp__dbx__query", false],
  ["Fetch db_query", false],
])("an ACP agent's call %s is let through: %s", (title, isAllowed) => {
  const denial = findAcpDenial([{ title }], {}, [{ name: "db", excludedTools: ["drop"] }]);
  expect(denial === undefined).toBe(isAllowed);
});

test("opencode starts none of the user's servers by itself", async () => {
  const home = makeHome({ ".config/opencode/opencode.json": { mcp: { db: { command: ["db"] } } } });
  const { env } = await prepareOpencode({ home, checkout: home, worktree: home }, { HOME: home }, []);
  expect(JSON.parse(env.OPENCODE_CONFIG_CONTENT).mcp).toEqual({ db: { enabled: false } });
});

test.each([putBackEntries, removeTurnFolder])("what was hidden from an agent comes back by %o", (restore) => {
  const worktree = makeHome({ "GEMINI.md": "Use tabs." });
  setEntriesAside(worktree, ["GEMINI.md", ".env"]);
  expect(listNamesIn(worktree)).toEqual([".landfall"]);
  restore(worktree);
  expect(listNamesIn(worktree)).toContain("GEMINI.md");
});
