/** Whether a system call failed in one of the given ways. */
export function hasErrorCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

/** Waits for a file operation, and returns undefined if the file does not exist. */
export const ignoreMissingFile = <T>(operation: Promise<T>): Promise<T | undefined> =>
  operation.catch((error) => (hasErrorCode(error, "ENOENT") ? undefined : Promise.reject(error)));
