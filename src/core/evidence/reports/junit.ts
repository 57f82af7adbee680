import { unique } from "../../../lib/index.ts";
import type { TestCase } from "../model.ts";
import { shareCase } from "../shared-cases.ts";
import { SCRIPT_FILE } from "../test-files.ts";
import { skipIdleParents } from "./go.ts";
import { MAX_MESSAGE_LENGTH, OUTSIDE_ANY_TEST, type ReportPlace } from "./reported-test.ts";
import type { XmlElement, XmlReportReader } from "./xml.ts";

/** The JUnit console launcher starts a case's output with these two lines. */
const DISPLAY_NAME = /^\s*unique-id: .*\r?\ndisplay-name: (.*)/;
/** Names that runners give to every suite or class, which say nothing about a test. */
const FILLERS = new Set(["", "test", "undefined", "pytest", "Root Suite", "Mocha Tests", "JUnit Jupiter"]);
/** CTest names its suite after the machine. */
const CTEST_BUILD = /^(?:\(empty\)|(?:Linux|Darwin)-\S+)$/;
const FAILED_STATUSES = new Set(["fail", "failed"]);
const SKIPPED_STATUSES = new Set(["disabled", "notrun", "pending", "skipped", "todo"]);

/** A suite that is being read, and what it tells about the cases inside it. */
interface OpenSuite extends ReportPlace {
  element: XmlElement;
  /** The number of cases that came before the suite. */
  start: number;
  /** The names of the enclosing suites, outermost first. */
  suites: string[];
  file: string | undefined;
  isJest: boolean;
  /** Bun and Deno name a suite after each file, and repeat the suites as the class. */
  hasFileSuites: boolean;
}

export function createJunitReader(place: ReportPlace): XmlReportReader {
  const cases: TestCase[] = [];
  const suites: OpenSuite[] = [];
  /** How many elements are open inside the innermost suite. */
  let depth = 0;

  return {
    open(element) {
      const outer = suites.at(-1) ?? startReport(element, place);
      if (depth === 0 && isSuite(element)) suites.push({ ...enterSuite(element, outer), element, start: cases.length });
      else depth++;
    },
    close(element) {
      const suite = suites.at(-1);
      if (!suite) return false;
      if (element === suite.element) {
        suites.pop();
        const failure = findSuiteFailure(element, cases.slice(suite.start));
        if (failure !== undefined) cases.push(shareCase(createSuiteFailureCase(failure, suite)));
        return false;
      }
      if (--depth > 0) return true;
      if (element.tag === "testcase") cases.push(shareCase(readCase(element, suite)));
      return isFailure(element);
    },
    listCases: () => skipIdleParents(cases, ({ id }) => id),
  };
}

function startReport(top: XmlElement, place: ReportPlace): OpenSuite {
  if (!isSuite(top)) {
    throw new Error(`the report is not JUnit XML: it starts with <${top.tag}>, not <testsuites> or <testsuite>`);
  }
  const isJest = top.attributes.name === "jest tests";
  const hasFileSuites = top.attributes.name === "bun test" || top.attributes.name === "deno test";
  // Node 20 escapes quotes twice.
  const tidy = (text = "") => place.tidy(text.replaceAll("&quot;", '"'));
  return { ...place, tidy, element: top, start: 0, suites: [], file: undefined, isJest, hasFileSuites };
}

function createSuiteFailureCase(failure: string, context: OpenSuite): TestCase {
  const name = OUTSIDE_ANY_TEST;
  const id = [...context.suites, name].join(" > ");
  const labels = [name, ...context.suites.toReversed()];
  return { id, name, labels, origin: context.file, state: "failed", message: context.tidy(failure) };
}

function enterSuite(suite: XmlElement, outer: OpenSuite): OpenSuite {
  if (suite.tag === "testsuites") return outer;
  const name = outer.tidy(suite.attributes.name);
  const isFile = SCRIPT_FILE.test(name);
  if (outer.hasFileSuites && outer.file === undefined) {
    return { ...outer, file: outer.locate(name), suites: [outer.locate(name)] };
  }
  // jest-junit names a whole file after its first describe, which does not enclose the file's other tests.
  const encloses = !FILLERS.has(name) && !CTEST_BUILD.test(name) && (isFile || !outer.isJest);
  const file = outer.locate(suite.attributes.file) || (outer.isJest && isFile ? name : outer.file);
  return { ...outer, suites: encloses ? [...outer.suites, name] : outer.suites, file };
}

/** Finds why a suite failed when none of its cases shows a failure. */
function findSuiteFailure(suite: XmlElement, cases: TestCase[]): string | undefined {
  const failure = suite.children.find(isFailure);
  if (failure) return readFailureMessage(failure);
  const errors = Number(suite.attributes.errors ?? 0);
  const counted = errors + Number(suite.attributes.failures ?? 0);
  const shown = cases.filter((test) => test.state === "failed").length;
  // Runners count failures in too many ways to trust, so only an error or an empty suite is taken as a sign.
  const isHidden = counted > shown && (errors > 0 || cases.length === 0);
  return isHidden ? "The report counts an error that no test shows. A suite may have failed to load." : undefined;
}

function readCase(element: XmlElement, context: OpenSuite): TestCase {
  const name = context.tidy(element.attributes.name);
  const classname = context.hasFileSuites ? "" : context.tidy(element.attributes.classname);
  const file = context.locate(element.attributes.file) || context.file;
  const output = element.children.filter((child) => child.tag === "system-out");
  const displayNames = output.flatMap((child) => DISPLAY_NAME.exec(child.text)?.[1]?.trim() ?? []);
  // Jest and Mocha repeat the title as the class.
  const isTitle = name === classname || name.endsWith(`${context.suites.at(-1)} ${classname}`);
  const className = FILLERS.has(classname) || isTitle ? [] : [classname];
  const suites = context.suites.filter((suite) => suite !== classname);
  const path = [...suites, ...className, name, ...displayNames];
  const state = readCaseState(element);
  const failure = element.children.find(isFailure);
  // CTest tells why a test failed only in its output.
  const printed = element.attributes.status === "fail" ? output[0]?.text.slice(0, MAX_MESSAGE_LENGTH) : undefined;
  // node:test reports a file that holds no tests as one passing case, which must prove nothing.
  const isEmptyFile = state === "passed" && classname === "test" && SCRIPT_FILE.test(name) && !name.includes(" ");
  return {
    id: unique(file ? [file, ...path] : path).join(" > "),
    name,
    labels: isEmptyFile ? [] : unique(path).reverse(),
    origin: file ?? className[0],
    state,
    message: failure && state === "failed" ? context.tidy(printed ?? readFailureMessage(failure)) : undefined,
  };
}

function readCaseState({ attributes, children }: XmlElement): TestCase["state"] {
  const skipped = children.find((child) => child.tag === "skipped");
  // node:test runs a todo, and forgives its failure.
  if (children.some(isFailure) && skipped?.attributes.type !== "todo") return "failed";
  const properties = children.find((child) => child.tag === "properties")?.children;
  const status = attributes.status ?? properties?.find((each) => each.attributes.name === "status")?.attributes.value;
  if (skipped || SKIPPED_STATUSES.has(status ?? "")) return "skipped";
  return FAILED_STATUSES.has(status ?? "") ? "failed" : "passed";
}

function isSuite(element: XmlElement): boolean {
  return element.tag === "testsuite" || element.tag === "testsuites";
}

function isFailure(element: XmlElement): boolean {
  return element.tag === "failure" || element.tag === "error";
}

function readFailureMessage({ attributes, text }: XmlElement): string {
  const summary = attributes.message?.trim() ?? "";
  const detail = text.trim();
  const message = detail.includes(summary) ? detail : `${summary}\n${detail}`;
  return message.slice(0, MAX_MESSAGE_LENGTH);
}
