import { closeSync, fsyncSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type * as z from "zod";
import { hasErrorCode, tryOrUndefined } from "../../lib/index.ts";

// A note is a small JSON file that Landfall keeps for itself, outside git.

export const PRIVATE_FOLDER_MODE = 0o700;
const PRIVATE_FILE_MODE = 0o600;

/** Returns undefined for a note that is missing or unreadable, since Landfall can do without any note. */
export function readNote<T>(file: string, schema: z.ZodType<T>): T | undefined {
  return tryOrUndefined(() => schema.parse(JSON.parse(readFileSync(file, "utf8"))));
}

/**
 * Writes a note whole or not at all. A power cut may take a note that is not `durable`, which spares two waits for the
 * disk.
 */
export function writeNote(file: string, note: unknown, { durable = true } = {}): void {
  makePrivateFolder(dirname(file));
  writeFileSync(`${file}.new`, JSON.stringify(note), { mode: PRIVATE_FILE_MODE });
  if (durable) flushToDisk(`${file}.new`);
  renameSync(`${file}.new`, file);
  if (durable) flushToDisk(dirname(file));
}

/** Writes a note that is too large to be held as one text. A kill may cut it short. */
export async function writeLongNote(file: string, pieces: Iterable<string>): Promise<void> {
  makePrivateFolder(dirname(file));
  await writeFile(file, pieces, { mode: PRIVATE_FILE_MODE });
}

export function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER_MODE });
}

/** Waits until a file's content, or a folder's list of names, is on the disk. */
export function flushToDisk(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } catch (error) {
    // Some network and shared file systems cannot flush a folder.
    if (!hasErrorCode(error, "EINVAL", "ENOTSUP")) throw error;
  } finally {
    closeSync(descriptor);
  }
}
