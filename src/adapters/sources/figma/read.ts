import { join } from "node:path";
import * as z from "zod";
import { formatSchema, RECORD_FORMAT } from "../../../core/records/index.ts";
import { groupBy, ignoreExpectedFailure, joinParagraphs, LandfallError, shortHash } from "../../../lib/index.ts";
import { readNote } from "../../../platform/files/index.ts";
import { downloadImageOnce, writeCacheFile } from "../cache.ts";
import { formatCommentsSection, type SourceComment } from "../comments.ts";
import { buildSource, type Source, type SourceContext } from "../source.ts";
import type { FigmaFrame } from "./address.ts";
import { type FigmaComment, type FigmaFile, openFigmaFile } from "./api.ts";
import { outlineFigmaNode } from "./outline.ts";

const IDS_PER_READ = 100;

/** Frames of the same file are read together, to save requests. */
export async function readFigmaFrames(frames: FigmaFrame[], context: SourceContext): Promise<Source[]> {
  const sources: Source[] = [];
  for (const ofFile of groupBy(frames, ({ file, pinned }) => `${file} ${pinned}`).values()) {
    sources.push(...(await readFramesOfFile(ofFile, context)));
  }
  return sources;
}

async function readFramesOfFile(frames: FigmaFrame[], context: SourceContext): Promise<Source[]> {
  const [first] = frames;
  if (!first) return [];
  const file = openFigmaFile(first, context);
  const meta = await file.readMeta();
  const comments = await file.listComments();
  const version = first.pinned ?? meta.version ?? meta.last_touched_at;
  const cache = openNodeCache(file, context.cache);
  await cache.update(frames, version);

  function requireNode(frame: FigmaFrame) {
    const { outline, render } = cache.get(frame) ?? {};
    if (outline) return { ...outline, render };
    const cause = `The Figma file "${meta.name}" has no node ${frame.node}, which ${frame.address} names.`;
    throw new LandfallError("input", cause, "It may have been deleted or moved. Copy its link again.");
  }
  for (const frame of frames) requireNode(frame);
  // A viewer is likely to have a seat that allows only six reads a month.
  if (context.config.sources.figma.images ?? meta.role !== "viewer") await cache.render(frames);

  const sources: Source[] = [];
  for (const frame of frames) {
    const { address } = frame;
    const { name, ids, render, ...outline } = requireNode(frame);
    const fingerprint = shortHash([address, outline.look]);
    const image = render
      ? await downloadImageOnce(context.cache, `${fingerprint}.png`, () => file.download(render))
      : undefined;
    const images = [{ name, fingerprint, file: image }];
    const text = joinParagraphs(outline.text, formatCommentsSection(listCommentsOn(new Set(ids), comments)));
    sources.push(buildSource({ kind: "figma", address, title: `${meta.name}: ${name}`, version, text, images }));
  }
  return sources;
}

function listCommentsOn(nodes: ReadonlySet<string>, comments: FigmaComment[]): SourceComment[] {
  const oldestFirst = comments.toSorted((a, b) => a.created_at.localeCompare(b.created_at) || a.id.localeCompare(b.id));
  return oldestFirst
    .filter(({ parent_id, client_meta }) => !parent_id && nodes.has(client_meta?.node_id ?? ""))
    .flatMap((root) => [root, ...oldestFirst.filter(({ parent_id }) => parent_id === root.id)])
    .map(({ id, parent_id, user, message, resolved_at }) => ({
      id,
      parent: parent_id || undefined,
      author: user.handle,
      resolved: Boolean(resolved_at),
      text: message,
    }));
}

const cachedNodeSchema = z.object({
  format: formatSchema,
  version: z.string(),
  /** The outline is null when the file has no such node, which would cost another read to find out again. */
  outline: z.object({ name: z.string(), text: z.string(), look: z.string(), ids: z.array(z.string()) }).nullable(),
  /** The image's URL is absent until it is asked for, and null when Figma could not draw the node. */
  render: z.string().nullish(),
});

type CachedNode = z.infer<typeof cachedNodeSchema>;

/** Opens the cache of one file's nodes. A rate-limited read is saved before anything else can fail. */
function openNodeCache(file: FigmaFile, folder: string) {
  const nameFile = ({ address }: FigmaFrame) => `figma-${shortHash(address)}.json`;
  const get = (frame: FigmaFrame) => readNote(join(folder, nameFile(frame)), cachedNodeSchema);
  const save = (frame: FigmaFrame, node: CachedNode) => writeCacheFile(folder, nameFile(frame), JSON.stringify(node));

  async function update(frames: FigmaFrame[], version: string): Promise<void> {
    for (const batch of toBatches(frames.filter((frame) => get(frame)?.version !== version))) {
      const nodes = await file.readNodes(batch.map(({ node }) => node));
      for (const frame of batch) {
        const cached = get(frame);
        const document = nodes[frame.node]?.document;
        const outline = document ? outlineFigmaNode(document) : null;
        const render = outline?.look === cached?.outline?.look ? cached?.render : undefined;
        await save(frame, { format: RECORD_FORMAT, version, outline, render });
      }
    }
  }

  async function render(frames: FigmaFrame[]): Promise<void> {
    for (const batch of toBatches(frames.filter((frame) => get(frame)?.render === undefined))) {
      const urls = await ignoreExpectedFailure(file.renderNodes(batch.map(({ node }) => node)));
      if (!urls) return;
      for (const frame of batch) {
        const cached = get(frame);
        if (cached) await save(frame, { ...cached, render: urls[frame.node] ?? null });
      }
    }
  }

  return { get, update, render };
}

function toBatches(frames: FigmaFrame[]): FigmaFrame[][] {
  const length = Math.ceil(frames.length / IDS_PER_READ);
  return Array.from({ length }, (_, index) => frames.slice(index * IDS_PER_READ, (index + 1) * IDS_PER_READ));
}
