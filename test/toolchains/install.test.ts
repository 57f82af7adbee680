import { spawn } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { processTable } from "../../src/platform/process/table/processes.ts";
import { agentEnvironment } from "../support/model-server/environment.ts";
import { implementerReply, reviewerReply } from "../support/model-server/replies.ts";
import { inOrder, startModelServer } from "../support/model-server/server.ts";
import { PLAN, until, World } from "../support/world.ts";
import { execute, freshCheckout } from "./checkout.ts";

const IMPLEMENTER = inOrder(
  { shell: "git push origin HEAD" },
  { write: "tests/T1.test", content: "SHOP-1 AC-1: holds|grep -q 1 src/T1.txt\n" },
  { write: "src/T1.txt", content: "1\n" },
  implementerReply(),
);

/** The routes of docs/install.md. Each leaves a tarball, and returns its folder and what `npm pack` printed. */
const ROUTES = {
  async "a clone of a git URL"({ folder, root, run }) {
    const clone = join(folder, "clone");
    await run(["git", "clone", "--depth", "1", `file://${root}`, clone]);
    const packed = await run(["npm", "pack", "--pack-destination", folder], clone);
    expect(existsSync(join(clone, "node_modules/@openai/codex"))).toBe(false);
    return packed;
  },
  "a git URL": ({ folder, root, run }) => run(["npm", "pack", `git+file://${root}`], folder),
};

test.for(Object.keys(ROUTES))("packed from %s, it installs and runs with its source gone", async (route) => {
  const checkout = freshCheckout();
  onTestFinished(checkout.remove);
  const packed = await ROUTES[route](checkout);
  expect(packed.code, packed.output).toBe(0);
  const prefix = join(checkout.folder, "my global");
  const tarball = join(checkout.folder, packed.stdout.trim().split("\n").at(-1));
  const installed = await checkout.run(["npm", "install", "--global", "--prefix", prefix, tarball], checkout.folder);
  expect(installed.code, installed.output).toBe(0);
  await checkout.run(["rm", "-rf", "landfall", "clone"], checkout.folder);

  const landfall = join(prefix, "bin/landfall");
  expect(realpathSync(landfall)).toBe(join(prefix, "lib/node_modules/landfall/dist/bin/landfall.cjs"));
  expect(readdirSync(join(prefix, "lib/node_modules/landfall"))).not.toContain("src");
  await runWithAKill(landfall);
});

/** Needs the prompts for a turn, the watchdog to end the agent after the kill, and the hook to refuse its push. */
async function runWithAKill(landfall) {
  const world = new World({ config: { agent: "claude" } });
  let script = () => ({ stall: true });
  const server = await startModelServer((request) => script(request));
  onTestFinished(() => server.close());
  const env = agentEnvironment(join(world.folder, "machine"), server.url);
  const children = async () =>
    (await processTable.list()).filter((entry) => entry.environment().includes(`HOME=${env.HOME}`));

  const killed = spawn(landfall, ["run", PLAN, "--yes"], { cwd: world.root, env, stdio: "ignore" });
  onTestFinished(() => void killed.kill("SIGKILL"));
  await until(() => server.requests.length > 0 || killed.exitCode !== null);
  expect((await children()).length).toBeGreaterThan(1);
  killed.kill("SIGKILL");
  await expect.poll(children, { timeout: 60_000 }).toEqual([]);

  script = (request) => (request.schema.properties.verdict ? reviewerReply() : IMPLEMENTER(request));
  const { code, output } = await execute([landfall, "run", PLAN, "--yes"], world.root, env);
  expect(code, output).toBe(0);
  expect(output).toContain("it pushes");
  expect(world.show("src/T1.txt")).toBe("1");
}
