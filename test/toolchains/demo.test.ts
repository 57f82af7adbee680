import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { agentEnvironment } from "../support/model-server/environment.ts";
import { implementerReply, reviewerReply } from "../support/model-server/replies.ts";
import { startModelServer } from "../support/model-server/server.ts";
import { execute, freshCheckout } from "./checkout.ts";

const REPOSITORY = /^The repository is in (.+)$/m;

test("in a fresh clone, the demo installs, builds, survives its kill and leaves a service that works", async () => {
  const { root, run, git, remove } = freshCheckout();
  onTestFinished(remove);

  const { code, output } = await run(["npm", "run", "demo"]);

  expect(code, output).toBe(0);
  expect(output).toMatch(/replays prepared changes.*T2 fix round 1.*kill -9.*Kept the files.*Done: landfall\/link-1/s);
  expect(output).not.toContain("Rulings");
  expect(output).toContain("0 of the 8 turns that T1, T2, T3 took before the kill were taken again");
  expect(output).toMatch(/0 of [1-9]\d* child processes outlived the kill, and 0 are running now/);
  expect(existsSync(join(root, "node_modules/@anthropic-ai/claude-code"))).toBe(false);
  expect(git("status", "--porcelain").toString()).toBe("");

  const [, service] = REPOSITORY.exec(output);
  await run(["git", "merge", "landfall/link-1.ready"], service);
  expect(readFileSync(join(service, "docs/api/link-1/links.http"), "utf8")).toContain("### AC-5: Shorten an address");
  expect((await run(["node", "--test", "--test-reporter=tap"], service)).stdout).toContain("# pass 8\n# fail 0");

  const installedAt = () => statSync(join(root, "node_modules/.package-lock.json")).mtimeMs;
  const before = installedAt();
  expect((await run(["npm", "run", "predemo"])).output).not.toContain("Installing");
  expect(installedAt()).toBe(before);
});

test("in a fresh clone, `npm test` installs the agent programs too, and builds", async () => {
  const { root, run, remove } = freshCheckout();
  onTestFinished(remove);

  const { code, output } = await run(["npm", "test", "--", "test/core/plan/graph/order.test.ts"]);

  expect(code, output).toBe(0);
  expect(["dist/bin/landfall.cjs", "node_modules/.bin/claude"].filter((path) => !existsSync(join(root, path)))).toEqual(
    [],
  );
});

test("with --agent claude, the user's own Claude Code takes the turns, not the one that npm puts first", async () => {
  const folder = mkdtempSync("/var/tmp/landfall-demo-");
  let isStalled = false;
  const server = await startModelServer(({ prompt, schema, results }) => {
    if (schema.properties.verdict) return reviewerReply();
    if (schema.properties.controllers) return { reply: { port: 8080, controllers: [] } };
    const [, task] = /^#.*\b(T\d)\b/m.exec(prompt);
    const changes = resolve("demo/changes", task === "T2" ? "T2-fix" : task);
    const files = ["test", "src"].map((part) => join(part, readdirSync(join(changes, part))[0]));
    if (task === "T4" && results.length === 1 && !isStalled) {
      isStalled = true;
      return { stall: true };
    }
    const file = files[results.length];
    if (file) return { write: file, content: readFileSync(join(changes, file), "utf8") };
    return implementerReply();
  });
  onTestFinished(async () => {
    await server.close();
    rmSync(folder, { recursive: true, force: true });
  });
  const env = agentEnvironment(folder, server.url);

  const { code, output } = await execute([process.execPath, "demo/main.mjs", "--agent", "claude"], ".", {
    ...env,
    PATH: `${resolve("node_modules/.bin")}:${env.PATH}`,
  });

  expect(code, output).toBe(0);
  expect(output).toContain(`The agent is Claude Code (${join(env.PATH, "claude")})`);
  expect(output).toContain("0 of the 6 turns that T1, T2, T3 took before the kill were taken again");
});
