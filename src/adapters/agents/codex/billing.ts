import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { ignoreExpectedFailure } from "../../../lib/index.ts";
import type { Machine } from "../../../platform/process/index.ts";
import type { AgentTurn, TurnEnding, TurnRequest } from "../agent.ts";
import { AgentStartError, endUntilReset } from "../turn/endings.ts";
import { callAppServer } from "./app-server.ts";
import { CODEX } from "./flags.ts";
import type { CodexSetup } from "./setup.ts";
import { takeCodexTurn } from "./turn.ts";

const READ_LIMITS = "account/rateLimits/read";
const POLL_MS = 60_000;

const windowSchema = z.object({ usedPercent: z.number(), resetsAt: z.number().nullish() }).nullish();
const creditsSchema = z.object({ hasCredits: z.boolean(), unlimited: z.boolean() }).nullish();
const rateLimitsSchema = z.object({ primary: windowSchema, secondary: windowSchema, credits: creditsSchema });
const limitsSchema = z.object({ [READ_LIMITS]: z.object({ rateLimits: rateLimitsSchema }) });

/** Takes a subscriber's turn, and ends it early once further use would be billed. */
export async function takeTurnWithinLimit(setup: CodexSetup, request: TurnRequest): Promise<AgentTurn> {
  const earlierOverage = await findCodexOverage(setup.machine, request.signal);
  if (earlierOverage) throw new AgentStartError(CODEX, earlierOverage);

  const stop = new AbortController();
  const signal = AbortSignal.any([request.signal, stop.signal]);
  const [turn, overage] = await Promise.all([
    takeCodexTurn(setup, { ...request, signal }).finally(() => stop.abort()),
    watchForOverage(setup.machine, signal).finally(() => stop.abort()),
  ]);
  return overage && turn.kind === "interrupted" ? { ...turn, ...overage } : turn;
}

/** Past a subscription's limit, Codex silently spends the account's credits. Returns an ending that waits instead. */
async function findCodexOverage(machine: Machine, signal: AbortSignal): Promise<TurnEnding | undefined> {
  // A turn goes on if Codex cannot report the limits.
  const response = await ignoreExpectedFailure(callAppServer(machine, { [READ_LIMITS]: {} }, limitsSchema, signal));
  if (!response) return undefined;
  const { primary, secondary, credits } = response[READ_LIMITS].rateLimits;
  const resets = [primary, secondary].flatMap((window) =>
    window && window.usedPercent >= 100 ? (window.resetsAt ?? 0) : [],
  );
  const wouldPay = resets.length > 0 && (credits?.hasCredits || credits?.unlimited);
  return wouldPay ? endUntilReset(Math.max(...resets) * 1000, Date.now()) : undefined;
}

/** Checks once a minute, until the limit is reached or the signal aborts. */
export async function watchForOverage(machine: Machine, signal: AbortSignal, pollMs = POLL_MS) {
  while (await sleep(pollMs, true, { signal }).catch(() => false)) {
    const ending = await findCodexOverage(machine, signal);
    if (ending) return ending;
  }
  return undefined;
}
