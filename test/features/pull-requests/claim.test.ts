import { writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { CLAIM_LIFE_MS, claimPullRequest, hasLapsed } from "../../../src/features/pull-requests/claim.ts";
import { markThisProcess } from "../../../src/platform/process/index.ts";
import { withSession } from "../../../src/store/index.ts";
import { addRemote, cloneOf } from "../../support/team.ts";
import { until, World } from "../../support/world.ts";

const HERE = markThisProcess();
const OURS = { owner: "ours", process: HERE, at: 10 * CLAIM_LIFE_MS };
const ELSEWHERE = { ...HERE, table: "elsewhere", started: 0 };

test.for([
  ["a live process here", {}, false],
  ["a process here that has ended", { process: { ...HERE, started: 0 } }, true],
  ["another machine", { process: ELSEWHERE }, false],
  ["another machine that has stopped renewing it", { process: ELSEWHERE, at: 8 * CLAIM_LIFE_MS }, true],
  ["another machine whose clock is far ahead", { process: ELSEWHERE, at: 12 * CLAIM_LIFE_MS }, true],
  ["this clone, before a reboot", { process: ELSEWHERE, owner: "ours" }, true],
])("it is known whether the claim of %s has lapsed", ([, holder, isLapsed]) => {
  expect(hasLapsed({ ...OURS, owner: "theirs", ...holder }, OURS)).toBe(isLapsed);
});

const withClaim = (w, work, overrides) =>
  withSession(w.system(overrides), { plan: w.plan }, async (session) => {
    const claim = await claimPullRequest(session, "origin");
    return Promise.resolve(work(claim ? "held" : "taken")).finally(claim?.release);
  });
const tryClaim = (w, overrides) => withClaim(w, (state) => state, overrides);
const listClaims = (w) => w.git("ls-remote", "origin", "refs/landfall/*", "*.claim");

test("of two clones that claim at the same moment, one gets it", async () => {
  const w = addRemote(new World());
  const states = [];
  const hold = (state) => {
    states.push(state);
    return until(() => states.length === 2);
  };
  await Promise.all([w, cloneOf(w)].map((each) => withClaim(each, hold)));
  expect([states.sort(), listClaims(w)]).toEqual([["held", "taken"], ""]);
});

test("a watch that has lost its claim does not release its successor's", async () => {
  const w = addRemote(new World());
  const later = { now: () => new Date(Date.now() + 2 * CLAIM_LIFE_MS) };
  const first = await withSession(w.system(), { plan: w.plan }, async (session) => {
    const claim = await claimPullRequest(session, "origin");
    return withClaim(cloneOf(w), async (state) => [state, await claim.release(), listClaims(w)], later);
  });
  expect(first).toEqual(["held", undefined, expect.stringContaining("refs/landfall/claims/")]);
});

test("a claim is renewed while the work goes on", async () => {
  const w = addRemote(new World());
  const timers = vi.spyOn(globalThis, "setInterval");
  let ahead = 0;
  const clock = { now: () => new Date(Date.now() + ahead) };
  const outlive = async () => {
    const [[renew]] = timers.mock.calls.filter(([, ms]) => ms > 10_000 && ms < CLAIM_LIFE_MS).slice(-1);
    const before = listClaims(w);
    ahead = 2 * CLAIM_LIFE_MS;
    renew();
    await until(() => listClaims(w) !== before);
    return tryClaim(cloneOf(w), clock);
  };
  const state = await withClaim(w, outlive, clock).finally(() => timers.mockRestore());
  expect([state, listClaims(w)]).toEqual(["taken", ""]);
});

const guardRemote = (w, script) =>
  writeFileSync(`${w.folder}/remote.git/hooks/update`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
const ONLY_BRANCHES = 'echo "$1" | grep -q ^refs/heads/';

test("a remote that takes only branches has the claim on one, until it is released", async () => {
  const w = addRemote(new World());
  guardRemote(w, ONLY_BRANCHES);
  const states = await withClaim(w, async (state) => [state, await tryClaim(cloneOf(w))]);
  expect([states, listClaims(w)]).toEqual([["held", "taken"], ""]);
});

test.each([
  ["first", ONLY_BRANCHES, "true"],
  ["second", "true", ONLY_BRANCHES],
])("two clones see each other's claim when only the %s has to use a branch", async (_, first, second) => {
  const w = addRemote(new World());
  guardRemote(w, first);
  const state = await withClaim(w, () => guardRemote(w, second) ?? tryClaim(cloneOf(w)));
  expect(state).toBe("taken");
});

test("a person's branch that has the claim's name is left alone", async () => {
  const w = addRemote(new World());
  w.git("push", "-q", "origin", "HEAD:refs/heads/landfall/shop-1.claim");
  const before = listClaims(w);
  guardRemote(w, ONLY_BRANCHES);
  await expect(tryClaim(w)).rejects.toThrow("landfall/shop-1.claim on origin is not a watch's claim");
  expect(listClaims(w)).toBe(before);
});
