import { existsSync, realpathSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { findDaemons } from "../../../src/platform/process/daemons.ts";
import { processTable } from "../../../src/platform/process/table/processes.ts";
import { createPsTable } from "../../../src/platform/process/table/ps.ts";
import { listTreeMembers } from "../../../src/platform/process/tree.ts";
import { start } from "./kit.ts";

function entry(pid, { argv = [], env = [], ...rest } = {}) {
  const alone = { pid, started: 100, parent: 1, group: pid, session: pid, zombie: false };
  return { ...alone, argv: () => argv, environment: () => env, ...rest };
}
const pids = (entries) => entries.map(({ pid }) => pid);

describe("a tree", () => {
  const tree = { mark: "MARK=1.", since: 100, known: [{ pid: 10, started: 100 }] };

  test("reaches through parents, groups and sessions, after its root has gone", () => {
    const table = [entry(5, { session: 13 }), entry(11, { group: 10 }), entry(13, { parent: 11 }), entry(14)];
    expect(pids(listTreeMembers(tree, table))).toEqual([5, 11, 13]);
  });

  test("does not follow a pid that was reused", () => {
    const table = [entry(10, { started: 900 }), entry(11, { started: 901, parent: 10, group: 10 })];
    expect(listTreeMembers(tree, table)).toEqual([]);
  });

  test("does not spread from a marked worker to the user's server that started it", () => {
    const users = { group: 20, session: 20 };
    const table = [entry(20), entry(21, { ...users, parent: 20, env: ["MARK=1."] }), entry(22, users)];
    expect(pids(listTreeMembers(tree, table))).toEqual([21]);
  });

  describe("on macOS, where a shell's mark is hidden,", () => {
    const shell = { group: 20, session: 20, hidesEnvironment: true };
    const marked = entry(23, { group: 20, session: 20, parent: 22, env: ["MARK=1."] });

    test("takes in an orphaned loop through a program that it runs", () => {
      const table = [
        entry(21, shell),
        entry(22, { ...shell, parent: 21 }),
        marked,
        entry(24, { ...shell, parent: 21 }),
      ];
      expect(pids(listTreeMembers(tree, table))).toEqual([21, 22, 23, 24]);
    });

    test.each([
      ["is older than the command", [entry(22, { ...shell, started: 50 })]],
      ["still has its terminal", [entry(19), entry(22, { ...shell, parent: 19 })]],
      ["is in another group", [entry(22, { hidesEnvironment: true })]],
    ])("leaves a shell that %s", (_, others) => {
      expect(pids(listTreeMembers(tree, [...others, marked]))).toEqual([23]);
    });
  });
});

test("a build daemon is told from its clients, and keeps its workers", () => {
  const table = [
    entry(10, { argv: ["java", "-cp", "x.jar", "org.gradle.launcher.daemon.bootstrap.GradleDaemon", "8.5"] }),
    entry(11, { argv: ["java", "worker"], parent: 10 }),
    entry(12, { argv: ["sccache"], env: ["SCCACHE_START_SERVER=1"] }),
    entry(13, { argv: ["/bin/turbo", "--skip-infer", "daemon"] }),
    entry(20, { argv: ["java", "org.gradle.wrapper.GradleWrapperMain", "test"] }),
    entry(21, { argv: ["sccache", "rustc"] }),
    entry(22, { argv: ["/bin/turbo", "run", "test"] }),
  ];
  expect(pids(findDaemons(table))).toEqual([10, 11, 12, 13]);
});

// BusyBox's ps lacks these options.
test.runIf(existsSync("/bin/ps") && !realpathSync("/bin/ps").endsWith("/busybox"))(
  "ps shows a process's family, start and environment",
  async () => {
    const table = process.platform === "linux" ? createPsTable("e") : processTable;
    const { pid } = start([process.execPath, "-e", "setTimeout(() => {}, 1e5)"], { env: { MARK: "1." } });
    const found = table.find(pid);
    expect(found).toMatchObject({ pid, parent: process.pid, group: pid, zombie: false });
    expect(found.started).toBeGreaterThanOrEqual(table.find(process.pid).started);
    expect(found.environment()).toContain("MARK=1.");
    expect(pids(await table.list())).toContain(pid);
  },
);
