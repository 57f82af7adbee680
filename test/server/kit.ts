import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { stopRun } from "../../src/commands/stop.ts";
import { withPageServer } from "../../src/server/server.ts";
import { until } from "../support/world.ts";

/** Serves a world's page until the test ends. `plans` are what `landfall ui` is given. */
export async function serve(w, plans = [w.plan], system = w.system()) {
  let close: () => void;
  const closed = new Promise((resolve) => {
    close = resolve;
  });
  let serving: Promise<unknown>;
  const { address, invitation } = await new Promise((resolve, reject) => {
    serving = withPageServer(system, plans, 0, (page) => {
      resolve(page);
      return closed;
    }).catch(reject);
  });
  const stop = () => {
    close();
    return serving;
  };
  onTestFinished(stop);

  const { origin, searchParams } = new URL(address);
  const token = searchParams.get("token");
  const owner = { authorization: `Bearer ${token}` };

  /** Not `fetch`, which will not set a Host header. */
  async function call(path, { body, ...options } = {}) {
    const [response] = await once(request(new URL(path, origin), options).end(body), "response");
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  }
  const read = async (path) => JSON.parse((await call(`/api/${path}`, { headers: owner })).text);
  const post = async (path, body, headers = owner) => {
    const reply = await call(`/api/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
    return { status: reply.status, ...JSON.parse(reply.text) };
  };
  const decide = (decision, headers = owner) => post("decisions", decision, headers);
  return { address, invitation, origin, token, owner, call, read, post, decide, stop };
}

export const MORE = "docs/more.md";
export const FEED = "# Feed\n\n### Task 1: Add a feed\n\n- [ ] **Step 1: Write it**\n";

/** A run that the page starts is no child of the test, so it is stopped through its lock. */
export function stopRunsAfterTest(w) {
  onTestFinished(async () => void (await stopRun(w.system(), undefined)));
}

/** Keeps a turn going until the returned function is called. */
export function pauseTurn(w, who, reply = {}) {
  let mayEnd = false;
  const release = () => {
    mayEnd = true;
  };
  onTestFinished(release);
  w.script.on(who, async (turn) => {
    turn.build();
    await until(() => mayEnd);
    return reply;
  });
  return release;
}
