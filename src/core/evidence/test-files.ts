import { posix } from "node:path";
import type { TestCase } from "./model.ts";
import { listOrigins } from "./test-run.ts";

export const SCRIPT_FILE = /\.[cm]?[jt]sx?$/;

const SUITE_NAMES = [
  /[._-](?:test|spec|test-d|e2e|cy)\.[cm]?[jt]sx?$/,
  /^(?:test_.+|.+_tests?|tests)\.py$/,
  /_test\.go$/,
  /^(?:.+_)?tests?\.rs$/,
  /_(?:test|spec)\.rb$/,
  /[a-z\d]Tests?\.(?:cs|fs|vb|php)$/,
  /\.bats$/,
];
const HELPER_NAMES = [
  /^conftest\.py$/,
  /\.(?:snap|ambr|golden)$|\.[cm]?[jt]sx?\.snapshot$|\.(?:approved|verified)\.\w+$/,
  /^(?:test[._-]?(?:utils?|helpers?|setup)|setup[._-]?tests?|(?:jest|vitest)\.setup)\.\w+$/i,
];
const TEST_FOLDERS = [
  /^(?:tests?|e2e|cypress|testdata)$/i,
  /^__(?:tests?|mocks|snapshots|fixtures)__$/,
  /^test[_-]?(?:data|utils?|helpers?|support|fixtures)$/i,
  /^(?:unit|integration|functional|acceptance|e2e)[_-]?tests?$/i,
  /\.(?:[A-Z][a-z]+)?Tests?$/,
  /-snapshots$/,
];
/** Node runs such a file at the root as a test. Deeper in a project, the file may as well be a command or a model. */
const ROOT_SUITE = /^test(?:-[^/]+)?\.[cm]?[jt]s$/;
/** Gradle's source sets, such as `src/androidTest` and `src/commonTest`. */
const TEST_SOURCE_SET = /(?:^|\/)src\/[a-z][A-Za-z]*Test\//;
/** On the JVM everything here is product code, even a package called `test` or a class called `AbTest`. */
const JVM_PRODUCT = /(?:^|\/)src\/main\/(?:java|kotlin|scala|groovy|resources)\//;
const JVM_SUITE = /[a-z\d](?:Tests?|IT)\.(?:java|kt|scala|groovy)$/;
/** `spec/` holds tests in Ruby and Jasmine, and documents or schemas elsewhere. */
const SPEC_SUPPORT = /(?:^|\/)spec\/(?:(?:support|helpers|fixtures|factories|cassettes)\/|[^.]+(?:\.rb|Spec\.js)$)/;

/** Whether a file is a test, or a helper, fixture or snapshot of tests, by its ecosystem's conventions. */
export function isTestFile(path: string): boolean {
  if (JVM_PRODUCT.test(path) && !path.includes("src/test/")) return false;
  const folders = posix.dirname(path).split("/");
  return (
    isSuiteFile(path) ||
    HELPER_NAMES.some((pattern) => pattern.test(posix.basename(path))) ||
    folders.some((folder) => TEST_FOLDERS.some((pattern) => pattern.test(folder))) ||
    TEST_SOURCE_SET.test(path) ||
    SPEC_SUPPORT.test(path)
  );
}

/** Whether a file's name says that a runner loads tests from it. */
export function isSuiteFile(path: string): boolean {
  const name = posix.basename(path);
  return ROOT_SUITE.test(path) || JVM_SUITE.test(name) || SUITE_NAMES.some((pattern) => pattern.test(name));
}

/**
 * Tells the files that hold a run's tests. Where reports name files, one that none names is a table of cases or belongs
 * to another command, whatever it is called.
 */
export function matchReportedSuites(cases: readonly TestCase[]): (path: string) => boolean {
  const origins = listOrigins(cases);
  const namesFiles = [...origins].some(isTestFile);
  return (path) => origins.has(path) || (!namesFiles && isSuiteFile(path));
}
