import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { afterAwake, sleepUntil } from "../../src/process/clock.ts";

const HOUR = 3_600_000;

beforeEach(() => vi.useFakeTimers());
afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

test("a night asleep counts against no limit", () => {
  const awake = performance.now.bind(performance);
  let asleep = 0;
  vi.spyOn(performance, "now").mockImplementation(() => awake() + asleep);
  const expired = vi.fn();
  afterAwake(60_000, expired);
  vi.advanceTimersByTime(30_000);
  asleep = 8 * HOUR;
  vi.advanceTimersByTime(29_999);
  expect(expired).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(expired).toHaveBeenCalledOnce();
});

test("a wait for a time of day ends on waking, if that time passed in the night", async () => {
  const woke = vi.fn();
  sleepUntil(Date.now() + 5 * HOUR).then(woke);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(woke).not.toHaveBeenCalled();
  vi.setSystemTime(Date.now() + 8 * HOUR);
  await vi.advanceTimersByTimeAsync(1000);
  expect(woke).toHaveBeenCalled();
});

test("an abort ends the wait at once", async () => {
  const stop = new AbortController();
  const waiting = sleepUntil(Date.now() + HOUR, stop.signal);
  stop.abort();
  await waiting;
  expect(vi.getTimerCount()).toBe(0);
});
