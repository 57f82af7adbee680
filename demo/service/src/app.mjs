import { createServer } from "node:http";

export function createApp() {
  return createServer((request, response) => {
    response.writeHead(request.url === "/health" ? 200 : 404).end();
  });
}
