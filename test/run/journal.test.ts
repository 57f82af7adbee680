import { appendFileSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Journal, readJournal, readPulses } from "../../src/run/journal.ts";

const notice = (text) => ({ at: "2027-01-04T12:00:00.000Z", kind: "notice", text });
const texts = async (home) => (await readJournal(home)).map(({ text }) => text);

function opened(home = mkdtempSync(join(tmpdir(), "landfall-"))) {
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const journal = new Journal();
  journal.add(notice("early"));
  journal.keepIn(home);
  return { journal, home };
}

test("half a line from a killed run costs the next run nothing", async () => {
  const { home } = opened();
  appendFileSync(join(home, "events.jsonl"), '{"at":"20');
  opened(home);
  expect(await texts(home)).toEqual(["early", "early"]);
});

test("a home that cannot be written loses events, and nothing else", async () => {
  const { journal, home } = opened();
  rmSync(home, { recursive: true });
  writeFileSync(home, "");
  journal.add(notice("lost"));
  rmSync(home);
  expect(await texts(home)).toEqual([]);
  journal.add(notice("kept"));
  expect(await texts(home)).toEqual(["kept"]);
});

test("the oldest events make room for the newest", async () => {
  const { journal, home } = opened();
  for (let i = 1; i <= 3000; i++) journal.add(notice(`${i} ${"x".repeat(5000)}`));
  const numbers = (await texts(home)).map((text) => Number.parseInt(text, 10));
  expect(numbers).toEqual(numbers.map((_, i) => 3001 - numbers.length + i));
  expect(numbers.length).toBeGreaterThan(1000);
  expect(readdirSync(home).reduce((bytes, name) => bytes + statSync(join(home, name)).size, 0)).toBeLessThan(4.3e6);
});

test("a run has a pulse for just as long as any step is under way", async () => {
  const { journal, home } = opened();
  const counts = [];
  for (const kind of ["step", "step", "over", "over"]) {
    journal.add({ ...notice(""), kind, step: "verify" });
    counts.push((await readPulses(home)).length);
  }
  expect(counts).toEqual([1, 1, 1, 0]);
});
