import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import pRetry from "p-retry";
import type { Dispatcher } from "undici";
import * as z from "zod";
import { LandfallError, toOneLine, truncate } from "../../lib/index.ts";
import { HttpError, toHttpError } from "./errors.ts";
import { type FetchOptions, fetchOnce } from "./fetch.ts";
import { createProxyDispatcher } from "./proxy.ts";
import type { HttpRequest, HttpResponse, HttpService } from "./types.ts";

const BACKOFF = { retries: 2, minTimeout: 100, factor: 4 };
const MAX_RETRY_DELAY_MS = 60_000;
const NOT_MODIFIED = 304;
const MAX_REMEMBERED_BYTES = 32 * 2 ** 20;

/** A client for one service. Its token goes to no other origin and across no redirect. */
export class HttpClient {
  readonly #service: HttpService;
  readonly #answers = new LRUCache<string, HttpResponse>({
    maxSize: MAX_REMEMBERED_BYTES,
    sizeCalculation: ({ body, url }) => body.length + url.href.length,
  });
  #dispatcher: Promise<Dispatcher> | undefined;

  constructor(service: HttpService) {
    this.#service = service;
  }

  get base(): string {
    return this.#service.base;
  }

  /** `path` starts with a slash, or is a whole URL of this service. Any status but 2xx throws an `HttpError`. */
  async send(path: string, { query = {}, headers, ...request }: HttpRequest = {}): Promise<HttpResponse> {
    const url = this.#resolve(path);
    if (!this.#isOwn(url)) {
      const cause = `${url.origin} is not the configured ${this.#service.name} site, so nothing is sent there.`;
      throw new LandfallError("environment", cause, "Check the site's address in landfall.yaml.");
    }
    for (const [key, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(key, String(value));
    const isPoll = this.#service.isPolled && (request.method ?? "GET") === "GET";
    const known = isPoll ? this.#answers.get(url.href) : undefined;
    const etag = known?.headers.get("etag");
    const allHeaders = { ...headers, ...(etag && { "if-none-match": etag }), ...this.#service.headers };
    const response = await this.#fetch(url, { ...request, headers: allHeaders });
    if (known && response.status === NOT_MODIFIED) return refreshHeaders(known, response);
    if (response.status >= 300) throw toHttpError(this.#service, response);
    if (isPoll && response.headers.has("etag")) this.#answers.set(url.href, response);
    return response;
  }

  async json<T>(schema: z.ZodType<T>, path: string, request?: HttpRequest): Promise<T> {
    return this.parse(schema, await this.send(path, request));
  }

  parse<T>(schema: z.ZodType<T>, { body, url }: HttpResponse): T {
    try {
      return schema.parse(JSON.parse(body.toString("utf8")));
    } catch (error) {
      const detail = error instanceof z.ZodError ? truncate(toOneLine(z.prettifyError(error)), 200) : "it is not JSON";
      const cause = `${this.#service.name}'s answer to ${url.pathname} is not what its API describes: ${detail}.`;
      throw new LandfallError("environment", cause, "Check the site's address, and any proxy or login page before it.");
    }
  }

  /** Fetches a file, or only its end, that may be stored on another host. Redirects are followed without the token. */
  async download(address: string, lastBytes?: number): Promise<HttpResponse> {
    const url = this.#resolve(address);
    const response = await this.#fetch(url, { headers: this.#isOwn(url) ? this.#service.headers : {}, lastBytes });
    return response.redirect ? this.#fetch(response.redirect, { redirect: "follow", lastBytes }) : response;
  }

  #resolve(path: string): URL {
    const { base } = this.#service;
    return new URL(path.startsWith("/") ? base + path : path, base);
  }

  #isOwn(url: URL): boolean {
    return url.origin === new URL(this.#service.base).origin;
  }

  /** Resolves to a success, a redirect or "not modified", after any retries. */
  async #fetch(url: URL, options: FetchOptions): Promise<HttpResponse> {
    const { env, signal } = this.#service;
    this.#dispatcher ??= createProxyDispatcher(env);
    const dispatcher = await this.#dispatcher;
    const attempt = async () => {
      const response = await fetchOnce(this.#service, dispatcher, url, options);
      const isUnchanged = response.status === NOT_MODIFIED && options.headers?.["if-none-match"];
      if (response.status >= 300 && !response.redirect && !isUnchanged) throw toHttpError(this.#service, response);
      return response;
    };
    return pRetry(attempt, {
      ...BACKOFF,
      signal,
      async shouldRetry({ error }) {
        if (!(error instanceof HttpError && isRetryable(error, options))) return false;
        await sleep(error.retryDelayMs, undefined, { signal });
        return true;
      },
    });
  }
}

/** The body is unchanged, but a header such as the link to the next page may be new. */
function refreshHeaders(known: HttpResponse, { headers }: HttpResponse): HttpResponse {
  return { ...known, headers: new Headers([...new Map([...known.headers, ...headers])]) };
}

/** A write that failed may still have taken effect, so only a rate limit lets one be sent again. */
function isRetryable({ status, retryDelayMs }: HttpError, { method = "GET", isRepeatable }: FetchOptions): boolean {
  if (retryDelayMs > MAX_RETRY_DELAY_MS) return false;
  return status === 429 || ((isRepeatable ?? method === "GET") && (status === 0 || status >= 500));
}
