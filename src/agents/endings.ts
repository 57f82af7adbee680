import { LandfallError } from "../errors.ts";
import type { Exit } from "../process/command.ts";
import type { Ending, Usage } from "./agent.ts";

export type Unavailable = Extract<Ending, { kind: "unavailable" }>;

export interface Program {
  name: string;
  /** What to do when it cannot be started. */
  install: string;
  /** The codes that it exits with after catching a signal. */
  signalCodes?: number[];
}

export const UNKNOWN_USAGE: Usage = { usd: null, inputTokens: null, outputTokens: null };

/** A program gets these from its own faults, so it would get them again on every try. */
const CRASH_SIGNALS = ["SIGABRT", "SIGBUS", "SIGFPE", "SIGILL", "SIGSEGV", "SIGTRAP"];

/** The ending of a turn whose program did not run to an end of its own. */
export function cutShort(program: Program, exit: Exit): Ending | undefined {
  switch (exit.kind) {
    case "not-started":
      return notStarted(program, exit.reason);
    case "timed-out":
      return { kind: "failed", reason: `${program.name} timed out; \`timeout\` in landfall.yaml sets the limit` };
    case "aborted":
      return { kind: "interrupted" };
    case "signalled":
      return CRASH_SIGNALS.includes(exit.signal)
        ? { kind: "failed", reason: `${program.name} crashed with ${exit.signal}` }
        : { kind: "interrupted" };
    case "exited":
      return program.signalCodes?.includes(exit.code) ? { kind: "interrupted" } : undefined;
  }
}

export function succeeded(exit: Exit): boolean {
  return exit.kind === "exited" && exit.code === 0;
}

export function notStarted(program: Program, why: string): Unavailable {
  return { kind: "unavailable", reason: `${program.name} cannot be started: ${why}`, hint: program.install };
}

/** Why `check` fails. */
export function asError({ name }: Program, ending: Ending): LandfallError {
  const cause = ("reason" in ending && ending.reason) || `${name} was interrupted`;
  return new LandfallError(
    "environment",
    cause,
    "hint" in ending ? ending.hint : `See that ${name} works by itself, and try again.`,
  );
}

/** A cause, followed by the end of what a program said about it, on one line. */
export function explained(cause: string, said: string): string {
  const words = said.trim().slice(-400).replaceAll(/\s+/g, " ");
  return words ? `${cause}: ${words}` : cause;
}

/** This turn's part of a running total. A total that fell was started again from nothing. */
export function share(total: number, before: number): number {
  return total >= before ? total - before : total;
}
