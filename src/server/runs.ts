// A run has to outlive the page, so it is started as a person would start it: by the command line.
import { execFile } from "node:child_process";
import * as z from "zod";
import { findSharedParent, OutdatedDecisionError, type PlanReader, toPlanArgument } from "../commands/index.ts";
import { formatList, LandfallError, parseJsonAs, shortHash } from "../lib/index.ts";
import { resolvePackageFile } from "../platform/files/index.ts";
import type { RunRequest } from "./protocol.ts";

const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;
/** Any task that lands in the repository changes the estimate, and nothing that the run would do. */
const ESTIMATE = /^Estimate: .*\n+/gm;
const ERROR_KINDS = { 2: "input", 3: "person" } as const;

const outcomeSchema = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["detached", "summary"]) }),
  z.object({ type: z.literal("error"), exitCode: z.number(), cause: z.string(), next: z.string() }),
]);

/** Gives what `landfall run` shows before it asks. The stamp covers that and the plans' whole text. */
export async function previewRun(reader: PlanReader, request: RunRequest) {
  const { readings, args } = await resolveRequest(reader, request);
  const { stdout, stderr, code } = await runCli(reader, ["run", "--dry-run", ...args]);
  if (code !== 0) throw toError(code, stderr.trim(), "");
  return {
    text: stdout.trim(),
    needsSplit: readings.some(({ snapshot }) => snapshot.plan.needsSplit),
    stamp: {
      preview: shortHash(stdout.replace(ESTIMATE, "")),
      plans: readings.map(({ snapshot }) => shortHash(JSON.stringify([...snapshot.files]))),
    },
  };
}

type RunStamp = Awaited<ReturnType<typeof previewRun>>["stamp"];

/** Starts the run in the background if it is still the one that was shown. Returns a receipt. */
export async function startRun(reader: PlanReader, request: RunRequest, shown: RunStamp): Promise<string> {
  const { stamp } = await previewRun(reader, request);
  const edited = request.plans.filter((_, i) => stamp.plans[i] !== shown.plans[i]);
  if (edited.length > 0) throw new OutdatedDecisionError("started", `${formatList(edited)} has been edited.`);
  if (stamp.preview !== shown.preview) throw new OutdatedDecisionError("started", "What the run would do has changed.");

  const { args } = await resolveRequest(reader, request);
  const { stdout, stderr, code } = await runCli(reader, ["run", "--yes", "--detach", "--json", ...args]);
  const outcome = parseJsonAs(outcomeSchema, stdout.trim().split("\n").at(-1) ?? "");
  if (outcome?.type === "error") throw toError(outcome.exitCode, outcome.cause, outcome.next);
  if (!outcome) throw toError(code, `The run could not be started. ${stderr}`.trim(), "Start it in a terminal.");
  if (outcome.type === "detached") return "The run has started, and goes on without this page.";
  return "The run found nothing that it could do, and has ended.";
}

async function resolveRequest(reader: PlanReader, { plans, budget, inOrder }: RunRequest) {
  const readings = await Promise.all(plans.map((plan) => reader.read(plan)));
  const stores = readings.map(({ store }) => store);
  const parent = findSharedParent(stores);
  const args = [
    ...(budget === undefined ? [] : ["--budget", budget?.toFixed(2) ?? "none"]),
    ...(inOrder ? ["--in-order"] : []),
    ...(parent ? ["--parent", parent] : []),
    ...stores.map(toPlanArgument),
  ];
  return { readings, args };
}

/** The supervisor is not used, since it ends every descendant along with this process. */
function runCli({ project: { system } }: PlanReader, args: string[]) {
  // The browser wraps the text, so the terminal's width must not.
  const env = { ...system.env, COLUMNS: undefined };
  const options = { cwd: system.cwd, env, maxBuffer: MAX_OUTPUT_BYTES };
  return new Promise<{ stdout: string; stderr: string; code: number | null }>((resolve) => {
    const argv = [resolvePackageFile("dist/bin/landfall.cjs"), ...args];
    const child = execFile(process.execPath, argv, options, (error, stdout, stderr) => {
      resolve({ stdout, stderr: stderr || (error?.message ?? ""), code: child.exitCode });
    });
    child.stdin?.end();
  });
}

function toError(exitCode: number | null, cause: string, hint: string): LandfallError {
  return new LandfallError(exitCode === 2 || exitCode === 3 ? ERROR_KINDS[exitCode] : "environment", cause, hint);
}
