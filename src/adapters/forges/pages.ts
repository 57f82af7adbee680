import type * as z from "zod";
import { LandfallError } from "../../lib/index.ts";
import type { HttpClient, HttpRequest } from "../../platform/http/index.ts";

const PAGE_SIZE = 100;
const MAX_PAGES = 100;

/** How a forge pages its lists. */
export interface Paging {
  /** The query parameter for the size of a page. */
  sizeKey: string;
  /** `sizes` has the number of items on each page so far. */
  hasMore(headers: Headers, sizes: number[]): boolean;
}

export type PagedClient = ReturnType<typeof addPaging>;

export function addPaging(http: HttpClient, { sizeKey, hasMore }: Paging) {
  async function* readPages<T>(schema: z.ZodType<T[]>, path: string, query?: HttpRequest["query"]) {
    const sizes: number[] = [];
    for (let page = 1; page <= MAX_PAGES; page++) {
      const response = await http.send(path, { query: { ...query, [sizeKey]: PAGE_SIZE, page } });
      const items = http.parse(schema, response);
      sizes.push(items.length);
      yield items;
      // A full page stays unchanged when the list outgrows it, and "not modified" need not say that there is more.
      if (items.length < PAGE_SIZE && !hasMore(response.headers, sizes)) return;
    }
    const hint = "Close this pull request, and open a new one with `landfall publish --pr`.";
    throw new LandfallError("environment", `The forge lists over ${MAX_PAGES} pages for ${path}.`, hint);
  }

  async function listAll<T>(schema: z.ZodType<T[]>, path: string, query?: HttpRequest["query"]): Promise<T[]> {
    const all: T[] = [];
    for await (const items of readPages(schema, path, query)) all.push(...items);
    return all;
  }

  return { http, readPages, listAll };
}
