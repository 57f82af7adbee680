import { expect, test } from "vitest";
import { diagnoseReports } from "../../../src/core/evidence/report-diagnosis.ts";
import { readReport } from "./cases.ts";

function diagnose(xml, test = "make test", reports = ["out/*.xml"]) {
  const cases = xml.flatMap((report) => readReport(report, "/w"));
  return diagnoseReports(cases, xml, { test, reports });
}

const withCase = (name, body = "") =>
  `<testsuite><testcase classname="a.B" name="${name}">${body}</testcase></testsuite>`;
const jest = (total) => `<testsuites name="jest tests" tests="${total}">${withCase("adds")}</testsuites>`;
const JUPITER = "<system-out>/repository/junit-jupiter-api.jar</system-out>";
const JEST_COMMAND = "JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true jest";

test.each([
  [[[], "make test", []], /No test report is configured/, /test\.report/],
  [[[]], /wrote no file/, /folder exists/],
  [[["<testsuites/>"]], /holds no tests/, /finds them/],
  [[[withCase("adds", JUPITER)], "./mvnw test"], /Surefire/, /usePhrasedTestCaseMethodName/],
  [[[withCase("[1] 3")]], /Parameterised/, /\{displayName\}/],
  [
    [[withCase("a()", "<system-out>unique-id: [engine:j]/[nested-class:C]</system-out>")]],
    /console launcher/,
    /each method/,
  ],
  [[[withCase("test_a", '<error message="collection failure"/>')]], /pytest/, /--continue-on-collection-errors/],
  [[[jest(1)]], /fails to load/, /REPORT_TEST_SUITE_ERRORS/],
  [[[jest(0)], JEST_COMMAND], /it\.todo/, /it\.skip/],
])("flaw %# is named with its fix", (sample, cause, fix) => {
  expect(diagnose(...sample)).toMatchObject({ cause: expect.stringMatching(cause), fix: expect.stringMatching(fix) });
});

test("lost display names are mild, and under JUnit 4 there are none to lose", () => {
  expect(diagnose([withCase("adds", JUPITER)], "mvn test").isMild).toBe(true);
  expect(diagnose([withCase("adds")], "mvn test")).toBeUndefined();
  expect(diagnose([]).isMild).toBe(false);
});

test("nothing is said where names get through", () => {
  expect(diagnose([withCase("adds an item", JUPITER)], "mvn test")).toBeUndefined();
  expect(diagnose([withCase("shop_1_ac_2_adds", JUPITER)], "mvn test")).toBeUndefined();
  expect(diagnose([jest(1)], JEST_COMMAND)).toBeUndefined();
  expect(diagnose(['<testsuite><testcase file="test.js" name="[1] is no number"/></testsuite>'])).toBeUndefined();
});
