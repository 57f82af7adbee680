import type { Environment } from "../os/index.ts";

export interface HttpService {
  /** The service's name in messages, such as "Jira". */
  name: string;
  /** The URL that paths are appended to. The `headers` go to no other origin. */
  base: string;
  headers: Record<string, string>;
  /** What the user should do when the service refuses the token. */
  tokenHint: string;
  /** The environment that holds the proxy settings. */
  env: Environment;
  signal: AbortSignal;
  /** Answers are remembered, and asked for again only if they have changed. */
  isPolled?: boolean;
  timeoutMs?: number;
  maxBytes?: number;
}

export interface HttpRequest {
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  query?: Record<string, string | number | undefined>;
  headers?: Record<string, string>;
  /** The body is sent as JSON. */
  body?: unknown;
  /** The request changes nothing, though it is no GET, so it may be sent again after a failure. */
  isRepeatable?: boolean;
}

export interface HttpResponse {
  url: URL;
  method: string;
  status: number;
  headers: Headers;
  redirect: URL | undefined;
  body: Buffer;
}
