import { type MockRequest, type MockResponse, png, startReadOnlyServer } from "./read-only-server.ts";

interface Layer {
  id: string;
  name: string;
  type: string;
  children?: Layer[];
  [property: string]: unknown;
}

interface File {
  name: string;
  role: string;
  /** The file's nodes in each of its versions, oldest first. */
  history: Layer[][];
  comments: Record<string, unknown>[];
  undrawable: string[];
}

const TOKEN = "figma-test-token";
const FOUR_DAYS = String(4 * 24 * 3600);
const NOT_FOUND = { status: 404, body: { status: 404, err: "Not found" } };

export const frame = (id: string, name: string, ...children: Layer[]): Layer => ({ id, name, type: "FRAME", children });
export const label = (id: string, characters: string): Layer => ({ id, name: characters, type: "TEXT", characters });

const flatten = (layers: Layer[]): Layer[] => layers.flatMap((layer) => [layer, ...flatten(layer.children ?? [])]);

/** Figma's REST API, as far as reading goes, with an allowance of Tier 1 reads and pictures on another host. */
export async function startFigma({ allowance = 6 } = {}) {
  const files = new Map<string, File>();
  const pictures: Buffer[] = [];
  const tierOne = { allowance, used: 0 };

  function answer({ url, headers }: MockRequest): MockResponse {
    if (headers["x-figma-token"] !== TOKEN) return { status: 403, body: { status: 403, err: "Invalid token" } };
    const [, , collection, key = "", part] = url.pathname.split("/");
    const file = files.get(key);
    if (!file) return NOT_FOUND;
    const { name, role, history, comments } = file;
    const version = url.searchParams.get("version") ?? `${history.length}`;
    if (part === "meta") return { body: { file: { name, role, version, last_touched_at: "2026-01-05T09:00:00Z" } } };
    if (part === "comments") return { body: { comments: comments.toReversed() } };

    if (tierOne.used >= tierOne.allowance) {
      const limit = { "retry-after": FOUR_DAYS, "x-figma-plan-tier": "starter", "x-figma-rate-limit-type": "low" };
      return { status: 429, headers: limit, body: { status: 429, err: "Rate limit exceeded" } };
    }
    tierOne.used += 1;
    const layers = flatten(history[Number(version) - 1] ?? []);
    const eachAsked = (value: (layer: Layer) => unknown) =>
      Object.fromEntries(
        (url.searchParams.get("ids") ?? "").split(",").map((id) => {
          const layer = layers.find((each) => each.id === id);
          return [id, layer ? value(layer) : null];
        }),
      );
    const draw = (layer: Layer) =>
      file.undrawable.includes(layer.id)
        ? null
        : `${media.url}/${pictures.push(Buffer.from(JSON.stringify(layer))) - 1}`;
    if (collection === "images") return { body: { err: null, images: eachAsked(draw) } };
    return { body: { name, role, version, nodes: eachAsked((document) => ({ document, components: {} })) } };
  }

  const media = await startReadOnlyServer(({ url }) => {
    const picture = pictures[Number(url.pathname.slice(1))];
    return picture ? png(picture) : NOT_FOUND;
  });
  const site = await startReadOnlyServer(answer);

  return {
    ...site,
    media,
    tierOne,
    env: { FIGMA_TOKEN: TOKEN },
    /** For `sources.figma`. */
    config: { api: site.url },

    addFile(key: string, nodes: Layer[], { name = "Shop", role = "editor", undrawable = [] as string[] } = {}) {
      const file: File = { name, role, undrawable, history: [nodes], comments: [] };
      files.set(key, file);
      return {
        url: (node: string) => `https://www.figma.com/design/${key}/${name}?node-id=${node.replaceAll(":", "-")}`,
        edit: (changed: Layer[]) => void file.history.push(changed),
        comment(message: string, { on = "", parent = "", resolved = false }) {
          const id = `${file.comments.length + 1}`;
          const created_at = new Date(Date.UTC(2026, 0, 5, 9, file.comments.length)).toISOString();
          const client_meta = on ? { node_id: on, node_offset: { x: 0, y: 0 } } : null;
          const resolved_at = resolved ? created_at : null;
          file.comments.push({
            id,
            message,
            parent_id: parent,
            user: { handle: "Designer" },
            created_at,
            resolved_at,
            client_meta,
          });
          return id;
        },
      };
    },
  };
}
