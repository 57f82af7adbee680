import { isChecker, isTestRunner } from "../calls/programs.ts";
import { listCalls } from "../calls/shell.ts";
import { listHazards, type Trace, type TraceCall } from "../calls/trace.ts";
import type { CiJob } from "../ci/step.ts";

/** A call of CI's that could serve as a check. */
export interface CiCall {
  trace: Trace;
  env: string[];
}

/** How sure Landfall must be of a call: that nothing speaks against it, of its name, or of every program in it. */
type Caution = "none" | "name" | "programs";

const named = (words: string) => new RegExp(`(?<![a-z])(?:${words.replaceAll(" ", "|")})(?![a-z])`, "i");

const NEVER_A_CHECK = named(
  "deploy publish release upload push ship start serve dev preview watch fix write update upgrade bump migrate seed " +
    "bench benchmarks? e2e browsers? install deps setup bootstrap clean prepare notify docker image coverage cov report audit",
);
const MAY_REWRITE = named("format fmt prettier tidy generate gen codegen sync docs? rdoc version package pack dist");
const CHECK_NAME = named("check lint verify validate typecheck types tsc vet rubocop phpstan psalm");
const BUILD_NAME = named("build compile");
/** CI often runs the same tests under another name, with coverage or with other reporters. */
const SAME_TESTS = /^(?:tests?|check)(?:\W(?:ci|all|run|pr|unit|spec|once|verbose|race|junit))*$|^ci\Wtests?$/;

/** Picks the calls in CI's jobs that judge the code, and are safe to run on any machine. */
export function listCiCalls(jobs: CiJob[], traceCall: TraceCall): CiCall[] {
  return jobs.flatMap((job) => {
    let caution: Caution = job.needsServices ? "programs" : job.isAfterMerge ? "name" : "none";
    return job.steps.flatMap(({ script, folder, env }) =>
      listCalls(script, folder).flatMap((call) => {
        const trace = traceCall(call);
        if (startsService(trace)) caution = "programs";
        return pickChecks(trace, caution).map((picked) => ({ trace: picked, env }));
      }),
    );
  });
}

export function startsService({ call, programs }: Trace): boolean {
  return (
    call.isInBackground || programs.some(({ line }) => /^(?:docker|podman|sudo (?:service|systemctl))\b/.test(line))
  );
}

/** A call that cannot be taken whole, such as one that lints and then tests, gives the parts that can. */
function pickChecks(trace: Trace, caution: Caution): Trace[] {
  const { call, name, parts } = trace;
  if (!call.standsAlone || NEVER_A_CHECK.test(name ?? "")) return [];
  if (isCheck(trace, caution)) return [trace];
  // The parts of a script that rewrites files may only make sense together.
  if (MAY_REWRITE.test(name ?? "") || BUILD_NAME.test(name ?? "")) return [];
  const stricter = caution === "none" && name !== undefined ? "name" : caution;
  return parts.flatMap((part) => pickChecks(part, stricter));
}

function isCheck(trace: Trace, caution: Caution): boolean {
  const { name, programs } = trace;
  if (programs.length === 0 || listHazards(programs).length > 0 || callsUnwantedScript(trace)) return false;
  if (name === undefined) return trace.parts.length === 0 && programs.every(({ line }) => isChecker(line));
  if (SAME_TESTS.test(name) && name !== "check") return false;
  if (runsTests(trace)) return caution === "none" && /^tests?\W/.test(name) && programs.length === 1;
  if (programs.every(({ line }) => isChecker(line))) return true;
  if (caution === "programs") return false;
  if (CHECK_NAME.test(name)) return true;
  // A file that CI happens to run could be anything, whereas a script or a recipe is meant for developers too.
  const isFile = trace.call.words.some((word) => /[/.]/.test(word) && word.includes(name));
  const isReadable = caution === "none" && trace.parts.length > 0;
  return !MAY_REWRITE.test(name) && !isFile && (isReadable || BUILD_NAME.test(name));
}

function runsTests({ name, programs }: Trace): boolean {
  return name === "test" || programs.some(({ line }) => isTestRunner(line) || /^nx .* test$/.test(line));
}

/** A build may clean and prepare, but nothing may deploy or test on the side. */
function callsUnwantedScript({ parts }: Trace): boolean {
  const isUnwanted = (name = "") => /^(?:deploy|publish|release|upload|test$)/.test(name);
  return parts.some((part) => isUnwanted(part.name) || callsUnwantedScript(part));
}
