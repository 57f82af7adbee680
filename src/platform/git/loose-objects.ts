import { createHash, randomUUID } from "node:crypto";
import {
  chmodSync,
  closeSync,
  existsSync,
  fsync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { deflateSync } from "node:zlib";
import { isEmptied, locateLooseObject } from "./damage.ts";

// Git flushes one object after another, and a task's record alone takes six. Here they are flushed side by side.

export type ObjectType = "blob" | "commit" | "tree";

/** An object whose id is known, and that may not be stored yet. */
export interface EncodedObject {
  id: string;
  bytes: Buffer;
}

const READ_ONLY = 0o444;
/** Most objects are a few hundred bytes, and zlib's usual buffers take longer to clear than these take to compress. */
const COMPRESSION = { level: 1, memLevel: 3, windowBits: 12, chunkSize: 2048 };

/** `algorithm` is the repository's object format: sha1 or sha256. */
export function encodeObject(algorithm: string, type: ObjectType, content: string | Buffer): EncodedObject {
  const bytes = Buffer.concat([Buffer.from(`${type} ${Buffer.byteLength(content)}\0`), Buffer.from(content)]);
  return { id: createHash(algorithm).update(bytes).digest("hex"), bytes };
}

/** The object gets its name only once it is on the disk, so a power cut cannot leave it empty. */
export async function storeLooseObject(commonDir: string, { id, bytes }: EncodedObject): Promise<void> {
  const file = locateLooseObject(commonDir, id);
  if (existsSync(file) && !isEmptied(file) && freshen(file)) return;

  // Whoever may use the folder of objects may use a new object too, as `core.sharedRepository` requires.
  const { mode } = statSync(join(commonDir, "objects"));
  const folder = dirname(file);
  if (mkdirSync(folder, { recursive: true })) chmodSync(folder, mode);
  // `git gc` removes a file of this name that a crash left behind.
  const draft = join(folder, `tmp_obj_${randomUUID()}`);
  const descriptor = openSync(draft, "wx");
  try {
    chmodSync(draft, mode & READ_ONLY);
    writeFileSync(descriptor, deflateSync(bytes, COMPRESSION));
    await promisify(fsync)(descriptor);
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

/** `git gc` spares a recent object that no ref holds yet. Returns false for a file that belongs to another user. */
function freshen(file: string): boolean {
  try {
    utimesSync(file, new Date(), new Date());
    return true;
  } catch {
    return false;
  }
}
