import { stripControls } from "../../../lib/index.ts";
import type { TestCase } from "../model.ts";
import { shareCase } from "../shared-cases.ts";
import { isGoReport, readGoReport } from "./go.ts";
import { readJsonReport } from "./json.ts";
import { createJunitReader } from "./junit.ts";
import { isLibtestReport, readLibtestReport } from "./libtest.ts";
import { createReportPlace, type ReportedTest, type ReportPlace, toTestCase } from "./reported-test.ts";
import { isTapReport, readTapReport } from "./tap.ts";
import { createTrxReader } from "./trx.ts";
import { XmlParser, type XmlReportReader } from "./xml.ts";

/** Callers refuse a larger file before they read it. */
export const MAX_REPORT_BYTES = 64 * 1024 * 1024;

const FORMATS = "JUnit XML, TRX, TAP, the output of `cargo test`, or the JSON of Jest, RSpec or `go test`";
const SKIPPED_NAMESAKE = " (a skipped test of that name)";
const WEIGHT = { skipped: 0, passed: 1, failed: 2 };

interface ReportReader {
  write(piece: string): void;
  end(): TestCase[];
}

/**
 * Reads a report piece by piece, and tells its format from its content. The runner ran in `folder` of the worktree at
 * `root`. Throws on anything that is not a whole report.
 */
export function createReportReader(root: string, folder = ""): ReportReader {
  const place = createReportPlace(root, folder);
  let reader: ReportReader | undefined;
  return {
    write(piece) {
      const start = piece.trimStart();
      if (!reader && start.startsWith("\ufffd\ufffd")) throw new Error("the report is UTF-16; save it as UTF-8");
      if (start) reader ??= start.startsWith("<") ? createXmlReader(place) : createTextReader(place);
      reader?.write(piece);
    },
    end() {
      if (!reader) throw new Error("the report is empty");
      return reader.end();
    },
  };
}

function createXmlReader(place: ReportPlace): ReportReader {
  let format: XmlReportReader | undefined;
  const parser = new XmlParser({
    open(element) {
      format ??= element.tag === "TestRun" ? createTrxReader(place) : createJunitReader(place);
      format.open(element);
    },
    close: (element) => format?.close(element) ?? false,
  });
  return {
    write: (piece) => parser.write(piece),
    end() {
      parser.end();
      return format?.listCases() ?? [];
    },
  };
}

function createTextReader(place: ReportPlace): ReportReader {
  const pieces: string[] = [];
  return {
    write: (piece) => void pieces.push(piece),
    end: () => readTextReport(pieces.join("")).map((test) => shareCase(toTestCase(test, place))),
  };
}

function readTextReport(saved: string): ReportedTest[] {
  const text = stripControls(saved).replace(/^\ufeff/, "");
  const tests = readJsonReport(text);
  if (tests) return tests;
  if (isGoReport(text)) return readGoReport(text);
  if (isLibtestReport(text)) return readLibtestReport(text);
  if (isTapReport(text)) return readTapReport(text);
  throw new Error(
    text.trimStart().startsWith("{") ? `the report is cut short, or is not ${FORMATS}` : `it is not ${FORMATS}`,
  );
}

/**
 * Keeps one case for each id. A failure wins, so that a repeated name cannot hide it. Each further failure gets an id
 * of its own, so that a tolerated failure cannot hide it either. These get no labels, since the first failure has
 * already failed their criteria. A skipped test gets an id of its own too, so that a passing one cannot hide it.
 */
export function mergeCases(cases: TestCase[]): TestCase[] {
  const byId = new Map<string, TestCase>();
  const failures = new Map<string, number>();
  const states = new Map<string, string>();
  for (const test of cases) {
    const earlier = byId.get(test.id);
    if (earlier) states.set(test.id, (states.get(test.id) ?? earlier.state.charAt(0)) + test.state.charAt(0));
    if (earlier && isSkipped(earlier) !== isSkipped(test)) {
      const id = test.id + SKIPPED_NAMESAKE;
      byId.set(id, { ...(isSkipped(test) ? test : earlier), id });
    }
    if (!earlier || WEIGHT[test.state] > WEIGHT[earlier.state]) byId.set(test.id, test);
    else if (test.state === "failed") {
      const count = (failures.get(test.id) ?? 1) + 1;
      const id = `${test.id} (failure ${count} of that name)`;
      failures.set(test.id, count);
      byId.set(id, { ...test, id, labels: [] });
    }
  }
  return [...byId.values()].map((test) =>
    test.state === "failed" && states.has(test.id) ? { ...test, namesakes: states.get(test.id) } : test,
  );
}

const isSkipped = ({ state }: TestCase) => state === "skipped";
