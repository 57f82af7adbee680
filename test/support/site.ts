import type { IncomingHttpHeaders } from "node:http";
import { LocalServer } from "./local-server.ts";

export interface Visit {
  url: URL;
  headers: IncomingHttpHeaders;
}

export interface Answer {
  status?: number;
  headers?: Record<string, string>;
  body?: unknown;
}

/** A read-only web site. */
export async function startSite(answerTo: (visit: Visit) => Answer) {
  const server = new LocalServer();
  server.handle = (request) => (request.method === "GET" ? answerTo(request) : { status: 405 });
  const { url, requests } = await server.start();
  return { url, requests, fault: server.fault.bind(server) };
}

export const png = (body: Buffer): Answer => ({ headers: { "content-type": "image/png" }, body });
