import { LandfallError, toOneLine, truncate } from "../../lib/index.ts";
import type { HttpResponse, HttpService } from "./types.ts";

const DEFAULT_RETRY_DELAY_MS = 5000;
const SECONDARY_LIMIT_DELAY_MS = 60_000;

export class HttpError extends LandfallError {
  /** The status is 0 when the connection failed, and 429 for any rate limit. */
  readonly status: number;
  readonly retryDelayMs: number;

  constructor(status: number, cause: string, hint: string, retryDelayMs = 0) {
    super("environment", cause, hint);
    this.status = status;
    this.retryDelayMs = retryDelayMs;
  }
}

/** Resolves to undefined when the service answers 404. */
export const ignoreHttp404 = <T>(request: Promise<T>): Promise<T | undefined> => ignoreHttpStatuses([404], request);

export function ignoreHttpStatuses<T>(statuses: number[], request: Promise<T>): Promise<T | undefined> {
  const isIgnored = (error: unknown) => error instanceof HttpError && statuses.includes(error.status);
  return request.catch((error) => (isIgnored(error) ? undefined : Promise.reject(error)));
}

/** Explains a response whose status is not 2xx. */
export function toHttpError({ name, tokenHint }: HttpService, response: HttpResponse): HttpError {
  const { status, method, url, redirect, headers, body } = response;
  const request = `${method} ${url.pathname}`;
  if (redirect) {
    const cause = `${name} redirects ${request} to ${redirect.origin}${redirect.pathname}, and a token does not follow a redirect.`;
    return new HttpError(status, cause, `If it has moved, use its new address. ${tokenHint}`);
  }
  const delayMs = readRetryDelay(response);
  if (delayMs !== undefined && status < 500) {
    return new HttpError(429, `${name}'s rate limit is used up.`, `Try again in ${formatWait(delayMs)}.`, delayMs);
  }
  const isJson = headers.get("content-type")?.includes("json");
  const detail = isJson && truncate(toOneLine(body.toString("utf8", 0, 2000)), 300);
  const cause = `${name} answered ${request} with ${status}${detail ? `: ${detail}` : "."}`;
  return new HttpError(status, cause, chooseHint(status, tokenHint), delayMs);
}

function chooseHint(status: number, tokenHint: string): string {
  if (status === 401 || status === 403) return tokenHint;
  if (status === 404) return "Check that it exists, and that the token's owner can see it.";
  return status >= 500 ? "Try again later." : "Correct what it names, then try again.";
}

/** The milliseconds that the service asks clients to wait. GitHub reports its rate limits with a 403. */
function readRetryDelay({ status, headers, body }: HttpResponse): number | undefined {
  if (![403, 429, 503].includes(status)) return undefined;
  const measureWait = (time: number) => (Number.isNaN(time) ? DEFAULT_RETRY_DELAY_MS : Math.max(0, time - Date.now()));
  const after = headers.get("retry-after");
  if (after) return Number(after) >= 0 ? Number(after) * 1000 : measureWait(Date.parse(after));
  if (headers.get("x-ratelimit-remaining") === "0") return measureWait(Number(headers.get("x-ratelimit-reset")) * 1000);
  if (body.includes("secondary rate")) return SECONDARY_LIMIT_DELAY_MS;
  return status === 429 ? DEFAULT_RETRY_DELAY_MS : undefined;
}

function formatWait(milliseconds: number): string {
  const minutes = Math.max(1, Math.ceil(milliseconds / 60_000));
  return minutes <= 120 ? `${minutes} min` : `${Math.ceil(minutes / 60)} h`;
}
