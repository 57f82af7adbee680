import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Thrown by a route to answer with this status. */
export class Refusal {
  constructor(status, body, headers = {}) {
    Object.assign(this, { status, body, headers });
  }
}

/** What the fake services share: loopback, a log of requests, and faults. It closes when the test ends. */
export class LocalServer {
  /** { method, url, path, query, headers, body } */
  requests = [];
  #faults = [];

  async start() {
    const server = createServer((request, response) => this.#serve(request, response)).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    this.url = `http://127.0.0.1:${server.address().port}`;
    return this;
  }

  get writes() {
    return this.requests.filter(({ method }) => method !== "GET");
  }

  /**
   * Spoils the next `times` requests whose "METHOD /path" matches. `{ status, headers, body }` refuses one and "hang"
   * never answers it. "lose" does what it asks and then drops the connection; so does a function, which is awaited first.
   */
  fault(pattern, how, times = 1) {
    this.#faults.push({ pattern, how, times });
    return this;
  }

  down(how = { status: 503 }) {
    return this.fault(/./, how, Number.POSITIVE_INFINITY);
  }

  up() {
    this.#faults = [];
  }

  /** Calls the first of `[pattern, route]` that matches, with the pattern's groups. */
  dispatch(routes, line) {
    for (const [pattern, route] of routes) {
      const match = pattern.exec(line);
      if (match) return route(...match.slice(1).map(decodeURIComponent));
    }
    throw new Refusal(404, { message: "Not Found" });
  }

  async #serve(incoming, response) {
    const url = new URL(incoming.url, this.url);
    const { pathname: path, searchParams } = url;
    // A client may be killed while it sends its request.
    const sent = await text(incoming).catch(() => undefined);
    if (sent === undefined) return;
    const { method, headers } = incoming;
    const request = {
      method,
      url,
      path,
      query: Object.fromEntries(searchParams),
      headers,
      body: sent ? JSON.parse(sent) : undefined,
    };
    this.requests.push(request);
    const fault = this.#faults.find(({ pattern, times }) => times > 0 && pattern.test(`${method} ${path}`));
    if (fault) fault.times--;
    if (fault?.how === "hang") return;

    const reply = fault?.how.status ? fault.how : this.#answer(request);
    if (fault && !fault.how.status) {
      if (fault.how !== "lose") await fault.how(request);
      return void response.destroy();
    }
    const isRaw = typeof reply.body === "string" || Buffer.isBuffer(reply.body);
    response.writeHead(reply.status, { "content-type": isRaw ? "text/html" : "application/json", ...reply.headers });
    response.end(isRaw ? reply.body : JSON.stringify(reply.body));
  }

  #answer(request) {
    try {
      return { status: 200, ...this.handle(request) };
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
  }
}
