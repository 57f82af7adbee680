import { appendFileSync, readdirSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { renderStatus } from "../../src/cli/views/status.ts";
import { followLogs } from "../../src/commands/log/follow.ts";
import { acquireLock } from "../../src/platform/process/lock/lock.ts";
import { MAX_OUTPUT_BYTES, trimOutput } from "../../src/platform/process/output/limit.ts";
import { Journal, readJournal } from "../../src/run/journal.ts";
import { blocks, builds, revises, writeFiles } from "../support/script.ts";
import { PLAN, until, World } from "../support/world.ts";

const objectsOf = (stdout) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

test("a piped run prints plain lines that fit COLUMNS", async () => {
  const w = await new World().relay();
  const why = "공백만 있는 제목은 거절해야 한다고 명세에 적혀 있지 않지만 ".repeat(3);
  w.script.on("implementer", builds({}, { rulings: [{ decision: "Trim", why, costIfWrong: "little" }] }), revises);
  w.script.on("reviewer", blocks("Two\nlines\x1b[2J"));
  const { code, stdout, output } = await w.start(["run", PLAN, "--yes"], { env: { COLUMNS: "80" } }).ended;

  expect([code, output]).toEqual([0, stdout]);
  expect(stdout).toMatch(/^\d\d:\d\d:\d\d {2}T1 found: Two lines$/m);
  expect(stdout).toMatch(/^\d\d:\d\d:\d\d {2}T1 landed: Build T1$/m);
  expect(stdout).toMatch(/^ {2}every role +node /m);
  expect(stdout).not.toContain("\x1b");
  const tooWide = stdout.split("\n").filter((line) => stringWidth(line) > 80 && !/ git |\/\S{40}/.test(line));
  expect(tooWide).toEqual([]);
});

test("log shows a task's record and transcripts, readably or as they are stored", async () => {
  const w = await new World().relay();
  w.script.on("reviewer", blocks("Two\nlines\x1b[2J")).always("implementer", revises);
  await w.cli("run", PLAN, "--yes");
  const log = await w.cli("log", "t1");
  expect(log.stdout).toMatch(/^T1 Build T1: landed.*F1 +addressed +Two lines.*── implementer.*── reviewer/s);
  expect((await w.cli("log", PLAN, "T1", "--raw")).stdout).toMatch(/^---\n.*format.*==> .*implementer\.out/s);
});

test("run --json prints the preview, the events that the journal has, and the summary", async () => {
  const w = await new World().relay();
  const [preview, ...rest] = objectsOf((await w.cli("run", PLAN, "--yes", "--json")).stdout);
  expect(preview).toMatchObject({ type: "gate", tasks: [{ id: "T1", state: "ready" }] });
  expect(rest.pop()).toMatchObject({ type: "summary", succeeded: true });
  expect(rest).toContainEqual(expect.objectContaining({ kind: "landed", task: "T1" }));
  expect(rest).toEqual((await readJournal(preview.home)).map((entry) => ({ type: "event", ...entry })));
  expect(objectsOf((await w.cli("sync", PLAN, "--json")).stdout)).toEqual([{ type: "unchanged" }]);
});

test("with --json, an error is an object with its exit code and the next command", async () => {
  const w = await new World().relay();
  const [unasked, mistyped, missing] = await Promise.all([
    w.cli("run", PLAN, "--json"),
    w.cli("run", "--json", "--jobs", "many"),
    w.cli("status", "nope.md", "--json"),
  ]);
  expect(JSON.parse(missing.stdout)).toMatchObject({ type: "error", exitCode: 2 });
  expect(objectsOf(unasked.stdout)).toMatchObject([
    { type: "gate" },
    { type: "error", exitCode: 3, next: "To start: landfall run docs/spec.md --json --yes" },
  ]);
  expect(objectsOf(mistyped.stdout)).toMatchObject([{ exitCode: 2, next: expect.stringContaining("run --help") }]);
});

test("log --follow prints each turn until the run ends", async () => {
  const w = await new World().relay();
  const run = w.start(["run", PLAN, "--yes", "--json"]);
  let follower = run;
  w.script.on("implementer", async (turn) => {
    const logs = join(dirname(dirname(turn.cwd)), "logs/task-T1");
    const transcript = join(
      logs,
      readdirSync(logs).find((name) => name.endsWith(".out")),
    );
    const bytes = Buffer.from("before\n반쯤\n");
    appendFileSync(transcript, bytes.subarray(0, 8));
    follower = w.start(["log", PLAN, "T1", "--follow"]);
    await until(() => follower.printed.stdout.includes("before"));
    appendFileSync(transcript, bytes.subarray(8));
    turn.build();
  });
  expect((await run.ended).code).toBe(0);
  const { code, stdout } = await follower.ended;
  expect(code).toBe(0);
  expect(stdout.replace(/, \d{4}-.*/g, "").split("\n")).toEqual([
    ...["── implementer", "before", "반쯤", "reply:", "  status: done", "  summary: Built T1."],
    ...["── reviewer", "reply:", "  verdict: approve", ""],
  ]);
});

test("log --follow takes in the tasks that a split adds", async () => {
  const w = new World({ spec: "# Idea\n\nKeep a cart.\n" });
  const printed = [];
  let following: Promise<void>;
  w.script.on("planner", async ({ transcript }) => {
    const onText = (text, _, { task }) => printed.push(`${task}: ${text}`);
    writeFiles("/", { [`${transcript}.out`]: "" });
    following = followLogs(w.system(), { plan: PLAN }, { task: undefined, raw: true, onText });
    await until(() => appendFileSync(`${transcript}.out`, "thinking\n") ?? printed.length > 0);
    return { tasks: [{ id: "1", title: "Keep a cart", lines: [[3, 3]] }] };
  });
  w.script.on("implementer", (turn) => {
    writeFiles("/", { [`${turn.transcript}.out`]: "building\n" });
    turn.write({ "cart.txt": "" });
  });
  await w.run();
  await following;
  expect(printed).toContain("1: building");
});

test("log --follow goes on between the batches of a watch", async () => {
  const w = new World();
  const lock = await acquireLock(`${w.root}/.git/landfall/plans/shop-1/watch`, "a watch");
  const printed = [];
  const following = followLogs(w.system(), { plan: PLAN }, { task: "T1", raw: true, onText: (t) => printed.push(t) });
  w.script.on("implementer", async (turn) => {
    writeFiles("/", { [`${turn.transcript}.out`]: "fixing\n" });
    await Promise.race([following, until(() => printed.length > 0)]);
    turn.build();
  });
  await w.run();
  await lock.release();
  await following;
  expect(printed).toEqual(["fixing"]);
});

test("log --follow keeps its place when a transcript is trimmed", async () => {
  const w = new World();
  const printed = [];
  let following: Promise<void>;
  w.script.on("implementer", async (turn) => {
    const transcript = `${turn.transcript}.out`;
    writeFiles("/", { [transcript]: "before\n" });
    const onText = (text) => printed.push(text);
    following = followLogs(w.system(), { plan: PLAN }, { task: "T1", raw: false, onText });
    await until(() => printed.length > 0);
    truncateSync(transcript, MAX_OUTPUT_BYTES);
    appendFileSync(transcript, "\nafter\n");
    trimOutput(transcript);
    turn.build();
  });
  await w.run();
  await following;
  expect(printed).toEqual(["before", expect.stringContaining("left out bytes"), "after"]);
});

test("log --follow says that the run waits for a limit", async () => {
  const w = new World();
  w.script.on("implementer", () => ({ ending: { kind: "limited", resetsAt: Date.now() + 3_600_000 } }));
  const [journal, interruption] = [new Journal(), new AbortController()];
  const { signal } = interruption;
  let following: Promise<void>;
  const report = (event) => {
    journal.add({ at: new Date().toISOString(), ...event });
    if (event.kind !== "waiting") return;
    const follower = w.system({ signal, report: ({ text }) => interruption.abort(text) });
    following = followLogs(follower, { plan: PLAN }, { task: undefined, raw: false, onText() {} });
  };
  await w.run({}, { signal, report, follow: (_, store) => journal.keepIn(store.location.home) }).catch(() => following);
  expect(signal.reason).toContain("usage limit");
});

test("during a run, status suggests following it and not starting another", async () => {
  const w = new World();
  expect(renderStatus(await w.status())).toMatch(/Next\n {2}landfall run docs\/spec.md$/);
  const lock = await acquireLock(`${w.root}/.git/landfall/plans/shop-1`, "another run");
  expect((await w.status()).next).toEqual(["landfall log docs/spec.md --follow"]);
  await lock.release();
});
