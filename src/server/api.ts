import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import pLimit from "p-limit";
import type * as z from "zod";
import {
  OutdatedDecisionError,
  type PlanReader,
  type PullRequestReader,
  readEveryStatus,
  readPlanList,
  readPlanStatus,
  toPlanArgument,
} from "../commands/index.ts";
import { LandfallError, parseJson, stripControls } from "../lib/index.ts";
import { applyDecision } from "./decisions.ts";
import { PAGE_QUERIES, pageDecisionSchema, runRequestSchema, startRequestSchema } from "./protocol.ts";
import { previewRun, startRun } from "./runs.ts";

const MAX_KILOBYTES = 64;

export function createApi(reader: PlanReader, pullRequests: PullRequestReader): Hono {
  const app = new Hono().onError(sendError);
  app.get("/status", async (context) => context.json(await readStatus(reader, context.req.query("plan"))));
  app.get("/plans", async (context) => sendJson(context, await readPlanList(reader, pullRequests)));
  for (const [name, read] of Object.entries(PAGE_QUERIES)) {
    app.get(`/${name}`, async (context) => {
      const query = context.req.query();
      return sendJson(context, await read(await reader.read(query.plan), query));
    });
  }

  app.post("/*", bodyLimit({ maxSize: MAX_KILOBYTES * 1024, onError: refuseLongBody }));
  // Two decisions on one task may move different branches, so neither's compare-and-swap would see the other.
  const oneAtATime = pLimit(1);
  app.post("/decisions", async (context) => {
    const decision = await parseBody(context, pageDecisionSchema);
    const apply = () => applyDecision(reader, decision);
    // A run may take minutes to stop, and other decisions need not wait for that.
    return sendJson(context, { receipt: await (decision.choice === "stop" ? apply() : oneAtATime(apply)) });
  });
  app.post("/preview", async (context) => {
    return sendJson(context, await previewRun(reader, await parseBody(context, runRequestSchema)));
  });
  app.post("/start", async (context) => {
    const { stamp, ...request } = await parseBody(context, startRequestSchema);
    return sendJson(context, { receipt: await oneAtATime(() => startRun(reader, request, stamp)) });
  });
  return app;
}

/** Gives what `status --json` prints. */
async function readStatus(reader: PlanReader, plan = reader.defaultPlan) {
  const { system } = reader.project;
  if (plan !== undefined) return readPlanStatus(system, { plan: toPlanArgument(await reader.find(plan)) });
  const { plans, only } = await readEveryStatus(system);
  return { ...only, plans };
}

async function parseBody<T>(context: Context, schema: z.ZodType<T>): Promise<T> {
  const { success, data, error } = schema.safeParse(parseJson(await context.req.text()));
  if (success) return data;
  throw new LandfallError("input", error.issues[0]?.message ?? "", "Correct it and send it again.");
}

/** Control characters are removed, so that text from a plan or an agent cannot reorder the line that shows it. */
function sendJson(context: Context, value: unknown, status: 200 | 400 | 409 | 500 = 200): Response {
  const text = JSON.stringify(value, (_, field) => (typeof field === "string" ? stripControls(field) : field));
  return context.body(text, status, { "content-type": "application/json" });
}

function refuseLongBody(): never {
  throw new LandfallError("input", `A decision may take up to ${MAX_KILOBYTES} KB.`, "Shorten its text.");
}

function sendError(error: Error, context: Context): Response {
  const isExpected = error instanceof LandfallError;
  const hint = isExpected ? error.hint : "`landfall status` may say more.";
  const status = isExpected && error.kind !== "environment" ? 400 : 500;
  return sendJson(context, { cause: error.message, hint }, error instanceof OutdatedDecisionError ? 409 : status);
}
