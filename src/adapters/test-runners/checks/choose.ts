import { posix } from "node:path";
import { scopeCommand } from "../../../config/index.ts";
import { unique } from "../../../lib/index.ts";
import { isChecker, isTestRunner } from "../calls/programs.ts";
import { listHazards, listPrograms, type Program, type TraceCall } from "../calls/trace.ts";
import type { CiJob } from "../ci/step.ts";
import { isInFolder, type Subproject } from "../detection.ts";
import type { ProjectFolder } from "../project-folder.ts";
import { type CiCall, listCiCalls } from "./candidates.ts";
import { nameCall, spellCall } from "./spelling.ts";

export interface Check {
  name: string;
  folder: string;
  command: string;
  programs: Program[];
}

interface CheckChoice {
  /** What runs before the tests, with names that differ. */
  checks: Check[];
  /** Those too that the tests or another check include. */
  wanted: Check[];
  notes: string[];
}

interface Facts {
  root: ProjectFolder;
  projects: Subproject[];
  jobs: CiJob[];
  /** All that the jobs start. */
  ciPrograms: Program[];
  trace: TraceCall;
  /** What the test command starts. */
  tested: Program[];
}

const identify = ({ folder, line }: Program) => `${folder}\n${line}`;
/** Each further set of a compiler's flags costs another build, and tells little more. */
const identifyTool = ({ folder, line }: Program) =>
  `${folder}\n${/^(?:cargo|go|ruff|deno|dotnet) \S+|\S*/.exec(line)?.[0]}`;
const isCompiler = ({ line }: Program) => /^(?:cargo|go) /.test(line);

/** Chooses the checks: what CI runs, and the usual ones where CI says nothing. No program runs twice. */
export function chooseChecks(facts: Facts): CheckChoice {
  const { root, projects, jobs, trace, tested } = facts;
  const notes: string[] = [];
  const toChecks = (call: CiCall): Check[] => {
    const spelling = spellCall(root, projects, call);
    if (spelling && "lacks" in spelling)
      notes.push(`CI runs ${spelling.lacks}, which is not a check because it is not installed.`);
    if (!spelling || "lacks" in spelling) return [];
    return [{ name: nameCall(call.trace), folder: call.trace.call.folder, programs: call.trace.programs, ...spelling }];
  };
  const calls = listCiCalls(jobs, trace);
  const fromCi = calls.flatMap(toChecks);
  const usual = listUsualChecks(facts, fromCi, notes);

  const isTested = createLookup(tested);
  const remaining = calls.flatMap((call) => dropTestedParts(call, isTested)).flatMap(toChecks);
  const checks = dropRepeats(
    [...usual.filter(isBuild), ...remaining, ...usual.filter((check) => !isBuild(check))],
    tested,
  );
  return { checks: nameApart(checks), wanted: [...fromCi, ...usual], notes: unique(notes) };
}

const isBuild = ({ name }: Check) => name === "build";

function createLookup(programs: Program[]): (program: Program) => boolean {
  const known = new Set(programs.map(identify));
  return (program) => known.has(identify(program));
}

/** A script's name is only a guess, so CI overrules it. A toolchain's own checks give way only to the same tool. */
function listUsualChecks({ root, projects, ciPrograms, trace }: Facts, fromCi: Check[], notes: string[]): Check[] {
  const ciTools = new Set(fromCi.flatMap(({ programs }) => programs.map(identifyTool)));
  const judged = [
    ...fromCi.flatMap(({ programs }) => programs),
    ...ciPrograms.filter(({ line }) => isTestRunner(line)),
  ];
  const findOwner = ({ folder }: Program) => projects.findLast(({ path }) => isInFolder(folder, path))?.path;
  // CI may also check a project in a subfolder from the root, with commands that cannot be run for it alone.
  const judgedByCi = new Set(root.outer ? [] : judged.map(findOwner));

  return projects.flatMap(({ path, checks, guessedChecks = {} }) => {
    const toCheck = (name: string, command: string): Check => {
      const scoped = scopeCommand(path, command);
      return { name, folder: path, command: scoped, programs: listPrograms(trace, scoped) };
    };
    const own = Object.entries(checks).map(([name, command]) => toCheck(name, command));
    const guessed = Object.entries(judgedByCi.has(path) ? {} : guessedChecks).flatMap(([name, commands]) => {
      const options = commands.map((command) => toCheck(name, command)).filter(({ programs }) => programs.length > 0);
      const safe = options.find(({ programs }) => listHazards(programs).length === 0);
      const [best] = options;
      if (!safe && best) notes.push(`\`${best.command}\` is not a check, because it ${listHazards(best.programs)[0]}.`);
      return safe ?? [];
    });
    return [
      ...own.filter(({ programs }) => !programs.every((program) => ciTools.has(identifyTool(program)))),
      ...guessed,
    ];
  });
}

/** Of a script that the tests include in part, only the rest is run, if its parts can be run alone. */
function dropTestedParts(call: CiCall, isTested: (program: Program) => boolean): CiCall[] {
  const { programs } = call.trace;
  const parts = call.trace.parts.filter((part) => part.programs.length > 0);
  const isSeparable = parts.every(
    (part) => part.call.standsAlone && (part.name ?? part.programs.every(({ line }) => isChecker(line))),
  );
  if (!programs.some(isTested) || !isSeparable) return [call];
  return parts.flatMap((trace) => dropTestedParts({ ...call, trace }, isTested));
}

/** Of two checks that do the same, the first stays. */
function dropRepeats(checks: Check[], tested: Program[]): Check[] {
  const toKeys = (programs: Program[]) =>
    programs.map((each) => (isCompiler(each) ? identifyTool(each) : identify(each)));
  const kept = new Set(checks);
  for (const check of checks.toReversed()) {
    const others = [...kept].filter((other) => other !== check).flatMap(({ programs }) => programs);
    const done = new Set(toKeys([...tested, ...others]));
    if (toKeys(check.programs).every((key) => done.has(key))) kept.delete(check);
  }
  return [...kept];
}

/** A name has its folder only where it needs it, so that it outlasts a move. */
function nameApart(checks: Check[]): Check[] {
  const taken = new Set<string>();
  return checks.map((check) => {
    const { name, folder } = check;
    const isShared = folder !== "." && checks.some((other) => other.name === name && other.folder !== folder);
    const stem = (isShared ? `${posix.basename(folder)}-${name}` : name).replace(/[^\p{L}\p{N}_]+/gu, "-");
    let free = stem;
    for (let count = 2; taken.has(free); count++) free = `${stem}-${count}`;
    taken.add(free);
    return { ...check, name: free };
  });
}
