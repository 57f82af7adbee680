import { parse as parseYaml } from "yaml";
import * as z from "zod";
import { LandfallError, parseJson, tryOrUndefined } from "../../lib/index.ts";

export const RECORD_FORMAT = 2;

/** An older record is upgraded as it is read, and is written back in the present format. */
export const formatSchema = z
  .int()
  .min(1)
  .max(RECORD_FORMAT)
  .transform(() => RECORD_FORMAT);

export const oidSchema = z.string().regex(/^[0-9a-f]{40,64}$/);

const FRONT_MATTER = /^---\r?\n([\s\S]*?)\r?\n---(?:\r?\n|$)/;

/**
 * A record is front matter for the program and a log for people. The front matter is JSON with a line for each field or
 * item, so that it diffs well. Empty lists are left out.
 */
export function formatRecord<T extends { log: string }>({ log, ...fields }: T): string {
  const lines = Object.entries(fields).flatMap(([key, value]) => {
    if (!Array.isArray(value)) return value === undefined ? [] : `"${key}": ${JSON.stringify(value)}`;
    return value.length === 0 ? [] : `"${key}": [\n${value.map((item) => `  ${JSON.stringify(item)}`).join(",\n")}]`;
  });
  return `---\n{${lines.join(",\n")}}\n---\n${log && `\n${log}`}`;
}

/** A project's formatter takes the front matter for YAML, and may change its quotes or add trailing commas. */
const parseFrontMatter = (front: string) => parseJson(front) ?? parseYaml(front);

export const explainDamage = (path: string, cause: string): LandfallError =>
  new LandfallError("input", `${path} is damaged: ${cause}`, `Restore it from history: \`git log -- ${path}\`.`);

export function requireKnownFormat(path: string, format: unknown): void {
  if (typeof format !== "number" || format <= RECORD_FORMAT) return;
  const cause = `${path} is in format ${format}, and this Landfall reads up to format ${RECORD_FORMAT}.`;
  throw new LandfallError("environment", cause, "Upgrade Landfall.");
}

export function parseRecord<T>(schema: z.ZodType<T>, path: string, text: string): T {
  const [whole, front] = FRONT_MATTER.exec(text) ?? [];
  if (whole === undefined || front === undefined) throw explainDamage(path, "it has no front matter.");

  let fields: { format?: unknown } | null;
  try {
    fields = parseFrontMatter(front);
  } catch (error) {
    throw explainDamage(path, String(error));
  }
  requireKnownFormat(path, fields?.format);
  const result = schema.safeParse({ ...fields, log: text.slice(whole.length).trimStart() });
  if (!result.success) throw explainDamage(path, z.prettifyError(result.error));
  return result.data;
}

/** Reads some fields of a record of any format, and gives undefined rather than refuse a damaged one. */
export function peekRecord<T>(schema: z.ZodType<T>, text: string): T | undefined {
  return tryOrUndefined(() => schema.parse(parseFrontMatter(FRONT_MATTER.exec(text)?.[1] ?? "")));
}
