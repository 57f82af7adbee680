import { useEffect, useState } from "preact/hooks";
import type { PagePosts, PageReplies } from "../src/server/protocol.ts";
import { useRoute } from "./route.ts";
import { createSharedState } from "./shared-state.ts";

export type Overview = PageReplies["overview"];
export type Status = Overview["status"];
export type Task = Status["tasks"][number];
export type Detail = PageReplies["task"];
export type ListedPlan = PageReplies["plans"]["plans"][number];

export interface ApiError {
  cause: string;
  hint: string;
  /** The request was refused because the page showed something that is no longer so. */
  isOutdated?: boolean;
}

export type Result<T> = { data: T; error?: undefined } | { data?: undefined; error: ApiError };

const POLL_MS = 1500;
const HIDDEN_POLL_MS = 15_000;
/** The page rests this many times as long as a read took, so that a large repository costs no more of the machine. */
const REST_FACTOR = 2;
const MAX_REST_MS = 6000;
/** A read that takes longer than this is still waited for, but what the page shows no longer counts as live. */
const LATE_MS = 8000;
const GIVE_UP_MS = 60_000;
const CONFLICT = 409;
const UNREACHABLE = { cause: "`landfall ui` is not answering.", hint: "Start it again. A run goes on without it." };
const UNCONFIRMED = { ...UNREACHABLE, hint: "This may not have reached it. Start it again, and look." };

/** The token is moved out of the address at once, into storage that only this tab and this port can read. */
function takeToken(): string {
  const given = new URLSearchParams(location.search).get("token");
  if (given) {
    sessionStorage.setItem("token", given);
    history.replaceState(null, "", `/${location.hash}`);
  }
  return sessionStorage.getItem("token") ?? "";
}

const token = takeToken();
const refreshes = new Set<() => Promise<void>>();

/** Why something on the page is out of date, and when it was last read. */
interface Outage extends ApiError {
  since: number;
}

const outages = createSharedState<ReadonlyMap<unknown, Outage>>(new Map());

/** While any read fails or is late, nothing on the page may look live. */
export const useOutage = (): Outage | undefined => outages.use().values().next().value;

function setOutage(reader: unknown, outage: Outage | undefined): void {
  const next = new Map(outages.get());
  if (outage) next.set(reader, outage);
  else if (!next.delete(reader)) return;
  outages.set(next);
}

async function request(path: string, init: RequestInit, silence: ApiError): Promise<Result<string>> {
  try {
    const response = await fetch(`/api/${path}`, { ...init, headers: { authorization: `Bearer ${token}` } });
    if (response.ok) return { data: await response.text() };
    return { error: { ...(await response.json()), isOutdated: response.status === CONFLICT } };
  } catch {
    return { error: silence };
  }
}

export async function post<Name extends keyof PagePosts>(
  name: Name,
  body: PagePosts[Name]["body"],
): Promise<Result<PagePosts[Name]["reply"]>> {
  const { data, error } = await request(name, { method: "POST", body: JSON.stringify(body) }, UNCONFIRMED);
  return error ? { error } : { data: JSON.parse(data) };
}

/** Reads all that is shown again, so that the effect of a decision is on the page by the time that its receipt is. */
export const refreshAll = (): Promise<unknown> => Promise.all([...refreshes].map((refresh) => refresh()));

/** Polls the route's plan while the component is shown. After an error, the last good data stays until new data comes. */
export function useRead<Name extends keyof PageReplies>(name: Name, query: Record<string, string> = {}) {
  const { plan } = useRoute();
  const path = `${name}?${new URLSearchParams(plan === null || name === "plans" ? query : { plan, ...query })}`;
  const [state, setState] = useState<{ path?: string; text?: string; data?: PageReplies[Name]; error?: ApiError }>({});

  useEffect(
    () =>
      poll(path, ({ data: text, error }) =>
        setState((old) => {
          const kept = old.path === path ? old : { path };
          if (error) return { ...kept, error };
          return text === kept.text && !kept.error ? kept : { path, text, data: JSON.parse(text) };
        }),
      ),
    [path],
  );
  return state.path === path ? state : {};
}

/** Returns a function that ends the polling. */
function poll(path: string, onResult: (result: Result<string>) => void): () => void {
  let timer: number | undefined;
  let asking: AbortController | undefined;
  let readAt: number | undefined;
  let latest = Promise.resolve();

  function report(result: Result<string>) {
    if (!result.error) readAt = Date.now();
    setOutage(refresh, result.error && readAt !== undefined ? { ...result.error, since: readAt } : undefined);
    onResult(result);
  }

  function refresh(): Promise<void> {
    latest = read();
    return latest;
  }

  async function read(): Promise<void> {
    stopAsking();
    const own = new AbortController();
    asking = own;
    const began = Date.now();
    timer = window.setTimeout(() => report({ error: UNREACHABLE }), LATE_MS);
    const signal = AbortSignal.any([own.signal, AbortSignal.timeout(GIVE_UP_MS)]);
    const result = await request(path, { signal }, UNREACHABLE);
    // Whoever waits for a read that was replaced is waiting for fresh data.
    if (own.signal.aborted) return asking === own ? undefined : latest;
    clearTimeout(timer);
    report(result);
    const rest = Math.max(POLL_MS, Math.min(MAX_REST_MS, (Date.now() - began) * REST_FACTOR));
    timer = window.setTimeout(refresh, document.hidden ? HIDDEN_POLL_MS : rest);
  }

  function stopAsking() {
    clearTimeout(timer);
    asking?.abort();
  }

  refresh();
  refreshes.add(refresh);
  document.addEventListener("visibilitychange", refresh);
  return () => {
    stopAsking();
    setOutage(refresh, undefined);
    refreshes.delete(refresh);
    document.removeEventListener("visibilitychange", refresh);
  };
}
