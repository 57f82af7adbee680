import { createHash } from "node:crypto";
import type { Environment } from "../os/index.ts";

/** The variables that tie git to one repository or one operation. See `git rev-parse --local-env-vars`. */
const REPOSITORY_VARIABLES = new Set([
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
  "GIT_COMMON_DIR",
  "GIT_CONFIG",
  "GIT_CONFIG_PARAMETERS",
  "GIT_DIR",
  "GIT_GRAFT_FILE",
  "GIT_IMPLICIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_INTERNAL_SUPER_PREFIX",
  "GIT_NAMESPACE",
  "GIT_NO_REPLACE_OBJECTS",
  "GIT_OBJECT_DIRECTORY",
  "GIT_PREFIX",
  "GIT_QUARANTINE_PATH",
  "GIT_REFLOG_ACTION",
  "GIT_REPLACE_REF_BASE",
  "GIT_SHALLOW_FILE",
  "GIT_WORK_TREE",
]);
const GIT_SETTING = /^GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+)$/;
const COMMIT_DATE = /^GIT_(AUTHOR|COMMITTER)_DATE$/;

const SERVICE =
  /(^|_)(JIRA|CONFLUENCE|ATLASSIAN|FIGMA|GITHUB|GH|GITLAB|GLAB|GL|GITEA|FORGEJO|LINEAR|TEMPORAL|CI_JOB)_/i;
const CREDENTIAL = /TOKEN|SECRET|PASSWORD|CREDENTIAL|COOKIE|_(KEY|APIKEY|PAT|PASS|AUTH|AUTHORIZATION|JWT)(_|$)/i;

/** An agent or a test runner sets these to tell a child that it runs inside a session. None holds a login. */
const SESSION_VARIABLES = new Set([
  "CLAUDECODE",
  "CLAUDE_AGENT_SDK_VERSION",
  "CLAUDE_CODE_CHILD_SESSION",
  "CLAUDE_CODE_ENTRYPOINT",
  "CLAUDE_CODE_EXECPATH",
  "CLAUDE_CODE_MESSAGING_SOCKET",
  "CLAUDE_CODE_MESSAGING_TOKEN",
  "CLAUDE_CODE_SESSION_ID",
  "CLAUDE_CODE_SSE_PORT",
  "CLAUDE_CODE_TASK_LIST_ID",
  "CLAUDE_ENV_FILE",
  "CLAUDE_PID",
  "CLAUDE_PLUGIN_ROOT",
  "CLAUDE_PROJECT_DIR",
  "CODEX_CI",
  "CODEX_INTERNAL_ORIGINATOR_OVERRIDE",
  "CODEX_SANDBOX",
  "CODEX_SANDBOX_NETWORK_DISABLED",
  "CODEX_SESSION_ID",
  "CODEX_THREAD_ID",
  "GEMINI_CLI",
  "GEMINI_CLI_IDE_SERVER_PORT",
  "GEMINI_CLI_IDE_WORKSPACE_PATH",
  "NODE_TEST_CONTEXT",
  "OPENCODE",
  "OPENCODE_PID",
]);

/** Builds the environment of agents, setup and tests. */
export function buildChildEnvironment(env: Environment): Record<string, string> {
  const isServiceToken = (name: string) => SERVICE.test(name) && CREDENTIAL.test(name);
  return omitVariables(
    omitRepositoryVariables(env),
    (name) => GIT_SETTING.test(name) || SESSION_VARIABLES.has(name) || isServiceToken(name),
  );
}

/** Builds the environment of Landfall's own git calls, which keep the user's settings, identity and credentials. */
export function buildGitEnvironment(env: Environment, runId: string | undefined): Record<string, string> {
  const inherited = omitRepositoryVariables(env);
  return runId === undefined ? inherited : { ...inherited, [nameGitMarker(runId)]: "1" };
}

function omitRepositoryVariables(env: Environment): Record<string, string> {
  // A commit hook is handed that commit's date, which would otherwise be stamped on every commit of the run.
  const inCommitHook = env.GIT_INDEX_FILE !== undefined;
  return omitVariables(env, (name) => REPOSITORY_VARIABLES.has(name) || (inCommitHook && COMMIT_DATE.test(name)));
}

function omitVariables(env: Environment, isDropped: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value === undefined || isDropped(name) ? [] : [[name, value]])),
  );
}

// A marker is an environment variable, so it follows a process through new sessions and new parents. Its name is
// derived from the run's id, so a Landfall inside another adds its own markers and passes on the outer ones.

/** Names the marker of all that a run's commands start. The marker's value tells the commands apart. */
export function nameCommandMarker(runId: string): string {
  return `LANDFALL_RUN_${hashRunId(runId)}`;
}

/** Names the marker of a run's own git processes, which are left to finish. */
export function nameGitMarker(runId: string): string {
  return `LANDFALL_GIT_${hashRunId(runId)}`;
}

function hashRunId(runId: string): string {
  return createHash("sha256").update(runId).digest("hex").slice(0, 16).toUpperCase();
}
