/** Who has to act: the machine's owner, the author of an argument or file, or the person in charge of the run. */
export type ErrorKind = "environment" | "input" | "person";

/** An expected failure. The user sees its cause and a hint at the next step, without a stack trace. */
export class LandfallError extends Error {
  readonly kind: ErrorKind;
  readonly hint: string;

  constructor(kind: ErrorKind, cause: string, hint: string) {
    super(cause);
    this.kind = kind;
    this.hint = hint;
  }
}

/** A command could not commit all of its work. This error is shown even after the user has interrupted the command. */
export class UnsavedWorkError extends LandfallError {}

/** Returns undefined if the call throws. This suits cases where a missing file and an unreadable file mean the same. */
export function tryOrUndefined<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch {
    return undefined;
  }
}

/** Resolves to undefined if the work fails in an expected way. Any other error is a bug, and is thrown. */
export const ignoreExpectedFailure = <T>(work: Promise<T>): Promise<T | undefined> =>
  work.catch((error) => (error instanceof LandfallError ? undefined : Promise.reject(error)));
