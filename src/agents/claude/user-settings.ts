import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { childEnvironment } from "../../process/environment.ts";
import { hasCode } from "../../process/errno.ts";
import { parseAs } from "../json.ts";

/** What says who the user is and which model answers. Their hooks, plugins and allow rules are left behind. */
const PROVIDER_KEYS = [
  "apiKeyHelper",
  "awsAuthRefresh",
  "awsCredentialExport",
  "effortLevel",
  "forceLoginMethod",
  "forceLoginOrgUUID",
  "gcpAuthRefresh",
  "model",
  "modelOverrides",
  "otelHeadersHelper",
];
const BASH_RULE = /^Bash(?:\((.*)\))?$/s;
const ANCHORED_AT_PROJECT = /^(\w+)\(\/(?!\/)/;

const rules = z.array(z.string()).catch([]);
const settingsShape = z.looseObject({
  env: z.record(z.string(), z.coerce.string()).catch({}),
  permissions: z.object({ allow: rules, deny: rules }).catch({ allow: [], deny: [] }),
});

/** A file that Claude Code would ignore counts as empty. */
async function readSettings(folder: string | undefined): Promise<z.infer<typeof settingsShape>> {
  const text = folder && (await readFile(join(folder, "settings.json"), "utf8").catch(emptyIfMissing));
  return parseAs(settingsShape, text?.trim() ?? "") ?? settingsShape.parse({});
}

function emptyIfMissing(error: unknown): string {
  if (hasCode(error, "ENOENT") || hasCode(error, "ENOTDIR")) return "";
  throw error;
}

export interface Inherited {
  provider: Record<string, unknown>;
  env: Record<string, string>;
  /** Rules that only ever take a permission away. */
  deny: string[];
}

export async function inheritedSettings(checkout: string | undefined): Promise<Inherited> {
  const user = await readSettings(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"));
  const project = await readSettings(checkout && join(checkout, ".claude"));
  return {
    provider: Object.fromEntries(Object.entries(user).filter(([key]) => PROVIDER_KEYS.includes(key))),
    env: childEnvironment(user.env),
    deny: [
      ...user.permissions.deny,
      ...project.permissions.deny.map((rule) => rule.replace(ANCHORED_AT_PROJECT, "$1(./")),
    ],
  };
}

/** The commands that the project's .claude/settings.json allows, as the guard's patterns. */
export async function allowedByProject(checkout: string | undefined): Promise<string[]> {
  const { permissions } = await readSettings(checkout && join(checkout, ".claude"));
  return permissions.allow.flatMap((rule) => {
    const [isForBash, pattern = "*"] = BASH_RULE.exec(rule) ?? [];
    if (!isForBash) return [];
    return pattern.endsWith(":*") ? `${pattern.slice(0, -2)} *` : pattern;
  });
}
