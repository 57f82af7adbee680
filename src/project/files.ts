import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { mkdir, readFile, rename, stat, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join } from "node:path";
import type * as z from "zod";
import { LandfallError } from "../errors.ts";
import { hasCode } from "../process/errno.ts";

export const CONFIG_FILE = "landfall.yaml";

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** A file that a person wrote, or undefined if there is none. */
export async function readText(file: string, maxBytes: number): Promise<string | undefined> {
  const stats = await stat(file).catch((error) => {
    if (!hasCode(error, "ENOENT", "ENOTDIR")) throw error;
  });
  if (!stats?.isFile()) return undefined;
  if (stats.size > maxBytes) {
    const cause = `${file} has ${stats.size} bytes, and the limit is ${maxBytes}.`;
    throw new LandfallError("input", cause, "Check that it is the right file, or split it.");
  }
  const bytes = await readFile(file);
  try {
    return utf8.decode(bytes);
  } catch {
    throw new LandfallError("input", `${file} is not UTF-8 text.`, "Save it as UTF-8.");
  }
}

/** A note of Landfall's own that can be done without: one that is missing or unreadable is no note. */
export async function readNote<T>(file: string, schema: z.ZodType<T>): Promise<T | undefined> {
  return readFile(file, "utf8")
    .then((text) => schema.parse(JSON.parse(text)))
    .catch(() => undefined);
}

/** Whole or not at all. */
export async function writeNote(file: string, note: unknown): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await writeFile(`${file}.new`, JSON.stringify(note));
  await rename(`${file}.new`, file);
}

/** Where a write to this path would land, with links resolved, also when the file or a link's target is missing. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    const folder = realPath(dirname(path));
    const dangles = hasCode(error, "ENOENT") && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    if (!dangles) return join(folder, basename(path));
    const target = readlinkSync(path);
    // Not `resolve`, which would turn `a -> missing/../a` into a loop.
    return realPath(isAbsolute(target) ? target : `${folder}/${target}`);
  }
}
