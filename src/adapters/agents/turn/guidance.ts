import { readFile, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isWithin, resolveRealPath } from "../../../platform/files/index.ts";
import { type Machine, probeProgram } from "../../../platform/process/index.ts";
import type { TurnRequest } from "../agent.ts";

const GUIDANCE_NAMES = ["CLAUDE.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md"];
const GUIDANCE_FILES = [...GUIDANCE_NAMES.map((name) => `:(glob)**/${name}`), ":(glob).claude/rules/**/*.md"];
const AGENT_FOLDER = /^\.(claude|gemini)\//;
/** Files past this limit are named rather than quoted, since every request pays for what is quoted. */
const MAX_QUOTED_BYTES = 64 * 1024;
const IMPORT = /(?<=^|\s)@[^\s`]+/g;
const TRAILING_PUNCTUATION = /[.,;:)]$/;

/**
 * Reads the repository's instructions to agents, as one text. An agent that loaded them itself would load the project's
 * hooks too. Every role but the implementer gets the checkout's copy, which no agent can have rewritten.
 */
export async function readGuidance(machine: Machine, { role, cwd, checkout }: TurnRequest): Promise<string> {
  const root = resolveRealPath(role === "implementer" ? cwd : checkout);
  const tracked = await probeProgram(machine, ["git", "ls-files", "-z", "--", ...GUIDANCE_FILES], root);
  const measureDepth = (path: string) => findGovernedFolder(path).split("/").length;
  const trackedFiles = tracked.stdout.split("\0").filter(Boolean);
  const files = [...GUIDANCE_NAMES, ...trackedFiles.sort((a, b) => measureDepth(a) - measureDepth(b))];

  const sections: string[] = [];
  const seen = new Set<string>();
  let remainingBytes = MAX_QUOTED_BYTES;

  async function include(file: string, scope: string): Promise<void> {
    const stats = await stat(file).catch(() => undefined);
    const real = stats?.isFile() && resolveRealPath(file);
    // A link or an import that leads out of the repository could hand any of the user's files to the model.
    if (!stats || !real || !isWithin(real, root) || seen.has(real)) return;
    seen.add(real);
    const heading = `## ${relative(root, file)} (${scope})`;
    if (stats.size > remainingBytes) {
      sections.push(`${heading}\n\nRead this file before you work on what it covers.`);
      return;
    }
    remainingBytes -= stats.size;
    const text = await readFile(real, "utf8");
    sections.push(`${heading}\n\n${text.trim()}`);
    for (const path of listImports(text)) await include(resolve(dirname(file), path), scope);
  }

  for (const file of files) {
    const folder = findGovernedFolder(file);
    await include(join(root, file), folder ? `for work under ${folder}` : "for the whole repository");
  }
  return sections.length > 0 ? ["# This repository's instructions for agents", ...sections].join("\n\n") : "";
}

/** Returns the folder with a slash at its end, or an empty text for the root. */
function findGovernedFolder(file: string): string {
  return AGENT_FOLDER.test(file) ? "" : file.slice(0, -basename(file).length);
}

function listImports(markdown: string): string[] {
  const prose = markdown.split("```").filter((_, index) => index % 2 === 0);
  return (prose.join("\n").match(IMPORT) ?? []).map((mention) => mention.slice(1).replace(TRAILING_PUNCTUATION, ""));
}
