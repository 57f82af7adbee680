import { type FileHandle, open } from "node:fs/promises";
import { hasCode } from "./errno.ts";

/** The end of a file of any size, or "" if there is no such file. */
export async function tail(file: string, maxBytes: number): Promise<string> {
  const handle = await openIfPresent(file);
  if (!handle) return "";
  try {
    const { size } = await handle.stat();
    const length = Math.min(size, maxBytes);
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, size - length);
    const firstWhole = buffer.findIndex((byte) => !continuesCharacter(byte));
    return firstWhole < 0 ? "" : buffer.toString("utf8", firstWhole, bytesRead);
  } finally {
    await handle.close();
  }
}

/** A file's lines, read as they are asked for. A missing file has none. */
export async function* lines(file: string): AsyncIterable<string> {
  const handle = await openIfPresent(file);
  if (!handle) return;
  try {
    yield* handle.readLines();
  } finally {
    await handle.close();
  }
}

function continuesCharacter(byte: number): boolean {
  return (byte & 0b1100_0000) === 0b1000_0000;
}

async function openIfPresent(file: string): Promise<FileHandle | undefined> {
  try {
    return await open(file);
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}
