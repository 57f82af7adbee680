import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../server/kit.ts";
import { agentEnvironment } from "../support/model-server/environment.ts";
import { implementerReply, reviewerReply } from "../support/model-server/replies.ts";
import { inOrder, startModelServer } from "../support/model-server/server.ts";
import { tokens } from "../support/model-server/steps.ts";
import { until, World } from "../support/world.ts";
import { box, open, press, sees, useBrowser } from "./browser.ts";

useBrowser();

const builds = inOrder(
  { shell: "cat note.txt" },
  { write: "tests/T1.test", content: "SHOP-1 AC-1: holds|grep -q 1 src/T1.txt\n" },
  { write: "src/T1.txt", content: "1\n" },
  implementerReply({ summary: "Built it." }),
);

test.each([
  { agent: "claude", cost: /^\$\d+\.\d\d$/ },
  { agent: "codex", cost: /^unknown$/ },
  { agent: "gemini", cost: /^unknown$/ },
])("the page follows a turn of $agent, and has its transcript and its spend", async ({ agent, cost }) => {
  const w = new World({ config: { agent }, files: { "note.txt": "a walrus\n" } });
  let [turns, mayGoOn] = [0, false];
  const server = await startModelServer(async (request) => {
    if (request.results.length === 0) turns++;
    else await until(() => mayGoOn);
    return turns === 1 ? builds(request) : reviewerReply();
  });
  onTestFinished(() => server.close());
  Object.assign(w.env, agentEnvironment(join(w.folder, "machine"), server.url));
  const page = await open((await serve(w)).address);
  const run = w.start(["run", w.plan, "--yes"]);

  const now = page.getByRole("region", { name: "Happening now" });
  await now.getByText("$ cat note.txt").waitFor();
  await box(page, "T1").click();
  await press(page, "Transcript");
  const part = page.locator(".part");
  await sees(part, "| a walrus");
  mayGoOn = true;
  const { code, output } = await run.ended;
  expect(code, output).toBe(0);

  await sees(part.locator("pre"), "approve");
  await part
    .getByLabel("Log")
    .selectOption(await part.locator("option", { hasText: /implementer$/ }).getAttribute("value"));
  await sees(part, "Built it.");
  expect(await part.locator("pre").innerText()).not.toMatch(/"type"|jsonrpc/);
  await press(page, "Spend");
  await sees(part, "2 turns");
  const [tokensIn, tokensOut, usd] = (await part.locator(".total td").allInnerTexts()).slice(-3);
  const { length } = server.requests;
  expect([tokensIn, tokensOut]).toEqual([`${(length * tokens.input) / 1000}K`, `${length * tokens.output}`]);
  expect(usd).toMatch(cost);
});
