import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Agent } from "../agents/agent.ts";
import { castRoles } from "../engine/cast.ts";
import { withWorkshop } from "../engine/controller.ts";
import { readHead } from "../engine/observe/locate.ts";
import { type Project, type System, withProject } from "../engine/session.ts";
import { LandfallError } from "../errors.ts";
import { diagnoseReach } from "../evidence/reach.ts";
import { failures } from "../evidence/test-run.ts";
import type { Oid } from "../git/objects.ts";
import type { Commands } from "../project/commands.ts";
import { loadConfig } from "../project/config.ts";
import { CONFIG_FILE } from "../project/files.ts";
import { resolveCommands } from "../project/resolve-commands.ts";
import { count, some } from "../text.ts";
import type { Lease } from "../workspace/pool.ts";
import { findReports } from "../workspace/reports.ts";
import { runTests } from "../workspace/test-job.ts";
import { workplace } from "../workspace/turn-job.ts";
import { newLog, prepare, type Workshop } from "../workspace/workshop.ts";
import { checkAgents, requireLfs } from "./preflight.ts";

export interface Diagnosis {
  state: "ok" | "warning" | "problem";
  text: string;
  /** The next step, or the output that explains it. */
  detail?: string | undefined;
}

type Tell = (diagnosis: Diagnosis) => void;

const OLDEST_GIT = [2, 38] as const;

/** Tries everything that a run depends on, at no cost. It tells each result as it comes, since tests may take a while. */
export function doctor(system: System, tell: Tell): Promise<void> {
  return withProject(system, async (project) => {
    const { repo } = project;
    tell(await gitVersion(project));
    const config = loadConfig(repo.root);
    const cast = await castRoles(project, config);
    const readinesses = await checkAgents(cast, repo.root);
    for (const [{ name }, readiness] of readinesses) {
      tell(
        readiness instanceof LandfallError
          ? problem(readiness)
          : { state: "ok", text: `${name} is ready (paid by: ${readiness.payer})`, detail: readiness.confinement },
      );
    }

    const [{ commit }, commands] = await Promise.all([readHead(repo), resolveCommands(config, repo.root)]);
    if (!commit || !commands) {
      return tell({
        state: "warning",
        text: `There is no ${commit ? "test runner" : "commit"} yet, so nothing was run.`,
        detail: `The first task sets up the tests, unless ${CONFIG_FILE} has test.command.`,
      });
    }
    await requireLfs(repo, commit).catch((error) => tell(problem(error)));
    const own = { name: ".doctor", home: join(project.repoHome, ".doctor"), config, commands };
    await withWorkshop(project, own, (workshop) =>
      workshop.pool.use("", async (lease) => {
        const passed = await tryCommands(workshop, lease, commit, commands, tell);
        const { agent } = cast.implementer;
        if (passed && !(readinesses.get(agent) instanceof LandfallError)) {
          await trySandbox(workshop, lease, commit, agent, tell);
        }
      }),
    );
  });
}

const problem = ({ message, hint }: LandfallError): Diagnosis => ({ state: "problem", text: message, detail: hint });

async function gitVersion({ repo }: Project): Promise<Diagnosis> {
  const text = await repo.git(["--version"]);
  const [major = 0, minor = 0] = text.match(/\d+/g)?.map(Number) ?? [];
  const isRecent = major > OLDEST_GIT[0] || (major === OLDEST_GIT[0] && minor >= OLDEST_GIT[1]);
  return isRecent
    ? { state: "ok", text }
    : { state: "problem", text, detail: `Landfall needs git ${OLDEST_GIT.join(".")} or later.` };
}

async function tryCommands(
  workshop: Workshop,
  lease: Lease,
  commit: Oid,
  commands: Commands,
  tell: Tell,
): Promise<boolean> {
  await lease.slot.discard();
  const run = await runTests(workshop, lease, { commit, task: undefined });
  const failed = failures(run).map(({ id }) => id);
  if (run.broken) tell({ state: "problem", text: `In a fresh worktree of HEAD: ${run.broken}`, detail: run.output });
  else if (failed.length > 0) {
    tell({
      state: "warning",
      text: `HEAD has ${count(failed.length, "failing test")}, which a run would tolerate: ${some(failed)}`,
    });
  } else tell({ state: "ok", text: `Setup, the checks and \`${commands.test}\` pass in a fresh worktree of HEAD` });
  if (!run.ran) return false;

  const paths = await findReports(lease.slot.path, commands.reports);
  const xml = await Promise.all(paths.map((path) => readFile(join(lease.slot.path, path), "utf8")));
  const gap = diagnoseReach(run.cases, xml, commands);
  if (gap) {
    tell({ state: xml.length > 0 && run.cases.length === 0 ? "warning" : "problem", text: gap.cause, detail: gap.fix });
  } else if (paths.length > 0) {
    tell({ state: "ok", text: `The report has ${count(run.cases.length, "test")}, and names that can carry criteria` });
  }
  return !run.broken && failed.length === 0;
}

/** What passes outside the sandbox and fails inside it would fail for every implementer. */
async function trySandbox(workshop: Workshop, lease: Lease, commit: Oid, agent: Agent, tell: Tell): Promise<void> {
  const { commands } = await prepare(workshop, lease, commit, undefined);
  for (const command of [commands?.setup ?? [], commands?.test ?? []].flat()) {
    const place = {
      ...workplace(workshop, lease, newLog(workshop.home, undefined, "sandbox")),
      timeoutMs: workshop.config.test.timeout,
    };
    const trial = await agent.tryInSandbox?.(command, place);
    if (!trial) return;
    const text = `\`${command}\` ${trial.passed ? "passes" : "fails"} in ${agent.name}'s sandbox`;
    tell(
      trial.passed
        ? { state: "ok", text }
        : { state: "problem", text, detail: [trial.output, ...trial.denials].join("\n") },
    );
  }
}
