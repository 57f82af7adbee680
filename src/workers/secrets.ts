import { join } from "node:path";
import { orUndefined } from "../errors.ts";
import { differences } from "../git/diffs.ts";
import { type Entry, MODE, type Oid } from "../git/objects.ts";
import type { Repo } from "../git/repo.ts";
import { editTree, writeBlob } from "../git/trees.ts";
import { readText } from "../project/files.ts";
import { unique } from "../text.ts";

const MASK = "[redacted]";
const MAX_FILE_BYTES = 1024 * 1024;
/** Anything shorter turns up by chance. */
const SHORTEST = 6;
const SHORTEST_UNNAMED = 8;

const CREDENTIAL = /TOKEN|SECRET|PASSW|CREDENTIAL|COOKIE$|KEY$|_(PAT|PASS|AUTH|AUTHORIZATION|JWT)$/i;
/** As in .env, YAML, JSON and TOML. */
const ASSIGNMENT = /^(?:export )?["']?([\w.-]+)["']? ?[=:](?!\/\/|=*$)(.*)$/;
const QUOTED = /^(["'])(.*?)\1(?:,?$| +#)/;
const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/@]+)@/;
/** Such as `development`, or `us-east`. */
const PLAIN_WORDS = /^[a-z]{1,12}(?:[ ._-][a-z]{1,12})?$/;

/** The values in a file such as .env that may be secrets. A line with no name and no space counts whole, as a key's do. */
export function valuesIn(text: string): string[] {
  return text.split("\n").flatMap((untrimmed) => {
    const line = untrimmed.trim();
    const [, name = "", assigned] = ASSIGNMENT.exec(line) ?? [];
    if (line.startsWith("#") || (assigned === undefined && line.includes(" "))) return [];
    const written = (assigned ?? line).trim();
    const value = QUOTED.exec(written)?.[2] ?? written.split(" #")[0]?.trim() ?? "";
    const isSecret = CREDENTIAL.test(name) || (value.length >= SHORTEST_UNNAMED && !PLAIN_WORDS.test(value));
    return [isSecret ? value : "", URL_PASSWORD.exec(value)?.[1] ?? ""].filter(({ length }) => length >= SHORTEST);
  });
}

/** Keeps this machine's secrets out of what it pushes: its included files' values, and its environment's credentials. */
export class Secrets {
  readonly #repo: Repo;
  /** Longest first, so that one which contains another goes whole. */
  readonly #values: string[];

  static read(repo: Repo, included: readonly string[], env: NodeJS.ProcessEnv): Secrets {
    const values = Object.entries(env).flatMap(([name, value = ""]) =>
      CREDENTIAL.test(name) && value.length >= SHORTEST_UNNAMED ? [value] : [],
    );
    for (const path of included) {
      // A large or binary file, such as a database, has no values to read.
      const text = orUndefined(() => readText(join(repo.root, path), MAX_FILE_BYTES));
      for (const value of valuesIn(text ?? "")) values.push(value);
    }
    return new Secrets(repo, values);
  }

  private constructor(repo: Repo, values: string[]) {
    this.#repo = repo;
    // Transcripts are JSON lines, in which a value is escaped.
    const spellings = values.flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]);
    this.#values = unique(spellings).sort((a, b) => b.length - a.length);
  }

  async maskMessage(message: object, commit: Oid): Promise<object> {
    const json = JSON.stringify(message);
    const found = await this.#untracked((value) => json.includes(JSON.stringify(value).slice(1, -1)), commit);
    return JSON.parse(json, (_name, value) => (typeof value === "string" ? masked(value, found) : value));
  }

  /** The same for the files in which a tree differs from the commit. One that is not text is put back as it was. */
  async maskFiles(tree: Oid, commit: Oid): Promise<{ tree: Oid; paths: string[] }> {
    const repo = this.#repo;
    const edits = new Map<string, Entry | undefined>();
    for (const { path, before, after } of this.#values.length > 0 ? await differences(repo, commit, tree) : []) {
      if (!after || after.mode === MODE.submodule) continue;
      const text = await repo.objects.text(after.id);
      const found = await this.#untracked((value) => text.includes(value), commit);
      if (found.length === 0) continue;
      const isText = !text.includes("\0") && !text.includes("\ufffd");
      edits.set(path, isText ? { mode: after.mode, id: await writeBlob(repo, masked(text, found)) } : before);
    }
    return { tree: await editTree(repo, tree, edits), paths: [...edits.keys()] };
  }

  /** A value that the commit's own files hold is pushed with them, and masking it would only damage code and briefs. */
  async #untracked(occurs: (value: string) => boolean, commit: Oid): Promise<string[]> {
    const found: string[] = [];
    for (const value of this.#values.filter(occurs)) {
      // On standard input, where no list of processes shows it. Git would read several lines as alternatives.
      const search = () => this.#repo.attempt(["grep", "-qF", "-f", "-", commit, "--"], { input: value });
      if (value.includes("\n") || (await search()).code !== 0) found.push(value);
    }
    return found;
  }
}

const masked = (text: string, values: string[]) => values.reduce((rest, value) => rest.replaceAll(value, MASK), text);
