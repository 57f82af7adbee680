import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { replySchemas, toStrictJsonSchema } from "../../src/core/rules/replies.ts";
import { agentEnvironment } from "../support/model-server/environment.ts";
import { strictSchemaFaults } from "../support/model-server/openai.ts";
import { implementerReply, reviewerReply } from "../support/model-server/replies.ts";
import { inOrder, startModelServer } from "../support/model-server/server.ts";
import { tokens } from "../support/model-server/steps.ts";
import { PLAN, until, World } from "../support/world.ts";

const FINDING = "src/T1.txt gives the number without its unit.";
const OWN_WORDS = "I am sure of the walrus.";

const done = implementerReply({ summary: OWN_WORDS });
const builds = inOrder(
  { write: "tests/T1.test", content: "SHOP-1 AC-1: holds|grep -q 1 src/T1.txt\n" },
  { write: "src/T1.txt", content: "1\n" },
  done,
);
const fixes = inOrder({ write: "src/T1.txt", content: "1 metre\n" }, done);
const reviews = [
  reviewerReply({ verdict: "revise", findings: [{ severity: "blocking", text: FINDING }] }),
  reviewerReply({ addressed: ["F1"] }),
];

const isFromCodex = ({ path }) => path.endsWith("/responses");

test.for(Object.keys(replySchemas))("the %s's reply schema keeps OpenAI's strict rules", (role) => {
  expect(strictSchemaFaults(toStrictJsonSchema(replySchemas[role]))).toEqual([]);
});

test("Claude Code implements and fixes in one conversation, Codex reviews, and status has the cost", async () => {
  const world = new World({ config: { agent: "claude", roles: { reviewer: { agent: "codex" } } } });
  const verdicts = reviews.values();
  const server = await startModelServer((request) => {
    if (isFromCodex(request)) return verdicts.next().value;
    return request.prompt.includes(FINDING) ? fixes(request) : builds(request);
  });
  onTestFinished(() => server.close());
  Object.assign(world.env, agentEnvironment(join(world.folder, "machine"), server.url));

  const { code, output } = await world.cli("run", PLAN, "--yes");

  expect(code, output).toBe(0);
  expect(world.show("src/T1.txt")).toBe("1 metre");
  expect(world.ledger).toContain("Task T1: fix round 1/5 (1 addressed, 0 open");

  const toReviewer = server.requests.filter(isFromCodex);
  expect(toReviewer.map(({ schema }) => schema)).toEqual(reviews.map(() => toStrictJsonSchema(replySchemas.reviewer)));
  expect(JSON.stringify(toReviewer)).not.toContain(OWN_WORDS);

  const fixRound = server.requests.find((request) => !isFromCodex(request) && request.prompt.includes(FINDING));
  const ownMessages = fixRound.body.messages.filter(({ role }) => role === "assistant");
  expect(JSON.stringify(ownMessages)).toContain(OWN_WORDS);

  const { spend, tasks } = JSON.parse((await world.cli("status", PLAN, "--json")).stdout);
  expect(spend).toMatchObject({
    turns: 4,
    unpriced: reviews.length,
    inputTokens: server.requests.length * tokens.input,
    outputTokens: server.requests.length * tokens.output,
  });
  expect(spend.usd).toBeGreaterThan(0);
  expect(tasks[0].spend.usd).toBe(spend.usd);
});

test.for(["claude", "codex"])("advice stops %s in its turn, and continues its conversation", async (agent) => {
  const advice = "Give the number in digits.";
  const world = new World({ config: { agent } });
  const begins = inOrder({ write: "src/half.txt", content: `${OWN_WORDS}\n` }, { stall: true });
  const server = await startModelServer((request) => {
    if (request.schema?.properties.verdict) return reviewerReply();
    return request.prompt.includes(advice) ? builds(request) : begins(request);
  });
  onTestFinished(() => server.close());
  Object.assign(world.env, agentEnvironment(join(world.folder, "machine"), server.url));

  const run = world.start(["run", PLAN, "--yes"]);
  await until(() => server.requests.some(({ results }) => results.length > 0));
  await world.cli("tell", "T1", advice);
  const { code, output } = await run.ended;

  expect(code, output).toBe(0);
  expect(world.show("src/half.txt")).toBe(OWN_WORDS);
  const steered = server.requests.find(({ prompt }) => prompt.includes(advice));
  expect(JSON.stringify(steered.body)).toContain(OWN_WORDS);
  const { spend } = JSON.parse((await world.cli("status", PLAN, "--json")).stdout);
  expect(spend).toMatchObject({ turns: 3, inputTokens: (server.requests.length - 1) * tokens.input });
});
