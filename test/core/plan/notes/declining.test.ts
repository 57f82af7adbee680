import { expect, test } from "vitest";
import { answerQuestion, findDecliningOption, readPlan } from "../../../../src/core/plan/index.ts";
import { PLAN, specOf } from "../../../support/world.ts";

const [LATER, NEVER] = ["Build it later, as a story of its own", "Do not build it"];
const ASKED = `Should it give 2? (a) Build it as part of this spec (b) ${LATER} (c) ${NEVER}`;

test.for([
  ["No.", NEVER],
  ["no, keep it as it is", NEVER],
  ["No thanks!", NEVER],
  ["c", NEVER],
  ["(c) The till relies on 1.", NEVER],
  ["No, do not build it.", NEVER],
  ["Not now", LATER],
  ["B, since we ship on Friday", LATER],
  ["Yes", undefined],
  ["a", undefined],
  ["No, it should give 3", undefined],
  ["C code should give 2", undefined],
  ["?", undefined],
])("the answer %j declines with %j", ([answer, option]) => {
  expect(findDecliningOption(ASKED, answer)).toBe(option);
});

function listReopened(question, ...given) {
  let files = new Map([[PLAN, `${specOf({ T1: [] })}\n## Questions\n\n- [OPEN] Q1 (AC-1): ${question}\n`]]);
  for (const answer of given)
    files = answerQuestion(readPlan(PLAN, files), files, { id: "Q1", answer, date: "2027-01-04" });
  const { changes, problems } = readPlan(PLAN, files);
  expect(problems).toEqual([]);
  return changes.map(({ criteria }) => criteria.join());
}

test("to decline a new requirement reopens nothing, unless an earlier answer asked for it", () => {
  expect(listReopened(ASKED, "No", "b", "Yes", "No")).toEqual(["", "", "AC-1", "AC-1"]);
});

test("a no to any other question reopens its criteria", () => {
  expect(listReopened("Is zero allowed?", "No")).toEqual(["AC-1"]);
});
