import { dirname, join } from "node:path";
import { toWords } from "../../../../lib/index.ts";
import { isWithin } from "../../../../platform/files/index.ts";
import { type GuardPolicy, type GuardRefusal, guardRemedies } from "../policy.ts";
import { getProgramName, type ProgramCall, parseArguments, resolveWordAsPath, UNKNOWN_TEXT } from "../shell/call.ts";
import { listFindRoots } from "../shell/wrappers.ts";

const REMOVERS = toWords("rm rmdir unlink shred rimraf");
const HARMLESS_DEVICE = /^\/dev\/(null|stdout|stderr)$/;

/** Refuses a command that deletes or overwrites a path which the policy does not open. */
export function checkFileCommand({ words, cwd }: ProgramCall, policy: GuardPolicy): GuardRefusal | undefined {
  for (const target of listTargets(getProgramName(words), words.slice(1))) {
    const path = resolveWordAsPath(target, cwd);
    if (HARMLESS_DEVICE.test(path)) continue;
    const removesRoot = REMOVERS.includes(getProgramName(words)) && [policy.worktree, policy.temporary].includes(path);
    const refusal = removesRoot ? { why: `it removes the whole of ${path}` } : checkPathChange(path, policy);
    if (refusal) return refusal;
  }
  return undefined;
}

function listTargets(program: string, args: string[]): string[] {
  if (REMOVERS.includes(program) || program === "tee") return parseArguments(args).operands;
  switch (program) {
    case "mv":
    case "cp":
    case "ln":
    case "install":
    case "rsync": {
      const { options, operands } = parseArguments(args, program === "rsync" ? [] : toWords("-t --target-directory"));
      const destination = options.get("-t") || options.get("--target-directory") || operands.pop();
      // Putting something into a folder changes only what is below the folder.
      const below = destination?.endsWith("/") && program !== "rsync" ? `${destination}file` : destination;
      return [...(program === "mv" ? operands : []), ...(below ? [below] : [])];
    }
    case "chmod":
    case "chown":
    case "chgrp":
      // A mode such as -x looks like an option, so the first word that is not a known option is the mode.
      return args.filter((word) => word !== "-R" && !word.startsWith("--")).slice(1);
    case "truncate":
      return parseArguments(args, toWords("-s --size -r --reference")).operands;
    case "sed":
    case "perl": {
      const parsed = parseArguments(args, toWords("-e --expression -f --file"));
      const operands = parsed.operands.filter(Boolean);
      if (!parsed.hasOption("-i", "--in-place")) return [];
      return parsed.hasOption("-e", "--expression", "-f", "--file") ? operands : operands.slice(1);
    }
    case "dd":
      return args.filter((word) => word.startsWith("of=")).map((word) => word.slice("of=".length));
    case "find":
      return args.includes("-delete") ? listFindRoots(args) : [];
    default:
      return [];
  }
}

type PathZone = "worktree" | "protected" | "writable" | "outside" | "unknown";

/** The nearest enclosing folder decides, so a checkout that lies in the temporary folder is still outside. */
export function classifyPath(path: string, policy: GuardPolicy): PathZone {
  if (path === UNKNOWN_TEXT) return "unknown";
  const toZone = (zone: PathZone) => (folder: string) => ({ folder, zone });
  const [nearest] = [
    ...[join(policy.worktree, ".git"), ...policy.protectedPaths].map(toZone("protected")),
    ...[policy.worktree].map(toZone("worktree")),
    ...policy.writable.map(toZone("writable")),
    ...listOthersFolders(policy).map(toZone("outside")),
  ]
    .filter(({ folder }) => isWithin(path, folder))
    .sort((a, b) => b.folder.length - a.folder.length);
  return nearest?.zone ?? "outside";
}

/** Lists the user's own folders, and the folder that holds the other tasks' worktrees. */
function listOthersFolders({ home, checkout, worktree }: GuardPolicy): string[] {
  return [home, dirname(worktree), checkout];
}

export function checkPathChange(path: string, policy: GuardPolicy): GuardRefusal | undefined {
  if (policy.readOnly) return { why: "this role may only read" };
  switch (classifyPath(path, policy)) {
    case "worktree":
      return undefined;
    case "protected":
      return { why: "the plan, Landfall's config and records, and git's own files are not an agent's to change" };
    case "unknown":
      return { why: "the path that it changes is only known once it runs (spell the path out)" };
    case "writable": {
      const matchesAllTemporary = path.startsWith(join(policy.temporary, "*"));
      const holdsOthers = listOthersFolders(policy).some((folder) => isWithin(folder, path));
      return matchesAllTemporary || holdsOthers ? { why: `${path} holds other people's files` } : undefined;
    }
    case "outside": {
      const why = `${path} is outside the worktree`;
      const folder = [dirname(path), path].find((candidate) => isSafeToOpen(candidate, policy));
      return folder ? { why, remedy: guardRemedies.path(folder) } : { why };
    }
  }
}

/** Opening up the home folder, the checkout or another worktree would be bad advice. */
function isSafeToOpen(folder: string, policy: GuardPolicy): boolean {
  const overlaps = (kept: string) => isWithin(kept, folder) || (kept !== policy.home && isWithin(folder, kept));
  return !folder.includes("*") && !listOthersFolders(policy).some(overlaps);
}
