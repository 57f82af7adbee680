import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { anthropic } from "./anthropic.ts";
import { gemini } from "./gemini.ts";
import { openai } from "./openai.ts";
import { type Dialect, type ModelRequest, type Step, sendJson } from "./steps.ts";

export type { ModelRequest, Step };
export type Script = (request: ModelRequest) => Step | Promise<Step>;

const dialects: Dialect[] = [anthropic, openai, gemini];

/** Takes the steps in order within each turn, and repeats the last. */
export const inOrder =
  (...steps: Step[]): Script =>
  (request) =>
    steps[Math.min(request.results.length, steps.length - 1)];

/** A stand-in for the Anthropic, OpenAI and Gemini services, on loopback, that answers from a script. */
export async function startModelServer(script: Script) {
  const requests: ModelRequest[] = [];
  let calls = 0;

  const server = createServer(async (incoming, response) => {
    const dialect = dialects.find((candidate) => incoming.method === "POST" && candidate.route.test(pathOf(incoming)));
    // 426 makes Codex give up on its WebSocket at once.
    if (!dialect) return sendJson(response, incoming.headers.upgrade ? 426 : 404, {});

    // An agent may be killed while it sends its request.
    const body = await json(incoming).catch(() => undefined);
    if (!body) return;
    const request = {
      ...dialect.read(body, pathOf(incoming)),
      path: pathOf(incoming),
      headers: incoming.headers,
      body,
    };
    // Agents ask for titles and summaries on the side, without tools. The script never sees those.
    const onTheSide = request.tools.length === 0;
    if (!onTheSide) requests.push(request);
    const step = dialect.objection?.(body) ?? (onTheSide ? { text: "ok" } : await follow(script, request));

    if ("stall" in step) return;
    if ("status" in step) return sendJson(response, step.status, { type: "error", error: step.error }, step.headers);
    for (const [name, value] of Object.entries(step.headers ?? {})) response.setHeader(name, value);
    dialect.answer(response, step, request, `call_${++calls}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    async close() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}

const pathOf = (incoming: IncomingMessage) => new URL(incoming.url ?? "", "http://127.0.0.1").pathname;

/** A script that throws fails the turn, where silence would leave the agent waiting until the test times out. */
async function follow(script: Script, request: ModelRequest): Promise<Step> {
  try {
    return await script(request);
  } catch (error) {
    return { status: 400, error: { message: `The script failed: ${error}` } };
  }
}
