import { LandfallError } from "../errors.ts";
import type { Config } from "../project/config.ts";
import { digest, inert, oneLine } from "../text.ts";

export interface Source {
  kind: "text" | "file" | "confluence" | "figma" | "issue";
  /** Canonical and safe to commit. Giving it again reads the same source. */
  address: string;
  title: string;
  /** The service's own label, for people. It can move while the content stays, and stay while a comment is added. */
  version: string;
  /** Changes exactly when the content does, comments included. */
  hash: string;
  /** Markdown. */
  text: string;
  /** Cached files that an agent can look at. */
  images: string[];
  /** The tracker's key. */
  issue?: string;
}

export interface SourceContext {
  config: Config;
  env: Readonly<Record<string, string | undefined>>;
  cwd: string;
  root: string;
  /** A folder under LANDFALL_HOME. */
  cache: string;
  signal: AbortSignal;
  /** The sources as they were committed last time. */
  known: readonly { address: string; version: string; hash: string }[];
}

type Extract = Omit<Source, "hash" | "version" | "images"> & { version?: string; images?: string[] };

const MAX_CHARACTERS = 1_000_000;
const LINE_END = /\r\n?/g;

/** The same words give the same hash however they were saved. `looks` stands for what the text cannot show. */
export function toSource(extract: Extract, looks: readonly string[] = []): Source {
  const text = inert(extract.text.replace(LINE_END, "\n")).normalize("NFC").trim();
  if (text.length > MAX_CHARACTERS) {
    const cause = `${extract.address.slice(0, 200)} has ${text.length} characters, and the limit is ${MAX_CHARACTERS}.`;
    throw new LandfallError("input", cause, "Give the part that this spec is about.");
  }
  const hash = digest([text, ...looks]);
  const { title, version = hash, images = [] } = extract;
  return { ...extract, title: oneLine(title).normalize("NFC"), version: oneLine(version), hash, text, images };
}
