import type { TestCase } from "./model.ts";

/** JUnit names a parameterised case by its number. */
const NUMBERED_CASE = /^\[\d+\] /;

interface ReportDiagnosis {
  cause: string;
  fix: string;
  /** Tests can prove criteria all the same. */
  isMild?: boolean;
}

type TestCommand = { test: string; reports: string[] };

interface ReportSample {
  cases: TestCase[];
  /** The reports as they were written. */
  texts: string[];
  commands: TestCommand;
  /** Whether any report holds this text. */
  has: (text: string) => boolean;
}

const JAVA_METHOD = /^[\p{L}\d_$.]+(?:[({[].*)?$/u;
const CRITERION = /(?:ac|fr|sc|req)[-_ ]?\d/i;
const JEST_TOTAL = /<testsuites name="jest tests" tests="(\d+)"/;
const MAVEN = /\bmvnw?\b/;

export const SUREFIRE_FIX =
  "In pom.xml, give maven-surefire-plugin (3.0.0-M4 or later) this configuration: " +
  '<statelessTestsetReporter implementation="org.apache.maven.plugin.surefire.extensions.junit5.JUnit5Xml30StatelessReporter">' +
  "<usePhrasedTestCaseClassName>true</usePhrasedTestCaseClassName>" +
  "<usePhrasedTestCaseMethodName>true</usePhrasedTestCaseMethodName></statelessTestsetReporter>. " +
  "Or name the criterion in the method, as in shop_1_ac_2_refusesNoTitle.";

/** The first flaw that applies is reported, so the most basic come first. */
const FLAWS: (ReportDiagnosis & { applies: (sample: ReportSample) => boolean })[] = [
  {
    applies: ({ commands }) => commands.reports.length === 0,
    cause: "No test report is configured, so no test can prove a criterion.",
    fix: "Take test.report out of landfall.yaml, or give it the path of a report that the test command writes.",
  },
  {
    applies: ({ texts, commands }) => texts.length === 0 && commands.reports.some((glob) => glob.endsWith(".report")),
    cause: "The test command started no runner that Landfall knows, so no test can prove a criterion.",
    fix: "Its exit code is enough for a plan without criteria. For criteria, have your runner write a file of JUnit XML, or of TAP (`1..2`, `ok 1 - adds`, `not ok 2 - refuses`, a line each), and give its path as test.report in landfall.yaml.",
  },
  {
    applies: ({ texts }) => texts.length === 0,
    cause: "The test command wrote no file that matches test.report.",
    fix: "Check that it writes a report, that the folder exists, and that test.report is relative to the folder of landfall.yaml.",
  },
  {
    applies: ({ cases }) => cases.length === 0,
    cause: "The report holds no tests.",
    fix: "If the project has tests, check that the test command finds them. If it has none yet, nothing is wrong.",
    isMild: true,
  },
  {
    applies: ({ cases, commands, has }) =>
      has("collection failure") &&
      cases.every((test) => test.state !== "passed") &&
      !commands.test.includes("--continue-on-collection-errors"),
    cause: "pytest could not import a test file, and then ran no test at all.",
    fix: "Add --continue-on-collection-errors to the test command.",
  },
  {
    applies: ({ cases, commands, has }) =>
      (has("surefire-test-report") || MAVEN.test(commands.test)) &&
      // The report lists the class path, and only JUnit 5 has display names.
      has("junit-jupiter") &&
      cases.every((test) => JAVA_METHOD.test(test.name) && !CRITERION.test(test.id)),
    cause: "Surefire wrote only method names. By default it drops @DisplayName, and any criterion named there.",
    fix: SUREFIRE_FIX,
    isMild: true,
  },
  {
    applies: ({ cases }) =>
      cases.some((test) => isInClass(test) && test.labels.some((label) => NUMBERED_CASE.test(label))),
    cause: 'Parameterised tests are reported as "[1] ...", without their @DisplayName or any criterion named there.',
    fix: "Put junit.jupiter.params.displayname.default={displayName} [{index}] in src/test/resources/junit-platform.properties.",
    isMild: true,
  },
  {
    applies: ({ has }) => has("unique-id: [engine:") && has("[nested-class:"),
    cause: "The JUnit console launcher drops the @DisplayName of a class, and any criterion named there.",
    fix: "Name the criterion in each method's @DisplayName, or in the class's own name.",
  },
  {
    applies: ({ commands, has }) =>
      has('<testsuites name="jest tests"') && !commands.test.includes("JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true"),
    cause: "By default jest-junit leaves out a test file that fails to load, so its criteria look untested.",
    fix: "Start the test command with JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true, or take test.report out of landfall.yaml.",
  },
  {
    applies: ({ texts }) => texts.some(hidesTodo),
    cause: "jest-junit writes an it.todo as a pass, so a criterion that is named in one looks proven.",
    fix: "Take test.report out of landfall.yaml, so that Landfall asks Jest itself. Or write it.skip instead.",
  },
];

/** JUnit names a test's class, where other runners name its file or nothing. */
const isInClass = ({ origin }: TestCase) => origin !== undefined && !/\.[a-z]+$/.test(origin);

/** jest-junit leaves a todo out of its total, and that difference is the todo's only trace. */
function hidesTodo(report: string): boolean {
  const total = JEST_TOTAL.exec(report)?.[1];
  if (total === undefined || report.includes('<property name="status"')) return false;
  // After a suite fails, the report also holds cases that stand for no test.
  return !report.includes("<error>") && report.split("<testcase ").length - 1 > Number(total);
}

/** Finds what would keep the criteria in tests' names from appearing in these reports. */
export function diagnoseReports(
  cases: TestCase[],
  texts: string[],
  commands: TestCommand,
): ReportDiagnosis | undefined {
  const has = (text: string) => texts.some((report) => report.includes(text));
  const flaw = FLAWS.find(({ applies }) => applies({ cases, texts, commands, has }));
  return flaw && { cause: flaw.cause, fix: flaw.fix, isMild: flaw.isMild ?? false };
}
