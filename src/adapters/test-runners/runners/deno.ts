import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import * as z from "zod";
import { quoteForShell, tryOrUndefined } from "../../../lib/index.ts";
import { dropFlags, findOwnEnd, splitOperands, UPDATES_SNAPSHOTS } from "../arguments.ts";
import { appendOperands, keepNamed, toOperand } from "../choosing/files.ts";
import { launchWithOutput } from "./junit-with-output.ts";
import type { TestRunner } from "./runner.ts";

const TEST_FILE = /(?:[/._]test|\/__tests__\/.+)\.[cm]?[jt]sx?$/;
const TAKES_VALUE =
  /^(?:-[cL]|--(?:config|filter|import-map|reporter|seed|junit-path|ext|cert|location|preload|log-level))$/;
const UNCAUGHT_ERROR = /^(\S.*) \(uncaught error\)\n(error: .*)/gm;
const DENO_CALL = /(?<=^|[\s;&|(])deno (?=(?:test|task)\b)/g;

const taskSchema = z.preprocess(
  (task) => (typeof task === "string" ? { command: task } : task),
  z.object({ command: z.string().optional(), dependencies: z.array(z.string()).default([]) }),
);

export const DENO: TestRunner = {
  name: "Deno",
  programs: { deno: '"test "*|"task "[!-]*' },

  /** In a task, `deno` means the running program. Through `env`, it is looked up on PATH, where the shim is. */
  rewrite([verb, name = "", ...rest]) {
    const task = verb === "task" ? readTask(name) : undefined;
    if (!task) return undefined;
    const steps = [...task.dependencies.map((other) => `deno task ${quoteForShell(other)}`), task.command ?? "true"];
    const script = [steps.join(" && ").replace(DENO_CALL, "env deno "), ...rest.map(quoteForShell)].join(" ");
    return ["task", "--eval", script];
  },

  choose({ args }, files) {
    if (args[0] !== "test") return args;
    const end = findOwnEnd(args);
    const { options, operands } = splitOperands(args.slice(1, end), TAKES_VALUE);
    const isOperand = (file: string) => operands.some((operand) => resolve(operand) === file);
    const own = keepNamed(files, operands).filter((file) => TEST_FILE.test(file) || isOperand(file));
    const flags = [...dropFlags(options, /^--(?:(?:no-)?check|coverage)(?:=.*)?$/), "--no-check"];
    const narrowed = appendOperands(["test", ...flags], own.map(toOperand));
    return narrowed && dropFlags([...narrowed, ...args.slice(end)], UPDATES_SNAPSHOTS);
  },

  launch(call) {
    if (call.args[0] !== "test") return undefined;
    const args = dropFlags(call.args, /^--(?:watch|fail-fast)(?:=.*)?$/);
    return launchWithOutput({ ...call, args }, "--junit-path", (output) =>
      [...output.matchAll(UNCAUGHT_ERROR)].map(([, file, message]) => ({ file, message })),
    );
  },
};

function readTask(name: string) {
  const texts = ["deno.json", "deno.jsonc"].map((file) => tryOrUndefined(() => readFileSync(file, "utf8")));
  return taskSchema.safeParse(parseJsonc(texts.find(Boolean) ?? "")?.tasks?.[name]).data;
}
