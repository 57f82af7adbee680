import * as z from "zod";
import { truncate } from "../../../lib/index.ts";

/** What one turn may do. Every path is absolute. */
export const guardPolicySchema = z.object({
  worktree: z.string(),
  checkout: z.string(),
  home: z.string(),
  temporary: z.string(),
  /** Folders outside the worktree whose contents may change. */
  writable: z.array(z.string()),
  protectedPaths: z.array(z.string()),
  readOnly: z.boolean(),
  /** Patterns of the commands that may run besides the harmless commands. `*` matches any text. */
  allowed: z.array(z.string()),
  /** A command line that holds one of `commands` runs outside the sandbox as a whole, so only `allowed` applies to it. */
  unsandboxed: z.object({ commands: z.array(z.string()), allowed: z.array(z.string()) }).optional(),
});
export type GuardPolicy = z.infer<typeof guardPolicySchema>;

export interface GuardRefusal {
  why: string;
  /** The line of landfall.yaml that would allow the call, if there is one. */
  remedy?: string;
  /** The next step, where the refusal is not the guard's own. */
  advice?: string;
}

/** YAML reads such text without quotes as one string in a list. */
const PLAIN_ITEM = /^(?!true$|false$|null$)(\p{L}|\.?\/)[\p{L}\p{N} _./@=-]*(?<! )$/iu;
const formatYamlList = (item: string) => `[${PLAIN_ITEM.test(item) ? item : JSON.stringify(item)}]`;

export const guardRemedies = {
  command: (prefix: string) => `allow: ${formatYamlList(prefix)}`,
  path: (path: string) => `sandbox: { paths: ${formatYamlList(path)} }`,
};

export function refuseHost(host: string): GuardRefusal {
  return { why: `the sandbox does not reach ${host}`, remedy: `sandbox: { hosts: ${formatYamlList(host)} }` };
}

const SHOWN_CHARACTERS = 200;

/** Formats a refusal as one line, which both the agent and the user read. */
export function formatDenial(what: string, refusal: GuardRefusal): string {
  const { why, remedy, advice = "The guard never allows it." } = refusal;
  const next = remedy ? `To allow it, add to landfall.yaml: ${remedy}` : advice;
  return `Refused \`${truncate(what, SHOWN_CHARACTERS)}\`: ${why}. ${next}`.replaceAll(/[\s\p{Cc}]+/gu, " ");
}
