import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { parseJsonAs, unique } from "../../../lib/index.ts";
import { isWithin } from "../../../platform/files/index.ts";
import { dropFlags, dropOptions, findOwnEnd, readOption } from "../arguments.ts";
import type { RunnerCall } from "../runners/runner.ts";

const targetSchema = z.object({ name: z.string(), kind: z.array(z.string()), src_path: z.string() });
const packageSchema = z.object({ name: z.string(), manifest_path: z.string(), targets: z.array(targetSchema) });
const metadataSchema = z.object({ packages: z.array(packageSchema) });
type Package = z.infer<typeof packageSchema>;

const PACKAGE_OPTION = /^(?:-p|--package)$/;
const TARGET_OPTION = /^--(?:lib|doc|bins?|tests?|examples?|bench(?:es)?)(?:=|$)/;

/** Narrows the arguments of `cargo test` or nextest to the packages and the targets that hold the files. */
export function chooseCargoTargets({ command, args }: RunnerCall, files: string[]): string[] | undefined {
  const end = findOwnEnd(args);
  const own = args.slice(0, end);
  const packages = readPackages(command, readOption(own, "--manifest-path"));
  // Cargo will say what is wrong with the manifest.
  if (!packages) return args;
  const [named, excluded] = [listValues(own, PACKAGE_OPTION), listValues(own, /^--exclude$/)];
  const isTested = ({ name }: Package) => (named.length === 0 || named.includes(name)) && !excluded.includes(name);
  const places = files.flatMap((file) => {
    const owner = file.endsWith(".rs") && packages.findLast((each) => isWithin(file, dirname(each.manifest_path)));
    return owner && isTested(owner) ? [{ owner, targets: listTargetFlags(owner, file) }] : [];
  });
  if (places.length === 0) return undefined;

  // A feature may belong to a package that holds none of the files.
  const keepsPackages = own.some((arg) => /^(?:-F|--features)/.test(arg));
  const keepsTargets = own.some((arg) => TARGET_OPTION.test(arg)) || places.some(({ targets }) => targets.length === 0);
  const unselected = dropOptions(dropFlags(own, /^--(?:workspace|all)$/), /^(?:-p|--package|--exclude)$/);
  const selected = keepsPackages
    ? own
    : [...unselected, ...unique(places.map(({ owner }) => `--package=${owner.name}`))];
  const targets = unique(places.flatMap((place) => place.targets));
  return [...(keepsTargets ? selected : [...dropFlags(selected, /^--all-targets$/), ...targets]), ...args.slice(end)];
}

const listValues = (args: string[], option: RegExp) =>
  args.flatMap((arg, at) => {
    const [name = "", value = args[at + 1] ?? ""] = arg.split("=");
    return option.test(name) ? [value] : [];
  });

/** A package comes after any package whose folder holds it. */
function readPackages([cargo = "cargo"]: string[], manifest: string | undefined): Package[] | undefined {
  const args = ["metadata", "--no-deps", "--format-version=1", ...(manifest ? ["--manifest-path", manifest] : [])];
  const { stdout } = spawnSync(cargo, args, { encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY });
  const packages = parseJsonAs(metadataSchema, stdout)?.packages;
  return packages?.toSorted((one, other) => one.manifest_path.length - other.manifest_path.length);
}

/** No flag means every target. Cargo cannot be asked for a library's doctests together with another target. */
function listTargetFlags({ targets }: Package, file: string): string[] {
  if (/^\s*\/\/[/!].*```/m.test(readFileSync(file, "utf8"))) return [];
  const roots = targets.filter(({ src_path }) => src_path === file);
  const near = targets.filter(({ src_path, kind }) => kind[0] !== "custom-build" && isWithin(file, dirname(src_path)));
  return (roots.length > 0 ? roots : near).map(({ name, kind: [kind = ""] }) =>
    ["test", "bin", "example", "bench"].includes(kind) ? `--${kind}=${name}` : "--lib",
  );
}
