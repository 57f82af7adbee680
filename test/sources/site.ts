import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";

export interface Visit {
  url: URL;
  headers: IncomingHttpHeaders;
}

export interface Answer {
  status?: number;
  headers?: Record<string, string>;
  /** Bytes and text go as they are, and anything else as JSON. */
  body?: unknown;
}

/** A read-only web site on loopback that remembers its visits and can be told to fail. */
export async function startSite(answerTo: (visit: Visit) => Answer) {
  const visits: Visit[] = [];
  const faults: { path: string; answer: Answer | "hang up"; times: number }[] = [];
  const server = createServer((request, response) => {
    const visit = { url: new URL(request.url ?? "/", url), headers: request.headers };
    visits.push(visit);
    const fault = faults.find(({ path, times }) => times > 0 && visit.url.pathname.includes(path));
    if (fault) fault.times -= 1;
    const answer = fault?.answer ?? (request.method === "GET" ? answerTo(visit) : { status: 405 });
    if (answer === "hang up") return void request.socket.destroy();
    const { status = 200, headers, body = "" } = answer;
    const isRaw = typeof body === "string" || Buffer.isBuffer(body);
    response.writeHead(status, { "content-type": isRaw ? "text/html" : "application/json", ...headers });
    response.end(isRaw ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    visits,
    /** The next requests whose path contains `path` get this answer. */
    fail: (path: string, answer: Answer | "hang up", times = 1) => void faults.push({ path, answer, times }),
    async close() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}

export const png = (body: Buffer): Answer => ({ headers: { "content-type": "image/png" }, body });
