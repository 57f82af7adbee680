import { parse, stringify } from "yaml";
import { z } from "zod";
import { LandfallError } from "../errors.ts";

export const FORMAT = 1;

export const oid = z.string().regex(/^[0-9a-f]{40,64}$/);

const FRONT_MATTER = /^---\r?\n([\s\S]*?)\r?\n---(?:\r?\n|$)/;

/** Front matter for the program, and the log for people. Empty lists are left to their defaults. */
export function writeRecord<T extends { log: string }>({ log, ...fields }: T): string {
  const filled = Object.entries(fields).filter(([, value]) => !Array.isArray(value) || value.length > 0);
  const front = stringify(Object.fromEntries(filled), { lineWidth: 0, aliasDuplicateObjects: false });
  return `---\n${front}---\n${log && `\n${log}`}`;
}

export function readRecord<T>(schema: z.ZodType<T>, path: string, text: string): T {
  const damaged = (cause: string) =>
    new LandfallError("input", `${path} is damaged: ${cause}`, `Restore it from history: \`git log -- ${path}\`.`);
  const [whole, front] = FRONT_MATTER.exec(text) ?? [];
  if (whole === undefined || front === undefined) throw damaged("it has no front matter.");

  let fields: { format?: unknown } | null;
  try {
    fields = parse(front);
  } catch (error) {
    throw damaged(String(error));
  }
  if (typeof fields?.format === "number" && fields.format > FORMAT) {
    const cause = `${path} is in format ${fields.format}, and this Landfall reads up to format ${FORMAT}.`;
    throw new LandfallError("environment", cause, "Upgrade Landfall.");
  }
  const result = schema.safeParse({ ...fields, log: text.slice(whole.length).trimStart() });
  if (!result.success) throw damaged(z.prettifyError(result.error));
  return result.data;
}

/** A look at a record of any format and in any state of repair. */
export function peekRecord<T>(schema: z.ZodType<T>, text: string): T | undefined {
  try {
    return schema.parse(parse(FRONT_MATTER.exec(text)?.[1] ?? ""));
  } catch {
    return undefined;
  }
}
