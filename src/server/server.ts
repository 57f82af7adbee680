import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { Hono } from "hono";
import { PullRequestReader, withPlanReader } from "../commands/index.ts";
import { hasErrorCode, LandfallError } from "../lib/index.ts";
import { resolvePackageFile } from "../platform/files/index.ts";
import type { System } from "../store/index.ts";
import { createApi } from "./api.ts";
import { createSecret, matchesSecret, refuseRequest, requireOwnOrigin, requireToken, strictHeaders } from "./guard.ts";

interface PageAddresses {
  /** The address holds the token. */
  address: string;
  /** This link redirects to the address once. A browser is started with it, since other users can read a command line. */
  invitation: string;
}

type PageUser = (page: PageAddresses) => Promise<unknown>;
type Entrance = Record<"token" | "invitationCode" | "firstPage", string>;

const LOOPBACK = "127.0.0.1";

/** These files are the same for every plan, so they need no token. */
const ASSETS = [
  { path: "/", file: "index.html", type: "text/html" },
  { path: "/page.js", file: "page.js", type: "text/javascript" },
  { path: "/page.css", file: "page.css", type: "text/css" },
  { path: "/icon.svg", file: "icon.svg", type: "image/svg+xml" },
];

/** Serves the page for as long as `work` takes. It opens on the plan if just one is given, and otherwise on them all. */
export function withPageServer(system: System, plans: readonly string[], port: number, work: PageUser) {
  return withPlanReader(system, plans, async (reader) => {
    const [token, invitationCode] = [createSecret(), createSecret()];
    const firstPage = `/?token=${token}${reader.defaultPlan === undefined ? "#plans" : ""}`;
    const pullRequests = new PullRequestReader(reader.project);
    const app = await createApp(createApi(reader, pullRequests), { token, invitationCode, firstPage });
    const { getRequestListener } = await import("@hono/node-server");
    const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
    const origin = await listen(server, port);
    try {
      await work({ address: origin + firstPage, invitation: `${origin}/open/${invitationCode}` });
    } finally {
      server.close();
      server.closeAllConnections();
      await pullRequests.close();
    }
  });
}

async function createApp(api: Hono, { token, invitationCode, firstPage }: Entrance) {
  const app = new Hono().use(strictHeaders, requireOwnOrigin, (context, next) => {
    context.header("cache-control", "no-store");
    return next();
  });
  for (const { path, file, type } of ASSETS) {
    const text = await readFile(resolvePackageFile(`dist/web/${file}`), "utf8");
    app.get(path, (context) => context.body(text, 200, { "content-type": `${type}; charset=utf-8` }));
  }

  let isInvitationUsed = false;
  app.get("/open/:code", (context) => {
    if (isInvitationUsed || !matchesSecret(context.req.param("code"), invitationCode)) {
      return refuseRequest(context, 403, "This link works only once.");
    }
    isInvitationUsed = true;
    return context.redirect(firstPage);
  });
  return app.use("/api/*", requireToken(token)).route("/api", api);
}

async function listen(server: Server, port: number): Promise<string> {
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    if (!hasErrorCode(error, "EADDRINUSE", "EACCES")) throw error;
    const cause = `Port ${port} is ${hasErrorCode(error, "EACCES") ? "not yours to use" : "in use"}.`;
    throw new LandfallError("environment", cause, "Give --port another number, or leave it out to take a free one.");
  }
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
}
