import { isSupportedSource } from "../../adapters/languages/index.ts";
import { type GeneratedKind, isTestFile, isToolConfig } from "../../core/evidence/index.ts";
import { listOwnPaths } from "../../core/rules/index.ts";
import { isFixture, isManifest } from "../../execution/index.ts";
import { listIds, shortHash } from "../../lib/index.ts";
import { diffTrees, type FileDiff, isUnder, type TreeEntry } from "../../platform/git/index.ts";
import { readChangedFiles } from "../briefs/diff/changed-files.ts";
import type { TestEvidence } from "../gates/evidence.ts";
import type { GateInput } from "../gates/gate.ts";

/**
 * "support" is what tests need in order to run at all: manifests, tools' config, fixtures and generated files.
 * "source" can be hollowed and mutated. "other" is code in any other language, data and documents.
 */
type FileRole = "test" | "support" | "source" | "other";

export interface TaskFile extends FileDiff {
  role: FileRole;
}

/** What red first and the mutants look at. */
export interface TaskWork {
  input: GateInput;
  evidence: TestEvidence;
  files: TaskFile[];
}

const DOCUMENT = /\.(?:md|markdown|rst|adoc)$/i;
/** CI, hooks and agents have their config in such folders, and no test run depends on it. */
const HIDDEN_FOLDER = /^\.[^/]+\//;

const isRegular = (entry: TreeEntry | undefined) => entry?.mode.startsWith("100") ?? true;

function findFileRole({ path, before, after }: FileDiff, kind?: GeneratedKind): FileRole {
  if (isTestFile(path)) return "test";
  const isConfig = isToolConfig(path) && !HIDDEN_FOLDER.test(path) && !DOCUMENT.test(path);
  if (isConfig || isManifest(path) || isFixture(path)) return "support";
  // A bundle is the product itself, in a form that cannot be rewritten.
  if (kind) return kind === "minified" || kind === "binary" ? "other" : "support";
  return isSupportedSource(path) && isRegular(before) && isRegular(after) ? "source" : "other";
}

async function listChanges({ session, snapshot, record }: GateInput) {
  const own = listOwnPaths(snapshot);
  return (await diffTrees(session.repo, record.base, record.head)).filter(({ path }) => !isUnder(path, own));
}

export async function readTaskFiles(input: GateInput): Promise<TaskFile[]> {
  const { session, snapshot, record } = input;
  const files = (await listChanges(input)).map((change) => {
    const diff = { ...change, oldPath: change.path };
    return { ...diff, role: findFileRole(diff) };
  });
  // Renames and generated files matter only where there is source to rewrite.
  if (!files.some(({ role }) => role === "source")) return files;
  const range = { base: record.base, from: record.base, to: record.head };
  const paired = await readChangedFiles(session.repo, range, listOwnPaths(snapshot));
  return paired.map((file) => ({ ...file, role: findFileRole(file, file.kind) }));
}

/** Hashes what decides a run on the hollow or on mutants. An edit to a document changes neither. */
export async function hashProofInputs(input: GateInput, { obligations }: TestEvidence): Promise<string> {
  const { session, snapshot, record } = input;
  const changes = await listChanges(input);
  const code = changes.filter(({ path }) => isTestFile(path) || !DOCUMENT.test(path));
  const { test, checks, setup } = session.config;
  const preserved = snapshot.plan.criteria.filter(({ id, preserves }) => preserves && obligations.due.includes(id));
  const asked = [obligations.due, obligations.redFirst, listIds(preserved), record.existing?.criteria];
  return shortHash([record.base, changes.length > 0, code, asked, test, checks, setup]);
}
