import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { chmod, mkdir, rename, writeFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { ignoreExpectedFailure, shortHash } from "../../lib/index.ts";
import type { HttpResponse } from "../../platform/http/index.ts";
import type { SourceImage } from "./source.ts";

/** The image formats that agents can read. */
export const IMAGE_EXTENSIONS = [".png", ".jpg", ".jpeg", ".gif", ".webp"];
export const MAX_IMAGES = 20;

/** Writes a file atomically and for the user's eyes alone, because sources are often confidential. */
export async function writeCacheFile(cache: string, name: string, content: string | Uint8Array): Promise<string> {
  await mkdir(cache, { recursive: true, mode: 0o700 });
  await chmod(cache, 0o700);
  const draft = join(cache, `${randomUUID()}.new`);
  await writeFile(draft, content, { mode: 0o600 });
  await rename(draft, join(cache, name));
  return join(cache, name);
}

export async function cacheImage(cache: string, name: string, bytes: Buffer): Promise<SourceImage> {
  const fingerprint = shortHash(bytes.toString("base64"));
  return { name, fingerprint, file: await writeCacheFile(cache, fingerprint + extname(name).toLowerCase(), bytes) };
}

/** Returns the cached file, or undefined if the download fails: the source's text is still of use without the image. */
export async function downloadImageOnce(cache: string, fileName: string, download: () => Promise<HttpResponse>) {
  const cached = join(cache, fileName);
  if (existsSync(cached)) return cached;
  const response = await ignoreExpectedFailure(download());
  const isLoginPage = response?.headers.get("content-type")?.startsWith("text/");
  return response && !isLoginPage ? writeCacheFile(cache, fileName, response.body) : undefined;
}
