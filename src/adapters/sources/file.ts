import { readFile, realpath, stat } from "node:fs/promises";
import { basename, extname, join, relative, resolve } from "node:path";
import { hasErrorCode, LandfallError, shortHash } from "../../lib/index.ts";
import { isWithin, readTextFile } from "../../platform/files/index.ts";
import { cacheImage, IMAGE_EXTENSIONS, MAX_IMAGES } from "./cache.ts";
import { htmlToMarkdown } from "./html.ts";
import { pdfToMarkdown } from "./pdf.ts";
import { buildSource, type Source, type SourceContext, type SourceImage } from "./source.ts";

const MAX_TEXT_BYTES = 5 * 1024 * 1024;
const MAX_BINARY_BYTES = 30 * 1024 * 1024;
const HTML_EXTENSIONS = [".html", ".htm", ".xhtml"];
const UNSUPPORTED_EXTENSION = /^\.(docx?|xlsx?|pptx?|od[tsp]|hwpx?|rtf|pages|fig|zip|heic|tiff?|bmp|mht|mhtml)$/;
const EMBEDDED_IMAGE = /data:image\/(png|jpeg|gif|webp);base64,([A-Za-z0-9+/=]+)/g;
const EXPORT_HINT = "Export it as Markdown, UTF-8 text, HTML, PDF, PNG or JPEG.";

/** A typed path is relative to the current folder, and a recorded path to the repository's root. */
export async function findSourceFile(path: string, context: SourceContext): Promise<string | undefined> {
  const { HOME } = context.env;
  if (HOME && path.startsWith("~/")) return resolveIfExists(join(HOME, path.slice(2)));
  const here = await resolveIfExists(resolve(context.cwd, path));
  if (path.startsWith("./") || path.startsWith("../")) return here;

  const atRoot = await resolveIfExists(resolve(context.root, path));
  if (!context.known.some(({ address }) => address === path)) return here ?? atRoot;
  if (here && atRoot && here !== atRoot) {
    const hint = `Run this from the repository's root, or write ./${path} for the one in this folder.`;
    throw new LandfallError("input", `${path} is both in this folder and at the repository's root.`, hint);
  }
  return atRoot;
}

const resolveIfExists = (path: string): Promise<string | undefined> => realpath(path).catch(() => undefined);

export async function readFileSource(file: string, context: SourceContext): Promise<Source> {
  const address = await toPortableAddress(file, context);
  try {
    return await extractSource(file, address, context.cache);
  } catch (error) {
    if (!hasErrorCode(error, "EACCES", "EPERM")) throw error;
    throw new LandfallError("input", `${address} cannot be read: ${String(error)}`, "Check the permissions.");
  }
}

async function extractSource(file: string, address: string, cache: string): Promise<Source> {
  const refuse = (cause: string, hint: string) => new LandfallError("input", `${address} ${cause}.`, hint);
  const stats = await stat(file);
  const extension = extname(file).toLowerCase();
  if (!stats.isFile()) throw refuse("is not a file", "Name each file to read, as in docs/*.md.");
  if (stats.size === 0) throw refuse("is empty", "Check that it was saved.");
  if (UNSUPPORTED_EXTENSION.test(extension)) throw refuse("is in a format that Landfall does not read", EXPORT_HINT);
  if (stats.size > MAX_BINARY_BYTES) {
    throw refuse(`has ${stats.size} bytes, and the limit is ${MAX_BINARY_BYTES}`, "Split it, or export it smaller.");
  }

  const identity = { kind: "file", address, title: basename(file) } as const;
  if (IMAGE_EXTENSIONS.includes(extension)) {
    const image = await cacheImage(cache, identity.title, await readFile(file));
    return buildSource({ ...identity, text: "[This source is an image.]", images: [image] });
  }
  if (extension === ".pdf") {
    return buildSource({ ...identity, text: await pdfToMarkdown(await readFile(file), address) });
  }
  const content = readTextFile(file, MAX_TEXT_BYTES) ?? "";
  if (content.includes("\0")) throw refuse("is not UTF-8 text: it has NUL bytes", EXPORT_HINT);
  const { rest, images } = await extractEmbeddedImages(content.trimStart(), cache);
  const text = HTML_EXTENSIONS.includes(extension) ? await htmlToMarkdown(rest) : rest;
  if (text.trim() === "") throw refuse("has no text", "Check that it is the right file.");
  return buildSource({ ...identity, text, images });
}

/** Word processors embed images in the exported text as base64, which an agent cannot read. */
async function extractEmbeddedImages(document: string, cache: string) {
  const found: { name: string; data: string }[] = [];
  const rest = document.replace(EMBEDDED_IMAGE, (_, type: string, data: string) => {
    const name = `embedded-${found.length + 1}.${type}`;
    found.push({ name, data });
    return name;
  });
  const images: SourceImage[] = [];
  for (const [index, { name, data }] of found.entries()) {
    if (index < MAX_IMAGES) images.push(await cacheImage(cache, name, Buffer.from(data, "base64")));
    else images.push({ name, fingerprint: shortHash(data), file: undefined });
  }
  return { rest, images };
}

/** The address is relative to the repository or the home folder, so that a commit does not carry the user's name. */
async function toPortableAddress(file: string, { root, env }: SourceContext): Promise<string> {
  const relativeTo = async (folder: string | undefined) => {
    const start = folder && (await resolveIfExists(folder));
    return start && isWithin(file, start) ? relative(start, file) || "." : undefined;
  };
  const fromHome = await relativeTo(env.HOME);
  return (await relativeTo(root)) ?? (fromHome ? `~/${fromHome}` : file);
}
