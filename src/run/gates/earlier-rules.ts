import { posix } from "node:path";
import { listCommandFiles, resolveCommands } from "../../adapters/test-runners/index.ts";
import {
  type FileEdit,
  findRuleLapses,
  holdsRules,
  isPipeline,
  isSuiteFile,
  mayBeScript,
  restoreRules,
  splitByDeclaration,
} from "../../core/evidence/index.ts";
import { resetSlot } from "../../execution/index.ts";
import { formatList, tryOrUndefined } from "../../lib/index.ts";
import { commitOverlay, type FileDiff, type TreeEntry } from "../../platform/git/index.ts";
import { droppedChecksGate, findDroppedChecks } from "./dropped-checks.ts";
import { readFileEdits, splitRename } from "./earlier/file-edits.ts";
import { type Gate, type GateInput, mayChangeRules } from "./gate.ts";

/** Where the work changes a check's script or a tool's config, the new code passes under the earlier one too. */
export const earlierRulesGate: Gate = {
  name: "earlier-rules",
  step: "prove",
  needs: [droppedChecksGate],
  runsOn: "work",
  parkable: true,

  async check(context) {
    const { session, tester, record } = context;
    if (mayChangeRules(record)) return { faults: [] };
    const candidates = await listRestorations(context, await (await context.readEvidence()).readDiffs());
    const base = candidates.length > 0 ? await inspectBase(context) : undefined;
    const restored = candidates.filter(({ path }) => holdsRules(path) || base?.files.includes(path));
    if (!base || restored.length === 0) return { faults: [] };
    const { request, baseRun, run } = await context.readSuiteEvidence();
    if (!baseRun.ran) return { faults: [] };

    const edits = new Map(restored.map(({ path, content }) => [path, content]));
    const earlier = await tester.test({ ...request, commit: await commitOverlay(session.repo, record.head, edits) });
    const hasFailedCheck = earlier.failedCommands.some(({ check }) => check !== undefined);
    const dropped = hasFailedCheck ? (await findDroppedChecks(context)).map(({ name }) => name) : [];
    const checks = base.checks.filter((name) => !dropped.includes(name));
    const files = [...edits.keys()];
    const lapses = findRuleLapses({ baseRun, run, earlier }, checks, request.tolerated);
    return {
      faults: splitByDeclaration(
        lapses.map((lapse) => ({ ...lapse, files })),
        record.declaredChanges,
        (labels) =>
          `This change edits the rules that judge it, in ${formatList(files)}. Under the earlier ones, these fail on the new code: ${formatList(labels, 20)}.`,
        { remedy: "Restore the rules, and make the code pass them.", output: earlier.output },
      ),
    };
  },
};

/** Lists the files that may hold rules which the work has relaxed, each with its content under the earlier rules. */
async function listRestorations({ session: { repo, config }, record }: GateInput, diffs: FileDiff[]) {
  const isCandidate = ({ path, before }: FileDiff) =>
    holdsRules(path) ? !(isPipeline(path) && config.test.command) : before && mayBeScript(path) && !isSuiteFile(path);
  const candidates = diffs.flatMap(splitRename).filter(isCandidate);
  const paths = diffs.map(({ path }) => path);
  const restore = async (edit: FileEdit, entry: TreeEntry | undefined) => {
    const text = restoreRules(edit, paths);
    if (text === edit.after) return [];
    // A folder that comes or goes takes its rules with it.
    const folder = posix.dirname(edit.path);
    const isInBoth =
      folder === "." || (await repo.objects.findEntry(edit.after === undefined ? record.head : record.base, folder));
    return isInBoth ? [{ path: edit.path, content: text === edit.before ? entry : text }] : [];
  };
  const edits = await readFileEdits(repo, candidates);
  return (await Promise.all(edits.map((edit, at) => restore(edit, candidates[at]?.before)))).flat();
}

/** Returns the names of the base's checks, and the files that its commands run. */
function inspectBase({ session: { config }, workspace, record }: GateInput) {
  return workspace.pool.withSlot(record.task, async (slot) => {
    await resetSlot(workspace, slot, record.base, "check");
    const commands = tryOrUndefined(() => resolveCommands(config, slot.path, workspace.env));
    if (!commands) return undefined;
    const files = listCommandFiles(slot.path, workspace.env, [...Object.values(commands.checks), commands.test]);
    return { checks: Object.keys(commands.checks), files };
  });
}
