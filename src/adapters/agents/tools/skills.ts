import { existsSync, statSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, join } from "node:path";
import { parse as parseYaml } from "yaml";
import * as z from "zod";
import {
  formatBullets,
  formatList,
  formatSection,
  LandfallError,
  toOneLine,
  tryOrUndefined,
  unique,
} from "../../../lib/index.ts";
import { listPathsIn } from "../../../platform/files/index.ts";
import { resolveHomeFolder } from "../../../platform/os/index.ts";
import { readSettingsText } from "../settings/files.ts";
import { locateAgentFolders } from "../settings/paths.ts";
import { makeTurnFolder, TURN_FOLDER } from "../turn/folder.ts";
import type { ToolPlaces } from "./mcp.ts";

const SKILL_FILE = "SKILL.md";
const FRONT_MATTER = /^---\s*\n([\s\S]*?)\n---/;

export interface Skill {
  name: string;
  folder: string;
}

/** Finds the skills of these names, in the agent's own folders first. Throws if one is unknown. */
export function findSkills(names: readonly string[], { vendor, projects, env }: ToolPlaces): Skill[] {
  if (names.length === 0) return [];
  const { claude, ...others } = locateAgentFolders(env);
  const userFolders: Record<string, string> = { claude, agents: join(resolveHomeFolder(env), ".agents"), ...others };
  const owners = unique([vendor, ...Object.keys(userFolders)]).filter((owner) => owner in userFolders);
  const known = [
    ...projects.flatMap((project) => owners.map((owner) => join(project, `.${owner}`))),
    ...owners.flatMap((owner) => userFolders[owner] ?? []),
  ]
    .flatMap((folder) => listPathsIn(join(folder, "skills")))
    .filter((folder) => existsSync(join(folder, SKILL_FILE)))
    .map((folder) => ({ name: basename(folder), folder }));

  return unique(names).map((name) => {
    const skill = known.find((candidate) => candidate.name === name);
    if (skill) return skill;
    const others = formatList(unique(known.map((other) => other.name)), 20) || "none";
    const hint = `Correct \`skills\` in landfall.yaml, or write .agents/skills/${name}/${SKILL_FILE}.`;
    throw new LandfallError("input", `No skill is named ${name}. This machine has ${others}.`, hint);
  });
}

/**
 * Copies skills into a worktree for one turn, where every agent and role may read them, and returns the part of the
 * prompt that offers them.
 */
export async function offerSkills(skills: readonly Skill[], worktree: string): Promise<string> {
  if (skills.length === 0) return "";
  const target = join(makeTurnFolder(worktree), "skills");
  // A skill is often a clone, or a link into one.
  const filter = (path: string) => basename(path) !== ".git" && statSync(path, { throwIfNoEntry: false }) !== undefined;
  for (const { name, folder } of skills)
    await cp(folder, join(target, name), { recursive: true, dereference: true, filter });
  const lines = skills.map(({ name, folder }) =>
    `\`${join(TURN_FOLDER, "skills", name, SKILL_FILE)}\` ${readDescription(folder)}`.trim(),
  );
  const lead =
    "The user has chosen these skills for you. Read one before work that it covers, and follow it. Its relative paths start at its own folder.";
  return formatSection("Skills", lead, formatBullets(lines));
}

function readDescription(folder: string): string {
  const [, fields = ""] = FRONT_MATTER.exec(readSettingsText(join(folder, SKILL_FILE))) ?? [];
  const parsed = tryOrUndefined(() => z.object({ description: z.string() }).parse(parseYaml(fields)).description);
  // Agents accept a description with an unquoted colon, which YAML does not.
  return toOneLine(parsed ?? /^description:(.*)/m.exec(fields)?.[1] ?? "");
}
