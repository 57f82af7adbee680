import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createLimit } from "./limit.mjs";
import { Links } from "./links.mjs";

export function createApp() {
  const links = new Links();
  const mayPost = createLimit();

  async function post(request, response) {
    if (!mayPost(request.socket.remoteAddress)) return response.writeHead(429).end();
    const code = links.shorten(await text(request));
    response.writeHead(code ? 201 : 400).end(code);
  }

  function follow(request, response) {
    const location = links.find(request.url.slice(1));
    if (location) response.writeHead(302, { location }).end();
    else response.writeHead(404).end();
  }

  return createServer((request, response) => {
    if (request.url === "/health") response.end();
    else if (request.method === "POST" && request.url === "/links")
      post(request, response).catch(() => response.destroy());
    else follow(request, response);
  });
}
