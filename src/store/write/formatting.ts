import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Formatter, findFormatters, keepsWords } from "../../adapters/formatters/index.ts";
import { createSandboxedRunner } from "../../adapters/sandbox/index.ts";
import { getApiFolder } from "../../core/openapi/index.ts";
import { isSameText } from "../../core/plan/index.ts";
import { RECORDS_FOLDER } from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { ignoreMissingFile } from "../../lib/index.ts";
import { withTempFolder } from "../../platform/files/index.ts";
import { isUnder, type Repo, type TreeEdits } from "../../platform/git/index.ts";
import { exitedCleanly, PROBE_TIMEOUT_MS } from "../../platform/process/index.ts";
import type { Session } from "../session.ts";

/** What the formatter has made of each path and text in this command. */
const results = new WeakMap<Repo, Map<string, string>>();

/**
 * Formats the project's files that an edit writes. The user's own copy is left alone, and so is a document of theirs
 * that did not pass the formatter before.
 */
export async function formatEdits(session: Session, { tip, untaken }: Snapshot, edits: TreeEdits): Promise<TreeEdits> {
  const formatted = new Map(edits);
  for (const [path, text] of edits) {
    if (typeof text !== "string" || isSameText(text, untaken.get(path) ?? "")) continue;
    const after = await formatProjectFile(session, path, text);
    if (after === text) continue;
    const isOwn = isUnder(path, [getApiFolder(session.location.name)]);
    const before = isOwn ? undefined : await session.repo.objects.readFile(tip, path);
    if (!before || isSameText(before, await formatProjectFile(session, path, before))) formatted.set(path, after);
  }
  return formatted;
}

/** Passes a text through the project's formatter. Without one, or if it fails, the text stays as it is. */
export async function formatProjectFile(session: Session, path: string, text: string): Promise<string> {
  if (isUnder(path, [RECORDS_FOLDER])) return text;
  const known = results.get(session.repo) ?? new Map<string, string>();
  results.set(session.repo, known);
  const formatted = known.get(`${path}\0${text}`) ?? (await runFormatters(session, path, text));
  for (const each of [text, formatted]) known.set(`${path}\0${each}`, formatted);
  return formatted;
}

async function runFormatters(session: Session, path: string, text: string): Promise<string> {
  let formatted = text;
  for (const formatter of findFormatters(session.repo.root, session.config.folder)) {
    formatted = await runFormatter(session, formatter, path, formatted);
  }
  return formatted;
}

/** The formatter runs in the checkout, where it is installed, and may write nothing there. */
async function runFormatter(
  { repo, config, system, run }: Session,
  formatter: Formatter,
  path: string,
  text: string,
): Promise<string> {
  return withTempFolder(system.env, async (folder) => {
    const policy = { settings: config.sandbox, env: system.env, checkout: repo.root, commonDir: repo.commonDir };
    const sandboxed = await createSandboxedRunner(run, { ...policy, writable: [folder], readable: [] });
    const [stdout, stderr] = [join(folder, "out"), join(folder, "err")];
    const argv = formatter.buildCommand(join(repo.root, path));
    const exit = await sandboxed.run({
      argv,
      cwd: formatter.cwd,
      input: text,
      stdout,
      stderr,
      timeoutMs: PROBE_TIMEOUT_MS,
    });
    const output = await ignoreMissingFile(readFile(stdout, "utf8"));
    // Biome gives back a file that it leaves alone, and fails.
    const printed = exitedCleanly(exit) || output === text ? output : undefined;
    if (printed && keepsWords(text, printed)) return printed;
    // Few formatters know `.http` files, and none checks what it does not know.
    if (printed !== "" && !path.endsWith(".http")) {
      const notice = `${formatter.name} could not format ${path}, which may fail its check. Is it installed in your checkout?`;
      system.report({ kind: "notice", text: notice });
    }
    return text;
  });
}
