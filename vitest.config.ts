import { defineConfig } from "vitest/config";

/** Each of these plays many whole runs, and together they would take `npm test` past five minutes. */
const LONG = [
  "test/run/crashes.test.ts",
  "test/run/open-turns.test.ts",
  "test/run/overlap.test.ts",
  "test/run/queue.test.ts",
  "test/run/in-order.test.ts",
  "test/run/feedback.test.ts",
  "test/run/any-plan.test.ts",
  "test/run/baseline.test.ts",
  "test/run/chosen-tests.test.ts",
  "test/run/spend.test.ts",
  "test/run/steering.test.ts",
  "test/run/several-runs.test.ts",
  "test/store/by-hand.test.ts",
  "test/store/deliver/added.test.ts",
  "test/store/deliver/deliver.test.ts",
  "test/store/deliver/guarantees.test.ts",
  "test/store/repositories.test.ts",
  "test/run/worktrees.test.ts",
  "test/run/detected-commands.test.ts",
  "test/features/authoring/whole-way.test.ts",
  "test/features/pull-requests/pull-request.test.ts",
  "test/features/pull-requests/two-clones.test.ts",
  "test/features/pull-requests/watch.test.ts",
  "test/execution/temporal/jobs.test.ts",
  "test/commands/plans.test.ts",
  "test/commands/several-plans.test.ts",
  "test/commands/splits.test.ts",
  "test/commands/status.test.ts",
  "test/cli/skills.test.ts",
  "test/cli/tutorial.test.ts",
  "test/adapters/agents/activity.test.ts",
];

/** These replace modules, timers or the environment, so each needs a process of its own. */
const ISOLATED = [
  "test/{adapters/agents,platform/process,execution/local,execution/temporal}/**/*.test.ts",
  "test/platform/http/proxy.test.ts",
  "test/cli/terminal.test.ts",
];

const project = (name, settings) => ({ test: { name, testTimeout: 120_000, maxWorkers: 3, ...settings } });

export default defineConfig({
  test: {
    projects: [
      project("long", { include: LONG }),
      project("isolated", { include: ISOLATED, exclude: LONG }),
      // Loading the source anew for each file would be a tenth of the whole time.
      project("shared", {
        isolate: false,
        include: ["test/**/*.test.ts"],
        exclude: ["test/toolchains/**", ...ISOLATED, ...LONG],
      }),
    ],
  },
});
