import { escapeRegExp, tryOrUndefined, unique } from "../../lib/index.ts";
import { looksRandom, type Secret } from "./values.ts";

/** Lists a value's spellings: plain, in JSON, in a URL, in base64, and line by line, since a copy may be indented. */
export function listSpellings(value: string): string[] {
  const inUrl = new URLSearchParams({ value }).toString().slice("value=".length);
  const inPath = tryOrUndefined(() => encodeURIComponent(value)) ?? value;
  const lines = value.split(/\r?\n|\\n/).filter((line) => /^[\w+/-]{24,}=*$/.test(line) && looksRandom(line));
  const encoded = value.length >= 8 ? listBase64Spellings(value) : [];
  return unique([value, JSON.stringify(value).slice(1, -1), inUrl, inPath, ...encoded, ...lines]);
}

/** A value can start at three offsets in base64, as in Basic auth. Characters that depend on other text are cut. */
function listBase64Spellings(value: string): string[] {
  return [0, 1, 2].map((offset) =>
    Buffer.from(" ".repeat(offset) + value)
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3))
      .replace(/.?=+$/, ""),
  );
}

/** A short password that is a word or a number counts only where it stands alone. */
function toPattern(value: string): string {
  const literal = escapeRegExp(value);
  return /^([a-z]{1,15}|\d{1,15})$/i.test(value) ? `(?<![a-zA-Z\\d])${literal}(?![a-zA-Z\\d])` : literal;
}

export const occursIn = (text: string, value: string): boolean =>
  text.includes(value) && new RegExp(toPattern(value)).test(text);

export function replaceSecrets<T extends Secret>(text: string, secrets: T[], by: (secret: T) => string): string {
  // The longest secret goes first, so that a secret which contains another is replaced whole.
  const present = secrets.filter(({ value }) => text.includes(value)).sort((a, b) => b.value.length - a.value.length);
  if (present.length === 0) return text;
  const replacements = new Map(present.map((secret) => [secret.value, by(secret)]));
  const pattern = new RegExp(present.map(({ value }) => toPattern(value)).join("|"), "g");
  return text.replace(pattern, (value) => replacements.get(value) ?? value);
}

/** These fields hold Landfall's own keywords, which a password may happen to equal. */
const KEYWORD_FIELDS = new Set(["kind", "state", "by", "status", "verdict", "severity", "outcome", "scope"]);

/** Yields every string in a piece of JSON data. */
export function* walkTexts(data: unknown): Generator<string> {
  if (typeof data === "string") yield data;
  else if (typeof data === "object" && data !== null) for (const item of Object.values(data)) yield* walkTexts(item);
}

/** Copies a piece of JSON data, changing each string. */
export function mapTexts<T>(data: T, change: (text: string) => string): T {
  const visit = (value: unknown, field = ""): unknown => {
    if (typeof value === "string") return KEYWORD_FIELDS.has(field) ? value : change(value);
    if (Array.isArray(value)) return value.map((item) => visit(item));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, visit(item, name)]));
  };
  return visit(data) as T;
}
