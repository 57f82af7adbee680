import { describe, expect, test } from "vitest";
import { interpretAcpError } from "../../../src/adapters/agents/acp/failures.ts";
import { findAcpDenial } from "../../../src/adapters/agents/acp/permissions.ts";
import { OPENCODE } from "../../../src/adapters/agents/acp/programs.ts";
import { extractReply } from "../../../src/adapters/agents/acp/prompt.ts";
import { setUp } from "./kit.ts";

describe("an agent that speaks ACP", () => {
  /** Opens a session that offers two models, and does `onPrompt` when prompted. */
  const speaking = (onPrompt: string) => {
    const source = `
      const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
      const update = (update) => send({ method: "session/update", params: { sessionId: "s", update } });
      const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
      const options = ["small", "large"].map((value) => ({ value, name: value }));
      const configOptions = [{ id: "m", name: "Model", category: "model", type: "select", currentValue: "small", options }];
      let model = "small";
      require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
        const { id, method, params } = JSON.parse(line);
        if (method === "session/set_config_option") model = params.value;
        if (model === "huge") return send({ id, error: { code: -32602, message: "Invalid params" } });
        if (method === "session/prompt") { ${onPrompt} }
        send({ id, result: { protocolVersion: 1, sessionId: "s", configOptions, stopReason: "end_turn" } });
      });`;
    return setUp({ acp: ["node", "-e", source] });
  };
  const spend = `update({ sessionUpdate: "usage_update", used: 1, size: 9, cost: { amount: 0.25, currency: "USD" } });`;

  test("gets its model through the protocol", async () => {
    const { turn } = await speaking(`say('{"model":'); say('"' + model + '"}');`);
    expect(await turn([], { model: "large" })).toMatchObject({ reply: { model: "large" } });
  });

  test("reports its cost", async () => {
    const { turn } = await speaking(`${spend} say('{"status":"done"}');`);
    expect(await turn([])).toMatchObject({ kind: "answered", usage: { usd: 0.25, inputTokens: null } });
  });

  test("is unavailable with a model that it does not offer", async () => {
    const { turn } = await speaking("");
    expect(await turn([], { model: "huge" })).toMatchObject({
      kind: "unavailable",
      reason: expect.stringContaining("huge"),
    });
  });

  test("is said to be guarded only if it asks before it acts", async () => {
    const { agent, checkout } = await speaking("");
    expect((await agent.check(checkout)).confinement).toMatch(/^no sandbox.*provided that it asks/);
  });

  test.for([
    [`say("Rate limit reached, I read somewhere.")`, {}, "without the reply"],
    [`console.error("out of memory"); process.exit(1)`, {}, "middle of its turn: out of memory"],
    ["return", { timeoutMs: 300 }, "timed out"],
  ])("fails on %s", async ([onPrompt, request, reason]) => {
    const { turn } = await speaking(onPrompt);
    expect(await turn([], request)).toMatchObject({ kind: "failed", reason: expect.stringContaining(reason) });
  });

  test("keeps its cost when it is killed", async () => {
    const { turn } = await speaking(`${spend} process.kill(process.pid, "SIGKILL")`);
    expect(await turn([])).toMatchObject({ kind: "interrupted", usage: { usd: 0.25 } });
  });

  test("a program that does not speak the protocol is unavailable", async () => {
    const { agent, checkout } = await setUp({ acp: ["node", "--version"] });
    await expect(agent.check(checkout)).rejects.toThrow("ended before it had opened a session");
  });
});

test.for([
  ['Done.\n```json\n{ "a": "} \\" {" }\n```\nAnything else?', { a: '} " {' }],
  ['I changed if (x) { y } and {"old": 1}. {"a": {"b": [{"c": 2}]}}', { a: { b: [{ c: 2 }] } }],
  ['```\n{ "name": "shop",\n```\n```json\n{"a": 1}\n```', { a: 1 }],
  ['{"verdict": "approve"} No, wait: {"verdict": "revise", "findings": [{"text": "x"}]', undefined],
  ["No JSON here.", undefined],
])("the reply is the last whole object in %j", ([message, reply]) => {
  expect(extractReply(message)).toEqual(reply);
});

test("a request for permission is checked with what was said of the call before, and refused when unclear", () => {
  const policy = {
    worktree: "/pool/1",
    checkout: "/shop",
    home: "/me",
    temporary: "/tmp",
    writable: [],
    protectedPaths: [],
    readOnly: false,
    allowed: [],
  };
  const denialOf = (...history) => findAcpDenial(history, policy, []);

  expect(
    denialOf({ kind: "execute", rawInput: { workdir: "src" } }, { rawInput: { command: "rm ../a" } }),
  ).toBeUndefined();
  expect(denialOf({ kind: "execute", rawInput: { workdir: "../2" } }, { rawInput: { command: "rm a" } })).toContain(
    "outside",
  );
  expect(denialOf({ kind: "execute", title: "ls", rawInput: { command: ["sh", "-c", "git push"] } })).toContain(
    "it pushes",
  );
  expect(denialOf({ kind: "read", locations: [{ path: "/me/.ssh/config" }] })).toContain("outside");
  expect(denialOf({ kind: "edit", title: "Tidy up" })).toContain("which files");
  expect(denialOf({ title: "create_issue" })).toContain("not a command");
});

test.for([
  ["Internal error: Unauthorized: bad", "unavailable"],
  ["Internal error: Your credit balance is too low", "unavailable"],
  ["Internal error: Too Many Requests", "limited"],
  ["Internal error: Bad Request: malformed", "failed"],
])("the error %s is %s", ([message, kind]) => {
  expect(interpretAcpError(OPENCODE, { code: -32603, message }).kind).toBe(kind);
});
