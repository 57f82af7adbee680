import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import pLimit from "p-limit";
import { decide, decisionShape } from "../actions/page-decide.ts";
import type { Lookout, Sight } from "../actions/page-lookout.ts";
import { overviewOf, specOf } from "../actions/page-overview.ts";
import { detailOf, diffOf, transcriptOf } from "../actions/page-task.ts";
import { timelineOf } from "../actions/page-timeline.ts";
import { status } from "../actions/status.ts";
import { parseJson } from "../agents/json.ts";
import type { System } from "../engine/session.ts";
import { LandfallError } from "../errors.ts";
import { inert } from "../text.ts";

type Query = Record<string, string | undefined>;

const READS = {
  overview: overviewOf,
  timeline: timelineOf,
  spec: specOf,
  task: (sight: Sight, { task = "" }: Query) => detailOf(sight, task),
  diff: (sight: Sight, { task = "" }: Query) => diffOf(sight, task),
  transcript: (sight: Sight, { task = "", file = "" }: Query) => transcriptOf(sight, task, file),
};

/** What the browser gets from each address under /api. */
export type Reads = { [Name in keyof typeof READS]: Awaited<ReturnType<(typeof READS)[Name]>> };

const MOST_KILOBYTES = 64;

export function api(system: System, lookout: Lookout): Hono {
  const app = new Hono().onError(explain);
  app.get("/status", async (context) => context.json(await status(system, lookout.choice)));
  for (const [name, read] of Object.entries(READS)) {
    app.get(`/${name}`, async (context) => reply(context, await read(await lookout.look(), context.req.query())));
  }

  const inTurn = pLimit(1);
  app.post("/decisions", bodyLimit({ maxSize: MOST_KILOBYTES * 1024, onError: tooLong }), async (context) => {
    const { success, data, error } = decisionShape.safeParse(parseJson(await context.req.text()));
    if (!success) throw new LandfallError("input", error.issues[0]?.message ?? "", "Correct it and send it again.");
    return reply(context, { outcome: await inTurn(() => decide(system, lookout.choice, data)) });
  });
  return app;
}

/** As in the terminal, nobody's text can reorder the line that it is shown on. */
function reply(context: Context, value: unknown, status: 200 | 400 | 500 = 200): Response {
  const text = JSON.stringify(value, (_, field) => (typeof field === "string" ? inert(field) : field));
  return context.body(text, status, { "content-type": "application/json" });
}

function tooLong(): never {
  throw new LandfallError("input", `A decision may take up to ${MOST_KILOBYTES} KB.`, "Shorten its text.");
}

function explain(error: Error, context: Context): Response {
  const isExpected = error instanceof LandfallError;
  const hint = isExpected ? error.hint : "`landfall status` may say more.";
  return reply(context, { cause: error.message, hint }, isExpected && error.kind !== "environment" ? 400 : 500);
}
