import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { renderRunPreview } from "../../src/cli/views/preview.ts";
import { builds, writeFiles } from "../support/script.ts";
import { PLAN, until, World } from "../support/world.ts";

function readLog(w) {
  const file = join(w.folder, "log");
  return existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
}

describe("a setup that builds", () => {
  /** A stand-in for npm logs each install. `prepare` copies `schema` into the folder `out`. */
  function building({ out = "dist", setup = "npm ci", graph = { T1: [], T2: ["T1"] } } = {}) {
    const files = {
      ".gitignore": `reports/\nlandfall.yaml\nnode_modules/\n/${out}/\n`,
      "package.json": JSON.stringify({ version: "1.0.0", scripts: { prepare: "sh build.sh" } }),
      "build.sh": `mkdir -p ${out} && cp schema ${out}/\n`,
      schema: "good\n",
      "tests/schema.test": `the schema holds|grep -q good ${out}/schema\n`,
    };
    const w = new World({ graph, files, config: { setup, jobs: 1, review: { rounds: 0 } } });
    const install = `[ $1 = ci ] && echo install >>${w.folder}/log && mkdir -p node_modules && touch node_modules/a`;
    writeFileSync(join(w.env.PATH, "npm"), `#!/bin/sh\n${install}\nsh build.sh\n`, { mode: 0o755 });
    return w;
  }

  test("installs once for the tasks and once for the fresh test, even if the version changes", async () => {
    const w = building();
    w.script.on("implementer T1", builds({ "package.json": w.read("package.json").replace("1.0.0", "1.1.0") }));
    expect((await w.run()).succeeded).toBe(true);
    expect(readLog(w)).toEqual(["install", "install"]);
  });

  test.each([
    ["dist", "npm ci"],
    ["node_modules/.made", "npm ci"],
    ["esm", "sh build.sh"],
  ])("leaves nothing stale in %s after `%s`", async (out, setup) => {
    const w = building({ out, setup, graph: { T1: [] } });
    w.script.on("implementer", builds({ schema: "bad\n" }));
    await w.run();
    expect(await w.states()).toEqual({ T1: "held" });
  });

  test("runs whole if its scripts do not bring back all that it made", async () => {
    const w = building({ setup: "npm ci && cp schema dist/copy", graph: { T1: [] } });
    w.commit("Test the copy", { "tests/copy.test": "the copy is there|test -f dist/copy\n" });
    expect((await w.run()).succeeded).toBe(true);
  });
});

describe("a setup that copies a template", () => {
  function copying(graph) {
    const files = {
      ".gitignore": "reports/\nlandfall.yaml\napp.yml\n",
      "app.example.yml": "good\n",
      "tests/settings.test": "the settings hold|grep -q good app.yml\n",
    };
    const w = new World({ graph, files, config: { jobs: 1, review: { rounds: 0 } } });
    w.configure({ setup: `(test -f app.yml || cp app.example.yml app.yml) && echo setup >>${w.folder}/log` });
    return w;
  }

  test("runs once for the tasks and once for the fresh test", async () => {
    const w = copying({ T1: [], T2: ["T1"] });
    expect((await w.run()).succeeded).toBe(true);
    expect(readLog(w)).toEqual(["setup", "setup"]);
  });

  test("copies it again after a task has changed it", async () => {
    const w = copying({ T1: [] });
    w.script.on("implementer", builds({ "app.example.yml": "bad\n" }));
    await w.run();
    expect(await w.states()).toEqual({ T1: "held" });
  });
});

describe("teardown", () => {
  function withService(options = {}) {
    const w = new World(options);
    const log = (word) => `echo "${word} $LANDFALL_SLOT $(basename "$PWD")" >>${w.folder}/log`;
    w.configure({ setup: log("up"), teardown: log("down") });
    return w;
  }

  test("follows each setup, before the fresh test and at the end of the run", async () => {
    const w = withService({ config: { jobs: 1 } });
    expect((await w.run()).succeeded).toBe(true);
    expect(readLog(w)).toEqual(["up 1 1", "down 1 1", "up 1 1", "down 1 1"]);
    expect(w.previews[0].teardown).toBe(w.config.teardown);
  });

  test("runs when the run is interrupted, and the next run sets up again", async () => {
    const w = withService({ config: { jobs: 1 } });
    const stop = new AbortController();
    w.script.on("implementer", () => {
      stop.abort();
      return { ending: { kind: "interrupted" } };
    });
    await w.run({}, { signal: stop.signal }).catch(() => {});
    expect(readLog(w)).toEqual(["up 1 1", "down 1 1"]);
    await w.run();
    expect(readLog(w)[2]).toBe("up 1 1");
  });

  test.each([
    ["cat .env; exit 3", /Teardown .* failed with exit code 3\.\nDB_PASSWORD=\[redacted]/],
    ["sleep 600", /Teardown .* did not end within 2s/],
  ])("reports `%s`, and the run goes on", async (teardown, message) => {
    const files = { ".env": "DB_PASSWORD=k9x8w7v6u5t4\n", ".worktreeinclude": ".env\n" };
    const w = new World({ files, config: { teardown, test: { timeout: "2s" } } });
    expect((await w.run()).succeeded).toBe(true);
    expect(w.said).toMatch(message);
  });

  test.each([[["clean"]], [["run", PLAN, "--yes"]]])("is made up for by %j after a kill", async (args) => {
    const w = await withService({ config: { jobs: 1 } }).relay();
    w.script.on("reviewer", () => new Promise(() => {}));
    const { child, ended } = w.start(["run", PLAN, "--yes", "--no-detach"]);
    await until(() => w.script.taken("reviewer").length > 0);
    child.kill("SIGKILL");
    await ended;
    expect(readLog(w)).toEqual(["up 1 1"]);
    await w.cli(...args);
    expect(readLog(w).slice(0, 2)).toEqual(["up 1 1", "down 1 1"]);
  });

  test("ends `doctor`", async () => {
    const w = await withService().relay();
    await w.cli("doctor");
    expect(readLog(w)).toEqual(["up 1 1", "down 1 1"]);
  });
});

describe("a role's MCP servers and skills", () => {
  const TOKEN = "k9x8w7v6u5t4s3r2";
  function withTools(implementer) {
    const w = new World({ config: { roles: { implementer } } });
    writeFiles(w.folder, {
      ".claude.json": JSON.stringify({ mcpServers: { shop: { command: "shop", env: { SHOP_LOGIN: TOKEN } } } }),
      ".claude/skills/audit/SKILL.md": "---\r\ndescription: Use when: the books change.\r\n---\r\nCount twice.\r\n",
    });
    return w;
  }

  test("reach that role alone, are shown first, and leave no file or key in git", async () => {
    const w = withTools({ mcp: ["shop"], skills: ["audit"] });
    w.script.on("implementer", (turn) => {
      turn.build();
      return { summary: `${w.sh("cat .landfall/.turn/skills/audit/SKILL.md", turn.cwd)} ${TOKEN}` };
    });
    expect((await w.run()).succeeded).toBe(true);
    expect(renderRunPreview(w.previews[0])).toMatch(/implementer +MCP servers.*: shop\n +implementer +skills: audit/);
    const given = ({ mcpServers, prompt }) => [mcpServers.length, prompt.includes("Use when: the books change.")];
    expect([w.script.taken("implementer")[0], w.script.taken("reviewer")[0]].map(given)).toEqual([
      [1, true],
      [0, false],
    ]);
    const history = w.git("log", "--all", "-p");
    expect(history).toContain("Count twice. [redacted]");
    expect(history + w.said).not.toMatch(/k9x8|\.turn/);
  });

  test.each([
    [{ mcp: ["shp"] }, "No MCP server is named shp. This machine has shop."],
    [{ skills: ["../skills/audit"] }, "No skill is named ../skills/audit. This machine has audit."],
  ])("refuse %j before any turn", async (tools, message) => {
    const w = withTools(tools);
    await expect(w.run()).rejects.toThrow(message);
    expect(w.script.turns).toEqual([]);
  });
});
