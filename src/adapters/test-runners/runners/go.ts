import { readFileSync, writeFileSync } from "node:fs";
import { formatOwnReport, parseGoEvent, type ReportedTest, readGoReport } from "../../../core/evidence/index.ts";
import { groupBy } from "../../../lib/index.ts";
import { listPathsIn } from "../../../platform/files/index.ts";
import { dropFlags, dropOptions, readOption } from "../arguments.ts";
import { chooseGoTests, findPackageFolders, listTestFunctions } from "../choosing/go-packages.ts";
import { printLine, type TestRunner } from "./runner.ts";

export const GO_TEST: TestRunner = {
  name: "Go",
  programs: { go: '"test "*|"-C "*" test "*' },
  choose({ command, args }, files) {
    if (args.includes("-c")) return args;
    const entering = readFolderOption(args);
    return chooseGoTests([...command, ...entering], dropOptions(args, /^-C$/), files)?.toSpliced(1, 0, ...entering);
  },
  launch({ command, args, report }) {
    if (args.includes("-c")) return undefined;
    const go = [...command, ...readFolderOption(args)];
    const has = (flag: string) => args.includes(`-${flag}`) || args.includes(`--${flag}`);
    // A cached result does not notice a change to a program that the test starts. A later -count wins.
    const flags = ["-json", "-count=1", ...dropFlags(dropOptions(args, /^-C$/).slice(1), /^--?(?:failfast|json)$/)];
    return {
      argv: [...go, "test", ...flags],
      capture: has("json") ? printLine : createPrinter(has("v")),
      finish() {
        const byPackage = groupBy(readGoReport(readFileSync(report, "utf8")), ({ suites }) => suites[0] ?? "");
        const folders = findPackageFolders(go, [...byPackage.keys()]);
        const tests = [...byPackage].flatMap(([name, own]) => addFiles(own, folders.get(name)));
        writeFileSync(report, byPackage.size > 0 ? formatOwnReport(tests) : "");
      },
    };
  },
};

/** Go takes -C only as its first flag. */
function readFolderOption(args: string[]): string[] {
  const folder = readOption(args, "-C");
  return folder ? ["-C", folder] : [];
}

/** Turns events back into what `go test` prints, which without -v is the output of failed tests alone. */
function createPrinter(isVerbose: boolean): (line: string) => string {
  const unfinished = new Map<string | undefined, Map<string, string>>();
  return (line) => {
    const event = parseGoEvent(line);
    if (!event) return printLine(line);
    const { Action, Package, Test, Output } = event;
    if (isVerbose) return Output;
    const held = unfinished.get(Package) ?? new Map<string, string>();
    unfinished.set(Package, held);
    // A panic leaves its test without a result.
    if (!Test) return Action === "fail" ? [...held.values(), Output].join("") : Output;
    const output = (held.get(Test) ?? "") + Output;
    if (["pass", "skip", "fail"].includes(Action)) held.delete(Test);
    else held.set(Test, output);
    return Action === "fail" ? output : "";
  };
}

/** Go's events name no file, so each test's function is looked up in its package. */
function addFiles(tests: ReportedTest[], folder: string | undefined): ReportedTest[] {
  const files = new Map<string | undefined, string>();
  for (const path of listPathsIn(folder ?? "").filter((path) => path.endsWith("_test.go"))) {
    for (const name of listTestFunctions(path)) files.set(name, path);
  }
  return tests.map((test) => {
    const file = test.name && files.get(test.name.split("/")[0]);
    return file ? { ...test, file, suites: [] } : test;
  });
}
