import { CommanderError } from "commander";
import { type ErrorKind, LandfallError } from "../errors.ts";
import { hasCode } from "../process/errno.ts";

export const EXIT = { done: 0, environment: 1, input: 2, person: 3, interrupted: 130 } satisfies Record<
  ErrorKind | string,
  number
>;

/** The exit code for a failure, and what to say about it. */
export function explain(error: unknown, interrupted: boolean): { code: number; text?: string } {
  if (interrupted)
    return { code: EXIT.interrupted, text: "Interrupted. The work is saved, and the same command continues it." };
  // Commander has printed its own message.
  if (error instanceof CommanderError) return { code: error.exitCode === 0 ? EXIT.done : EXIT.input };
  if (error instanceof LandfallError) return { code: EXIT[error.kind], text: `${error.message}\n${error.hint}` };
  if (error instanceof Error && "syscall" in error) {
    const hint = hasCode(error, "ENOSPC", "EDQUOT") ? "The disk is full. Free some space" : "Mend that";
    return {
      code: EXIT.environment,
      text: `${error.message}\n${hint} and run the same command again; nothing is lost.`,
    };
  }
  const stack = error instanceof Error ? error.stack : String(error);
  return { code: EXIT.environment, text: `This is a bug in Landfall. The work that was committed is safe.\n${stack}` };
}
