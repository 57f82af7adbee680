import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";
import { isSuiteFile } from "../../../core/evidence/index.ts";
import { quoteForShell } from "../../../lib/index.ts";
import { dropLaunchers, isChecker, isTestRunner, NODE_CHECKERS, toLine } from "../calls/programs.ts";
import { type Call, listCalls } from "../calls/shell.ts";

// A run of chosen tests leaves out the steps that only judge the code, and keeps those that build it.

const INSPECTS = "lint|eslint|prettier|format|fmt|types|typecheck|type-check|vet|clippy|style|spell|rubocop|mypy";
const INSPECTING_NAME = new RegExp(`(?<![a-z])(?:pre|post)?(?:${INSPECTS})(?![a-z])`, "i");
const BUILDING_NAME = /(?<![a-z])(?:pre|post|re)?(?:build|compile|bundle|generate|codegen|gen)(?![a-z])/i;
const SCRIPT_CALL =
  /^(?:npm|pnpm|yarn|bun|make|just|task|rake|composer)(?: (?:run|run-script|-\S+))* (?!test)([\w:.-]+)$/;
const LINT_FILE_CALL =
  /^(?:(?:node|tsx|(?:ba)?sh|python3?) (?:\S*\/)?)?((?:\w+[_-])?(?:lint|type-?check|check[_-]types)\.\w+)(?!\S)/;
/** `dropLaunchers` leaves only `check-coverage` of a call to c8 or nyc. */
const OTHER_INSPECTION = /^(?:check-coverage|coverage (?:report|xml|html)|gofmt -[ld]|test -z \$\(gofmt)/;
const EMITS = /^(?:tsc|tsgo)(?!.* --noEmit(?!\w))(?!\S)/;
const COMPILES = /^(?:cargo|go) build/;
/** The tests compile the same code for themselves. */
const NEEDLESS_BUILD = /^(?:go build(?!.* -o)|gradlew?|mvnw?)(?!\S)/;
const MAKE_INSPECTIONS = ["lint", "typecheck", "vet", "fmt", "format"];

/** Matches a Node program's name and arguments, for the package managers that start it without a shell. */
export const NODE_INSPECTION = `^(?!${EMITS.source})${NODE_CHECKERS.source}`;

const toBareLine = (call: Call) => toLine(dropLaunchers(call).words);
const listLines = (script: string) => listCalls(script, ".").map(toBareLine);
const isInspectingName = (name = "") => INSPECTING_NAME.test(name) && !BUILDING_NAME.test(name);
const isBuild = (line: string) => EMITS.test(line) || (BUILDING_NAME.test(line) && !NEEDLESS_BUILD.test(line));

function isInspection(line: string): boolean {
  if (isChecker(line)) return !EMITS.test(line) && !COMPILES.test(line);
  const file = LINT_FILE_CALL.exec(line)?.[1];
  if (file) return !isSuiteFile(file) && !/ (?:\.\/)?(?:tests?|spec)\//.test(line);
  return OTHER_INSPECTION.test(line) || isInspectingName(SCRIPT_CALL.exec(line)?.[1]);
}

/** Whether a check may make something that the tests use. */
export function isBuildCheck(name: string, command: string): boolean {
  const lines = listLines(command).filter((line) => !NEEDLESS_BUILD.test(line) && !isInspection(line));
  return lines.some((line) => BUILDING_NAME.test(name) || isBuild(line));
}

/** Whether a check is known to make nothing that the tests use. */
export function isInspectingCheck(name: string, command: string): boolean {
  return !isBuildCheck(name, command) && (isInspectingName(name) || listLines(command).every(isInspection));
}

export interface ScriptPlace {
  /** The name of the package's script that is running, if any. */
  event: string | undefined;
  /** Whether a chosen file lies in the folder that the script runs in. */
  holdsFiles: boolean;
  /** The most capable shell on this machine. */
  shell: string;
  /** Returns the arguments that make a program run only the chosen tests. */
  listFlags(program: string): string[];
}

/** Rewrites one shell script of the test command for a run of chosen tests. */
export function dropInspections(script: string, place: ScriptPlace): string {
  const { event = "", holdsFiles } = place;
  const lines = listLines(script);
  const builds = lines.some(isBuild);
  if (isInspectingName(event) && !builds && !lines.some(isTestRunner)) return "true";
  // Another package's tests may import what this one's build makes.
  if (/^(?:pre|post)?test/.test(event) && !holdsFiles && !builds && !script.includes("..")) return "true";
  const rewritten = listCommands(parse(script)).reduceRight(
    (text, command) => text.slice(0, command.pos) + rewriteCommand(script, command, place) + text.slice(command.end),
    script,
  );
  return /^(?:pre|post)test/.test(event) && !builds ? `(\n${rewritten}\n) || true` : rewritten;
}

function listCommands(node: SyntaxNode): Command[] {
  if (node.type === "Command") return [node];
  const commands: Command[] = [];
  forEachChild(node, (child) => void commands.push(...listCommands(child)));
  return commands;
}

function rewriteCommand(script: string, command: Command, { shell, listFlags }: ScriptPlace): string {
  const text = script.slice(command.pos, command.end);
  const call = listCalls(text, ".").at(-1);
  // A here-document's body lies outside its command.
  if (!call || !command.name || text.includes("<<")) return text;
  const line = toBareLine(call);
  const [program = ""] = line.split(" ");
  const [env, words] = [script.slice(command.pos, command.name.pos), script.slice(command.name.pos, command.end)];
  if (isInspection(line)) return "true";
  // Before version 5.6, TypeScript refuses the flag, and emits in spite of type errors.
  if (EMITS.test(line)) return `{ ${text} --noCheck || ${text} || true; }`;
  if (call.words[0] === "c8" && isTestRunner(line)) return env + dropLaunchers(call).spelling.join(" ");
  // nyc may register the project's loaders, so it has to stay.
  if (call.words[0] === "c8" || call.words[0] === "nyc") return `{ ${text} || true; }`;
  // A shell that is found on PATH rewrites what it runs in turn.
  if (program === "make") return `${text} SHELL=${shell} ${MAKE_INSPECTIONS.map((name) => `-o ${name}`).join(" ")}`;
  if (/^[^/$].*\/.*\.sh$|^\.\/.*\.sh$/.test(command.name.value)) return `${env}${shell} ${words}`;
  return [text, ...listFlags(program).map(quoteForShell)].join(" ");
}
