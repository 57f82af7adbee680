import { expect, test } from "vitest";
import { explainError } from "../../src/cli/exit.ts";
import { loadConfig } from "../../src/config/load.ts";
import { parseConfig } from "../../src/config/parse.ts";
import { explainGitFailure } from "../../src/platform/git/exec.ts";
import { World } from "../support/world.ts";

test("a config as Windows saves it, with keys left blank, reads like a clean one", () => {
  const clean = parseConfig("jobs: 2\ntimeout: 90s\ntest:\n  report: a/*.xml\n");
  expect(clean).toMatchObject({
    jobs: 2,
    timeout: 90_000,
    test: { report: ["a/*.xml"], slots: 3 },
    review: { rounds: 5 },
  });
  expect(
    parseConfig("\uFEFFjobs: 2\r\nsetup:\r\ntimeout: 1.5m\r\ntest:\r\n  report: [./a/*.xml]\r\nreview:\r\n"),
  ).toEqual(clean);
});

const CLEAN = "jobs: 2\noverage: true\nsandbox: false\ntest:\n  command: npm test\n  timeout: 5 m\n";

test.each([
  ["no-break spaces", CLEAN.replaceAll(" ", "\u00a0")],
  ["a no-break space in a command", CLEAN.replace("npm ", "npm\u00a0")],
  ["a zero-width space", CLEAN.replace("jobs", "jobs\u200b")],
  ["lone carriage returns", `# Shop\n${CLEAN}`.replaceAll("\n", "\r")],
  ["a code fence around it", `\`\`\`yaml\n${CLEAN}\`\`\`\n`],
  ["tabs", CLEAN.replaceAll("  ", "\t")],
  ["a quoted number", CLEAN.replace("2", '"2"')],
  ["quoted flags", CLEAN.replace(/true|false/g, '"$&"')],
  ["yes and no", CLEAN.replace("true", "yes").replace("false", "No")],
  ["curly quotes around its values", CLEAN.replace(/: (.+)/g, ": “$1”")],
  ["no space after a colon", CLEAN.replace("jobs: ", "jobs:")],
])("a config with %s reads like a clean one", (_, text) => {
  expect(parseConfig(text)).toEqual(parseConfig(CLEAN));
});

test("a source's flag is read like any other", () => {
  expect(parseConfig("sources:\n  figma:\n    images: no\n").sources.figma.images).toBe(false);
});

test("what a command has in quotes is left as it is", () => {
  const setup = "grep -v 'a\u00a0“b” –c' list";
  expect(parseConfig(`setup: ${setup}\n`).setup).toBe(setup);
});

test("a landfall.yml in UTF-16 reads like a clean config", () => {
  const w = new World({ commit: false });
  w.write({ "landfall.yaml": null, "landfall.yml": Buffer.from(`\uFEFF${CLEAN}`, "utf16le") });
  expect(loadConfig(w.root)).toEqual(parseConfig(CLEAN));
});

test("a landfall.yml beside a landfall.yaml is refused", () => {
  const w = new World({ commit: false, files: { "landfall.yml": CLEAN } });
  expect(() => loadConfig(w.root)).toThrow("There are both landfall.yaml and landfall.yml.");
});

test.each([
  ["jobs: 2\ntest:\n  comand: x\n", 'landfall.yaml:3: unknown key "test.comand"'],
  ["\ntimeout: 45\n", "landfall.yaml:2: timeout: must be a time with its unit"],
  ["jobs: 0\n", "landfall.yaml:1: jobs: must be 1 or more"],
  ["test:\n  command: true\n", "landfall.yaml:2: test.command: must be a shell command"],
  ["test: { report: ../out.xml }\n", "must be inside the worktree"],
  ["test:\n  report: **/junit.xml\n", "landfall.yaml:2: YAML reads **/junit.xml as an alias. Put it in quotes."],
  ["jobs: 1\njobs: 2\n", "landfall.yaml:2:"],
  ["base: 1.10\n", "landfall.yaml:1: base: must be the name of a branch, in quotes"],
  ["pushIgnored: maybe\n", "landfall.yaml:1: pushIgnored: must be true or false"],
  ['jobs: "two"\n', "landfall.yaml:1: jobs: must be a whole number"],
  ["Jobs: 2\n", 'Did you mean "jobs"?'],
  ["tests:\n  command: x\n", 'Did you mean "test"?'],
  ["test:\ncommand: x\n", 'landfall.yaml:2: unknown key "command". Did you mean "command", indented under "test"?'],
  ["test:\n  setup: x\n", 'Did you mean "setup", not indented?'],
  ["test: npm test\n", "landfall.yaml:1: test: must hold keys"],
  ["test:\n  command: x\n\tslots: 2\n", "landfall.yaml:3: this line is indented with a tab"],
  ["setup: pytest -m “not slow”\n", "landfall.yaml:1: setup: has curly quotes"],
  ["setup: npm ci –silent\n", "landfall.yaml:1: setup: has a long dash"],
  ["setup: echo a: b\n", 'landfall.yaml:1: either this value holds ": "'],
  ["agent: cursor\n", "must be claude, codex"],
])("%j is refused with its line and cause", (text, cause) => {
  expect(() => parseConfig(text)).toThrow(cause);
});

test.each([
  Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC", syscall: "write" }),
  explainGitFailure("add", "error: file write error: No space left on device"),
])("a full disk is a clear error (%#)", (error) => {
  expect(explainError(error, false)).toMatchObject({ exitCode: 1, next: expect.stringContaining("The disk is full") });
});
