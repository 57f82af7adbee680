import { join } from "node:path";
import { detectCommands, findDroppedInspections } from "../../adapters/test-runners/index.ts";
import { isToolConfig, splitByDeclaration } from "../../core/evidence/index.ts";
import { resetSlot } from "../../execution/index.ts";
import { formatList, tryOrUndefined } from "../../lib/index.ts";
import { diffTrees, type Oid } from "../../platform/git/index.ts";
import { areChecksDetected } from "../base-diagnosis.ts";
import { type Gate, type GateInput, mayChangeRules } from "./gate.ts";
import { testsGate } from "./tests.ts";

/** Detected commands follow the work, so the work could pass by taking one of them away. */
export const droppedChecksGate: Gate = {
  name: "dropped-checks",
  step: "verify",
  needs: [testsGate],
  runsOn: "work",
  parkable: true,

  async check(context) {
    const dropped = await findDroppedChecks(context);
    const lapses = dropped.map(({ name, command, folder }) => ({
      label: `\`${command}\`${folder === "." ? "" : ` in ${folder}`}`,
      aliases: [name, command],
    }));
    const describe = (labels: string[]) =>
      `${formatList(labels)} judged the code before this change, and no longer ${labels.length > 1 ? "do" : "does"}.`;
    const remedy = "Landfall finds its checks and tests in the project's CI steps and scripts. Put back what is gone.";
    return { faults: splitByDeclaration(lapses, context.record.declaredChanges, describe, { remedy }) };
  },
};

export async function findDroppedChecks({ session: { repo, config }, workspace, record }: GateInput) {
  if (config.test.command || mayChangeRules(record)) return [];
  const changes = await diffTrees(repo, record.base, record.head);
  const mayDrop = changes.some(
    ({ path, after }) => !after || isToolConfig(path) || /\.(?:ya?ml|sh|mk)$|(?:make|just)file$/i.test(path),
  );
  if (!mayDrop) return [];

  return workspace.pool.withSlot(record.task, async (slot) => {
    const inspect = async (commit: Oid) => {
      await resetSlot(workspace, slot, commit, "check");
      const inspections =
        tryOrUndefined(() => detectCommands(slot.path, workspace.env, config.folder)?.inspections) ?? [];
      return inspections.filter(({ name }) => name === "test" || areChecksDetected(config));
    };
    const [before, after] = [await inspect(record.base), await inspect(record.head)];
    const kept = await repo.gitFields(["ls-tree", "-r", "-d", "-z", "--name-only", record.head]);
    const isKept = (folder: string) => folder === "." || kept.includes(join(config.folder, folder));
    return findDroppedInspections(before, after, isKept);
  });
}
