import { describe, expect, test } from "vitest";
import { writeTicketKeys } from "../../../src/core/plan/formats/landfall/ticket-keys.ts";
import { readPlan } from "../../../src/core/plan/read.ts";
import { taskRecordSchema } from "../../../src/core/records/task-record.ts";
import { readRequirements } from "../../../src/core/rules/requirements.ts";
import { createTicket, draftTaskTicket } from "../../../src/features/tickets/create.ts";
import { applyTicketChange } from "../../../src/features/tickets/updater.ts";
import { listTicketUpdates } from "../../../src/features/tickets/updates.ts";
import { SERVERS, trackerOf } from "../../adapters/trackers/kit.ts";

const specWith = ({ title = "Store notices", criterion = "A notice is kept.", notes = "" } = {}) =>
  `---\nid: SHOP-1\n---\n\n- AC-1: ${criterion}\n\n| ID | Task | Criteria |\n|-|-|-|\n| T1 | ${title} | AC-1 |\n\n${notes}`;
const KOREAN = { title: "공지 저장", criterion: "`POST /notices`로 등록한 공지가 저장된다." };

function read(text) {
  const files = new Map([["spec.md", text]]);
  return { files, plan: readPlan("spec.md", files) };
}

/** A snapshot in which T1 has this ticket, and a record with these fields. */
function snapshotOf(key, fields, words) {
  const spec = read(writeTicketKeys(specWith(words), new Map([["T1", key]])));
  const record = taskRecordSchema.parse({
    ...{ format: 2, plan: "spec.md", task: "T1", title: "", kind: "task", generation: 1, stage: "complete" },
    ...{ base: "a".repeat(40), head: "b".repeat(40), requirements: readRequirements(spec.plan, spec.plan.tasks[0]) },
    ...fields,
  });
  const isSettled = ["complete", "skipped"].includes(record.stage);
  return {
    ...spec,
    landed: new Map(isSettled ? [["T1", record]] : []),
    branches: new Map(isSettled ? [] : [["T1", { record }]]),
  };
}

async function startTracker(kind, config = {}) {
  const server = await SERVERS[kind]();
  const [key, tracker] = [server.addIssue(), trackerOf(server, config)];
  const follow = async (fields, words) => {
    for (const update of listTicketUpdates(snapshotOf(key, fields, words), { tracker, name: "shop-1", parent: "p" })) {
      await applyTicketChange(tracker, update, new Map());
    }
  };
  return { server, key, tracker, follow, issue: server.issue(key) };
}

const REWORK = { generation: 2, stage: "implement" };

test.each([
  ["In QA", { started: "In Progress", landed: "Built" }],
  ["In QA", { landed: "Built" }],
  ["In QA", {}],
  ["Done", { landed: "Built" }],
])("a ticket that is %s goes back for rework, with the statuses %j", async (status, statuses) => {
  const { issue, follow } = await startTracker("Jira Cloud", { statuses });
  issue.status = status;
  await follow(REWORK);
  expect(issue.moves).toEqual(["In Progress"]);
});

test("a ticket goes back only once, so that what a person then does with it stands", async () => {
  const { issue, follow } = await startTracker("Jira Data Center");
  await follow(REWORK);
  issue.status = "Blocked";
  await follow(REWORK);
  expect([issue.status, issue.comments.length]).toEqual(["Blocked", 1]);
});

test("a ticket in QA comes back to landed when the tracker missed the start of its rework", async () => {
  const { issue, follow } = await startTracker("Jira Cloud", { statuses: { started: "In Progress", landed: "Built" } });
  issue.status = "In QA";
  await follow({ generation: 2 });
  expect(issue.moves).toEqual(["In Progress", "Built"]);
});

test("a closed issue is reopened for rework that is held", async () => {
  const { issue, follow } = await startTracker("GitHub");
  issue.state = "closed";
  await follow({ ...REWORK, held: "The implementer stopped: no database" });
  expect(issue).toMatchObject({ state: "open", labels: ["in progress"] });
});

test("a ticket names who approved the spec last, without their address", async () => {
  const { server, key, follow } = await startTracker("GitHub");
  const lines = ["2027-01-04: approved by Lee <lee@example.com>", "2027-01-06: approved by Kim Ji <kim@example.com>"];
  await follow({}, { notes: `## History\n\n- ${lines.join("\n- ")}\n` });
  expect(server.said(key)).toEqual([expect.stringContaining("Kim Ji approved the spec on 2027-01-06.")]);
});

test.each([
  ["landing", { findings: [{ id: "F1", gate: "review", parkable: true, state: "parked", text: "느리다" }] }, {}],
  ["change", {}, { notes: "## 이력\n\n- 2027-01-04: update: Q1 answered (affects AC-1)\n" }],
  ["rework", REWORK, {}],
  ["skip", { stage: "skipped" }, {}],
  ["hold", { stage: "implement", held: "Still open after 2 fix rounds. F1: 느리다 (The judge: 고쳐야 한다)" }, {}],
  ["question", { stage: "gates" }, { notes: "## 질문\n\n- [OPEN] Q1 (AC-1): 빈 제목은? (a) 거부 (b) 허용\n" }],
])("a Korean spec's comment on a %s has no English", async (_, fields, words) => {
  const { tracker, key, follow } = await startTracker("GitHub");
  await follow(fields, { ...KOREAN, ...words });
  const [{ text }] = await tracker.listComments(key);
  expect(text.replace(/`[^`]*`/g, "")).not.toMatch(/[a-z]{2}/);
});

test.each([
  [KOREAN, "인수 조건"],
  [{ criterion: 'The button says "공지 등록 하기".' }, "Criteria"],
])("a ticket for %j lists its %s", (words, heading) => {
  const spec = read(specWith(words));
  expect(draftTaskTicket(spec, spec.plan.tasks[0], "T1").ticket.text).toContain(heading);
});

describe.each(["Jira Cloud", "GitHub"])("on %s", (kind) => {
  function create(tracker, story, words) {
    const spec = read(specWith(words));
    return createTicket(tracker, story, draftTaskTicket(spec, spec.plan.tasks[0], "task:shop-1:T1"));
  }

  test("rework that format 1 reported is not reported again in Korean", async () => {
    const { server, key, tracker, follow } = await startTracker(kind);
    await tracker.commentOnce(key, "landed:shop-1:T1:2", "**T1 has landed again, after rework, on `p`**");
    await follow({ generation: 2 }, KOREAN);
    expect(server.writes).toHaveLength(1);
  });

  test("a ticket that format 1 created is found", async () => {
    const { key, tracker } = await startTracker(kind);
    const old = await tracker.createOnce(key, "task:shop-1:T1", { title: "Old", text: "" });
    expect(await create(tracker, key)).toBe(old);
  });

  test("two clones share a task's ticket, although one has changed its title or its criteria", async () => {
    const { key, tracker } = await startTracker(kind);
    const ticket = await create(tracker, key);
    expect(await create(tracker, key, { title: "Keep notices" })).toBe(ticket);
    expect(await create(tracker, key, { criterion: "A notice lasts." })).toBe(ticket);
  });

  test("two clones' different tasks with one id get a ticket each", async () => {
    const { key, tracker } = await startTracker(kind);
    expect(await create(tracker, key)).not.toBe(await create(tracker, key, KOREAN));
  });

  test("a clone that loses the race to create a ticket takes the first, and marks its own", async () => {
    const { server, key, tracker } = await startTracker(kind);
    const ticket = await create(tracker, key);
    // This clone's look came before the other's ticket was there.
    const issue = server.issue(ticket);
    const { parent, text } = issue;
    Object.assign(issue, { parent: undefined, text: null });
    const createOnce = (...given) => tracker.createOnce(...given).finally(() => Object.assign(issue, { parent, text }));
    expect(await create({ ...tracker, createOnce }, key)).toBe(ticket);
    expect(server.said(server.children(key)[1].key)).toEqual([expect.stringContaining("created twice")]);
  });
});
