import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { resolveRealPath } from "../../../platform/files/index.ts";
import { findOwnEnd, splitOperands } from "../arguments.ts";

const TAKES_VALUE = new RegExp(
  "^--?(?:C|p|o|tags|mod|modfile|overlay|exec|vet|(?:asm|gc|ld)flags|bench|benchtime|count|cpu|fuzz|fuzztime|list|" +
    "parallel|run|skip|shuffle|timeout|trace|outputdir|covermode|coverpkg|\\w+profile|buildmode|toolexec)$",
);

export const listTestFunctions = (file: string): string[] =>
  [...readFileSync(file, "utf8").matchAll(/^func ((?:Test|Example|Fuzz)\w*)\(/gm)].map(([, name = ""]) => name);

/** Maps the import path of each package that the patterns name to its folder. */
export function findPackageFolders([program = "go", ...args]: string[], patterns: string[]): Map<string, string> {
  const list = [...args, "list", "-e", "-find", "-f", "{{.ImportPath}}\t{{.Dir}}", ...patterns];
  const lines = spawnSync(program, list, { encoding: "utf8" }).stdout.split("\n");
  const rows = lines.map((line) => line.split("\t"));
  // Go spells a folder as $PWD does, which may be through a link.
  return new Map(rows.map(([name = "", folder = ""]) => [name, folder && resolveRealPath(folder)]));
}

/** Narrows the arguments of `go test` to the packages that hold the files, and to the tests in those files. */
export function chooseGoTests(go: string[], args: string[], files: string[]): string[] | undefined {
  const end = findOwnEnd(args, "-args");
  const { options, operands } = splitOperands(args.slice(0, end), TAKES_VALUE);
  const tests = files.filter((file) => file.endsWith("_test.go"));
  if (tests.length === 0) return undefined;
  const tags = options.filter((arg, at) => /^--?tags/.test(arg) || /^--?tags$/.test(options[at - 1] ?? ""));
  const packages = [...findPackageFolders(go, [...tags, ...operands.slice(1)])]
    .filter(([, folder]) => tests.some((file) => dirname(file) === folder))
    .map(([name]) => name);
  if (packages.length === 0) return undefined;
  const names = tests.map(listTestFunctions);
  // A file with no test function may hold the methods of a suite that another file starts.
  const runsAll = names.some((own) => own.length === 0) || options.some((arg) => /^--?run(?:=|$)/.test(arg));
  const filter = runsAll ? [] : [`-run=^(${names.flat().join("|")})$`];
  return ["test", ...packages, ...options, "-vet=off", ...filter, ...args.slice(end)];
}
