import * as z from "zod";
import { LandfallError } from "../../../lib/index.ts";
import type { Exit } from "../../../platform/process/index.ts";
import type { TurnEnding } from "../agent.ts";
import {
  appendDetail,
  endAsFailed,
  endAsNotStarted,
  endAsUnavailable,
  FIX_MODEL_HINT,
  interpretAbnormalExit,
  OUT_OF_MONEY,
} from "../turn/endings.ts";
import type { AcpProgram } from "./programs.ts";

const AUTHENTICATION_REQUIRED = -32000;

// The protocol has a code only for a missing login. Some agents pass on the HTTP status, and others just its text.
const LOGIN = /unauthori[sz]ed|authentication|api.key.{0,20}(invalid|not valid|missing)|invalid.{0,20}api.key/i;
const LIMIT = /rate.limit|usage limit|too many requests|quota|resource.exhausted/i;
const OUTAGE =
  /overloaded|service unavailable|internal server error|bad gateway|fetch failed|cannot connect|ECONNRE|ENOTFOUND/i;

const errorResponseSchema = z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() });

/** Finds the ending for an error that the agent answered a request with. The model's own words play no part. */
export function interpretAcpError({ name, loginHint }: AcpProgram, error: unknown): TurnEnding {
  if (error instanceof LandfallError) return endAsUnavailable(error.message, error.hint);
  const { code, message, data } = errorResponseSchema.safeParse(error).data ?? { code: 0, message: String(error) };
  const detail = data ? `${message} ${JSON.stringify(data)}` : message;
  const reason = appendDetail(`${name} failed`, detail);

  if (code === 402 || OUT_OF_MONEY.test(detail)) {
    return endAsUnavailable(reason, "Add credit to the account that it uses.");
  }
  if ([AUTHENTICATION_REQUIRED, 401, 403].includes(code) || LOGIN.test(detail)) {
    return endAsUnavailable(reason, loginHint);
  }
  if (code === 404) return endAsUnavailable(reason, FIX_MODEL_HINT);
  if (code === 429 || code >= 500 || LIMIT.test(detail) || OUTAGE.test(detail)) {
    return { kind: "limited", resetsAt: undefined, reason };
  }
  return endAsFailed(reason);
}

/** Finds the ending of a turn whose agent exited without an answer. */
export function interpretAcpExit(program: AcpProgram, exit: Exit, hasOpened: boolean, stderr: string): TurnEnding {
  const earlyEnding = hasOpened
    ? endAsFailed(`${program.name} ended in the middle of its turn`, stderr)
    : endAsNotStarted(program, "it ended before it had opened a session", stderr);
  return interpretAbnormalExit(program, exit) ?? earlyEnding;
}
