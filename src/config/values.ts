import * as z from "zod";
import { LOOPBACK_HOSTS } from "../platform/http/index.ts";

// Each kind of value is read as people type it: a number or a flag may be in quotes, and a command may be pasted.

export const ODD_SPACE = /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g;

const QUOTED = /("[^"]*"|'[^']*')/;
const FLAGS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

export const readFlag = (value: unknown): unknown =>
  typeof value === "string" ? (FLAGS.get(value.trim().toLowerCase()) ?? value) : value;

export const readNumber = (value: unknown): unknown =>
  typeof value === "string" && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;

export const booleanSchema = z.preprocess(readFlag, z.boolean("must be true or false"));
export const flagSchema = booleanSchema.default(false);

export const listSchema = z.array(z.string().min(1), "must be a list").default([]);

export const countSchema = (least: number) =>
  z.preprocess(readNumber, z.int("must be a whole number").min(least, `must be ${least} or more`));

/** What stands in the shell's quotes is meant as it is. */
const editUnquoted = (command: string, edit: (part: string) => string) =>
  command
    .split(QUOTED)
    .map((part, i) => (i % 2 === 0 ? edit(part) : part))
    .join("");
const lacksUnquoted = (pattern: RegExp) => (command: string) =>
  command.split(QUOTED).every((part, i) => i % 2 === 1 || !pattern.test(part));

const MUST_BE_COMMAND = "must be a shell command, in quotes if YAML would read it as something else";

export const commandSchema = z
  .string(MUST_BE_COMMAND)
  .overwrite((command) => editUnquoted(command, (part) => part.replace(ODD_SPACE, " ").replaceAll("\u200b", "")))
  .trim()
  .min(1, MUST_BE_COMMAND)
  .refine(lacksUnquoted(/“.*”|‘.*’/), `has curly quotes, which a shell takes for letters. Type " or ' instead.`)
  .refine(lacksUnquoted(/\s[–—][a-z]/i), "has a long dash before an option. Type - or -- instead.");

const MUST_BE_HTTPS = "must be an https address, without a user name, a password or a query";

function isSafeForToken(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password, search, hash } = new URL(text);
  const encrypted = protocol === "https:" || (protocol === "http:" && LOOPBACK_HOSTS.has(hostname));
  return encrypted && !(username || password || search || hash);
}

/** An address that a token may be sent to. Parsing removes a trailing slash. */
export const siteAddressSchema = z
  .string(MUST_BE_HTTPS)
  .trim()
  .refine(isSafeForToken, MUST_BE_HTTPS)
  .transform((text) => new URL(text).href.replace(/\/$/, ""));
