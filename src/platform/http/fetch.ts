import type { Dispatcher, Response } from "undici";
import { LandfallError, toOneLine } from "../../lib/index.ts";
import { HttpError } from "./errors.ts";
import type { HttpRequest, HttpResponse, HttpService } from "./types.ts";

const TIMEOUT_MS = 30_000;
const MAX_BYTES = 32 * 2 ** 20;
const NETWORK_HINT = "Check the network, the site's address and any proxy (HTTPS_PROXY, NO_PROXY), then try again.";

export interface FetchOptions extends Omit<HttpRequest, "query"> {
  redirect?: "manual" | "follow";
  /** Only this much of the body's end is kept, however long the body is. */
  lastBytes?: number | undefined;
}

/** Makes one request within the service's limits of time and size. Only a failed connection is an `HttpError`. */
export async function fetchOnce(
  { name, signal, timeoutMs = TIMEOUT_MS, maxBytes = MAX_BYTES }: HttpService,
  dispatcher: Dispatcher,
  url: URL,
  { method = "GET", headers = {}, body, redirect = "manual", lastBytes }: FetchOptions,
): Promise<HttpResponse> {
  const { fetch } = await import("undici");
  const timeout = AbortSignal.timeout(timeoutMs);
  try {
    const response = await fetch(url, {
      method,
      headers: body === undefined ? headers : { ...headers, "content-type": "application/json" },
      body: body === undefined ? null : JSON.stringify(body),
      redirect,
      dispatcher,
      signal: AbortSignal.any([signal, timeout]),
    });
    const { status } = response;
    const location = status >= 300 && status < 400 && response.headers.get("location");
    return {
      url,
      method,
      status,
      headers: response.headers,
      redirect: location ? new URL(location, url) : undefined,
      body: await (lastBytes ? readEnd(response, lastBytes) : readBody(response, name, maxBytes)),
    };
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof LandfallError) throw error;
    if (timeout.aborted) {
      throw new LandfallError("environment", `${name} did not answer within ${timeoutMs / 1000} s.`, NETWORK_HINT);
    }
    // Only the cause is shown, because the error itself can quote a header that holds the token.
    const why = error instanceof Error && error.cause instanceof Error ? findRootCause(error.cause).message : "";
    throw new HttpError(0, `${name} at ${url.origin} cannot be reached${why && ` (${toOneLine(why)})`}.`, NETWORK_HINT);
  }
}

/** The bytes are counted here because undici's `maxResponseSize` counts them before they are decompressed. */
async function readBody({ body }: Response, service: string, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > maxBytes) {
      const cause = `${service}'s answer is larger than ${maxBytes.toLocaleString("en")} bytes.`;
      throw new LandfallError("input", cause, "Name a smaller part of it.");
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function readEnd({ body }: Response, lastBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    while (size - (chunks[0]?.length ?? 0) >= lastBytes) size -= chunks.shift()?.length ?? 0;
  }
  return Buffer.concat(chunks).subarray(-lastBytes);
}

const findRootCause = (error: Error): Error => (error.cause instanceof Error ? findRootCause(error.cause) : error);
