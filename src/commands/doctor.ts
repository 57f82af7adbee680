import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Agent } from "../adapters/agents/index.ts";
import { describeSandbox, findSandbox, findSandboxRefusals } from "../adapters/sandbox/index.ts";
import { ASK_PLANNER, resolveCommands } from "../adapters/test-runners/index.ts";
import { type Config, loadConfig, type ProjectCommands } from "../config/index.ts";
import {
  diagnoseReports,
  findRedFault,
  findSignInFailures,
  listFailures,
  setChecksAside,
} from "../core/evidence/index.ts";
import { CONFIG_FILE } from "../core/records/index.ts";
import { listFailedChecks } from "../core/rules/index.ts";
import {
  buildTurnContext,
  findReports,
  nameNewLog,
  prepareSlot,
  type ReservedSlot,
  runTestsInSlot,
  type Workspace,
} from "../execution/index.ts";
import { formatCount, formatList, LandfallError } from "../lib/index.ts";
import { makeRepoHome } from "../platform/files/index.ts";
import { type Oid, readCheckoutHead } from "../platform/git/index.ts";
import {
  areChecksDetected,
  createRoleAgents,
  explainChainedLinter,
  findBaseObstacle,
  suggestPlanner,
  withWorkspace,
} from "../run/index.ts";
import { diagnoseDamage, findProjectFolder, type Project, type System, withProject } from "../store/index.ts";
import { checkAgents, requireLfs } from "./common/preflight.ts";

export interface Diagnosis {
  state: "ok" | "warning" | "problem";
  text: string;
  /** The next step, or the output that explains it. */
  detail?: string | undefined;
}

type ReportDiagnosis = (diagnosis: Diagnosis) => void;

type Subject = { config: Config; commands: ProjectCommands; commit: Oid };

/** Where the project's commands are tried. */
type Trial = { workspace: Workspace; slot: ReservedSlot; commit: Oid; report: ReportDiagnosis };

/** Tries all that a run depends on, at no cost. Each result is reported as it comes, since tests take a while. */
export function diagnoseSetup(system: System, report: ReportDiagnosis): Promise<void> {
  return withProject(system, async (project) => {
    const { repo } = project;
    report({ state: "ok", text: await repo.git(["--version"]) });
    const damage = await diagnoseDamage(repo);
    if (damage) throw damage;
    makeRepoHome(project.repoHome);
    const config = loadConfig(repo.root, findProjectFolder(project));
    if (config.folder !== ".") report({ state: "ok", text: `The project is in ${config.folder}` });
    const agents = await createRoleAgents(project, config);
    const checks = await checkAgents(agents, repo.root, config, system.env);
    for (const [{ name }, check] of checks) {
      if (check instanceof LandfallError) report(toProblem(check));
      else report({ state: "ok", text: `${name} is ready (paid by: ${check.payer})`, detail: check.confinement });
    }

    const { commit } = await readCheckoutHead(repo);
    const commands = resolveCommands(config, repo.root, system.env);
    if (!commit || !commands) {
      const text = `There is no ${commit ? "test runner" : "commit"} yet, so nothing was run.`;
      const detail = `The first task sets up the tests, unless ${CONFIG_FILE} has test.command. ${ASK_PLANNER}`;
      return report({ state: "warning", text, detail });
    }
    await requireLfs(repo, commit).catch((error) => report(toProblem(error)));
    await withTrial(project, { config, commands, commit }, report, async (trial) => {
      const { agent } = agents.implementer;
      const passed = await tryProjectCommands(trial, commands);
      if (passed && !(checks.get(agent) instanceof LandfallError)) await tryAgentSandbox(trial, agent);
    });
  });
}

/** Tries the project's commands alone. If they only "pass", they give no results by test that could prove criteria. */
export async function diagnoseCommands(project: Project, subject: Subject, report: ReportDiagnosis) {
  const diagnoses: Diagnosis[] = [];
  const collect: ReportDiagnosis = (diagnosis) => {
    diagnoses.push(diagnosis);
    report(diagnosis);
  };
  const passed = await withTrial(project, subject, collect, (trial) => tryProjectCommands(trial, subject.commands));
  const hasProblem = diagnoses.some(({ state }) => state === "problem");
  return { verdict: hasProblem ? (passed ? "pass" : "fail") : "work", diagnoses } as const;
}

function withTrial<T>(
  project: Project,
  { config, commands, commit }: Subject,
  report: ReportDiagnosis,
  work: (trial: Trial) => Promise<T>,
): Promise<T> {
  const options = { name: "doctor.trial", home: join(project.repoHome, "doctor.trial"), config, commands };
  return withWorkspace(project, options, (workspace) =>
    workspace.pool.withSlot("", (slot) => work({ workspace, slot, commit, report })),
  );
}

const toProblem = ({ message, hint }: LandfallError): Diagnosis => ({ state: "problem", text: message, detail: hint });

/** Runs setup, the checks and the tests in a fresh worktree, and says whether they all passed. */
async function tryProjectCommands({ workspace, slot, commit, report }: Trial, commands: ProjectCommands) {
  const sandbox = await findSandbox(workspace, workspace.config.sandbox);
  report({ state: sandbox.name || !workspace.config.sandbox ? "ok" : "warning", text: describeSandbox(sandbox) });
  slot.discard();
  const strict = await runTestsInSlot(workspace, slot, { commit, task: undefined, setAside: [] });
  const run = setChecksAside(strict, areChecksDetected(workspace.config) ? listFailedChecks(strict) : []);
  const setAside = run.failedCommands.filter(({ isSetAside }) => isSetAside);
  for (const { cause, output } of setAside) {
    report({ state: "warning", text: `${cause} It was detected, so a run would set it aside.`, detail: output });
  }
  const obstacle = await findBaseObstacle(workspace, commit, run);
  const failed = listFailures(run).map(({ id }) => id);
  if (run.broken || obstacle) {
    const { text, output } = findRedFault(run, []) ?? {};
    const outcome = obstacle ? `A run would stop here. ${obstacle.hint}` : "A run would have its first task fix this.";
    const detail = [
      output,
      await explainChainedLinter(workspace, commit, run),
      outcome,
      suggestPlanner(workspace.config, obstacle),
    ]
      .filter(Boolean)
      .join("\n");
    report({ state: "problem", text: `In a fresh worktree of HEAD: ${text}`, detail });
  } else if (failed.length > 0) {
    const text = `HEAD has ${formatCount(failed.length, "failing test")}, which a run would tolerate: ${formatList(failed)}`;
    report({
      state: "warning",
      text,
      detail: findSandboxRefusals(run.output).join("\n") || findSignInFailures(run)?.hint,
    });
  } else {
    const checks = setAside.length > 0 ? "any other checks" : "the checks";
    report({ state: "ok", text: `Setup, ${checks} and \`${commands.test}\` pass in a fresh worktree of HEAD` });
  }
  // A test command that failed before any test ran says nothing about its reports.
  const hasCrashed = run.failedCommands.some(({ check, ending }) => check === undefined && ending !== "passed");
  if (!run.ran || obstacle || (hasCrashed && run.cases.length === 0)) return false;

  const paths = await findReports(slot.path, commands.reports);
  const xml = await Promise.all(paths.map((path) => readFile(join(slot.path, path), "utf8")));
  const flaw = diagnoseReports(run.cases, xml, commands);
  if (flaw) {
    report({ state: flaw.isMild ? "warning" : "problem", text: flaw.cause, detail: flaw.fix });
  } else if (paths.length > 0) {
    const tests = formatCount(run.cases.length, "test");
    report({ state: "ok", text: `The report has ${tests}, and names that can carry criteria` });
  }
  return !run.broken && failed.length === 0;
}

/** A command that passes for Landfall but fails in the agent's own sandbox would fail for every implementer. */
async function tryAgentSandbox({ workspace, slot, commit, report }: Trial, agent: Agent): Promise<void> {
  const { testSlots, config, signal } = workspace;
  const { commands } = await prepareSlot(workspace, slot, commit, "check");
  for (const command of [commands?.setup ?? [], commands?.test ?? []].flat()) {
    const workplace = buildTurnContext(workspace, slot, nameNewLog(workspace.home, undefined, "sandbox"));
    const env = { ...workplace.env, ...(command === commands?.test && { CI: "true" }) };
    const result = await testSlots.withSlot({ limit: config.test.slots, isShort: false, signal }, async () =>
      agent.tryInSandbox?.(command, { ...workplace, env, timeoutMs: config.test.timeout }),
    );
    if (!result) return;
    const text = `\`${command}\` ${result.passed ? "passes" : "fails"} in ${agent.name}'s sandbox`;
    if (result.passed) report({ state: "ok", text });
    else report({ state: "problem", text, detail: [result.output, ...result.denials].join("\n") });
  }
}
