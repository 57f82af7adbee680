import picomatch from "picomatch";
import { isTestFile } from "../../core/evidence/index.ts";
import { AsyncCache, groupBy } from "../../lib/index.ts";
import { listDecryptedFiles, type Repo } from "../../platform/git/index.ts";
import { listIgnoredSettings, readKnownSecrets, type SecretSources, saveRejectedKeys } from "./known.ts";
import { listSpellings, mapTexts, occursIn, replaceSecrets, walkTexts } from "./replace.ts";
import { findKeys } from "./shapes.ts";
import type { Secret } from "./values.ts";

/** A secret that was found in a text. `source` is absent if the secret was recognised only by its shape. */
export interface Leak extends Secret {
  source?: string;
  /** The known secret, of which `value` may be an encoded spelling. */
  original?: string;
}

export const MASK = "[redacted]";

/** A longer file is taken for data, and is searched only for known values. */
const MAX_SCANNED_LENGTH = 8 * 1024 * 1024;

/** These comments tell secretlint, gitleaks and detect-secrets that a key is fake. */
const SAYS_FAKE = /secretlint-disable|gitleaks:allow|pragma: allowlist/;

export const describeLeak = ({ name, source }: Leak): string =>
  source ? `${name} from ${source}` : `a key by its shape (${name})`;

/** Finds and masks secrets: the values that this machine is known to hold, and anything shaped like a key. */
export class Secrets {
  readonly #repo: Repo;
  readonly #sources: SecretSources;
  readonly #ignored: string[];
  /** Secrets by value. Nothing is ever removed, since a value that the user has replaced may still work. */
  readonly #known = new Map<string, Leak>();
  readonly #committed = new AsyncCache<boolean>(1000);

  static async open(repo: Repo, sources: SecretSources): Promise<Secrets> {
    const included = sources.included.filter((path) => !/(^|\/)(node_modules|\.venv)\//.test(path));
    const [ignored, decrypted] = await Promise.all([listIgnoredSettings(repo), listDecryptedFiles(repo)]);
    return new Secrets(repo, { ...sources, included, decrypted }, ignored);
  }

  private constructor(repo: Repo, sources: SecretSources, ignored: string[]) {
    this.#repo = repo;
    this.#ignored = ignored;
    this.#sources = sources;
    this.refresh();
  }

  /** Reads the files again, since the user may edit one during a run. */
  refresh(): void {
    const secrets = readKnownSecrets(this.#repo, this.#sources, this.#ignored);
    for (const secret of secrets.filter((known) => !this.#isAllowed(known))) {
      for (const value of listSpellings(secret.value)) {
        if (!this.#known.has(value)) this.#known.set(value, { ...secret, value, original: secret.value });
      }
    }
  }

  /** Makes these values secrets in this clone, in later commands too. */
  learn(values: readonly string[]): void {
    saveRejectedKeys(this.#repo, values);
    this.refresh();
  }

  /** Finds the secrets that `text` has and `before` lacks. */
  findInFile(path: string, text: string, before: string): Promise<Leak[]> {
    const isExempt = picomatch.isMatch(path, this.#sources.config.secrets.allow, { dot: true });
    const isData = text.length > MAX_SCANNED_LENGTH || text.includes("\0");
    const keys = isExempt || isData ? [] : findKeys(text, path);
    const unmarked = isTestFile(path) ? keys.filter(({ value }) => !isMarkedFake(text, value)) : keys;
    return this.#confirm([...this.#findKnown(text), ...unmarked].filter(({ value }) => !before.includes(value)));
  }

  /** Masks the secrets that a change adds. The file's older secrets stay, so the user's lines are unchanged. */
  async maskFile(path: string, text: string, before: string): Promise<string> {
    return replaceSecrets(text, await this.findInFile(path, text, before), () => MASK);
  }

  /** Finds the secrets in a string, or in any string of a piece of JSON data. */
  find(data: unknown, { knownOnly = false } = {}): Promise<Leak[]> {
    if (knownOnly && this.#known.size === 0) return Promise.resolve([]);
    const whole = [...walkTexts(data)].join("\n");
    return this.#confirm([...this.#findKnown(whole), ...(knownOnly ? [] : findKeys(whole))]);
  }

  async mask<T>(data: T, options: { knownOnly?: boolean } = {}): Promise<T> {
    const leaks = await this.find(data, options);
    return leaks.length === 0 ? data : mapTexts(data, (text) => replaceSecrets(text, leaks, () => MASK));
  }

  #findKnown(text: string): Leak[] {
    return [...this.#known.values()].filter(({ value }) => occursIn(text, value));
  }

  #isAllowed({ name, value }: Leak): boolean {
    return this.#sources.config.secrets.allow.some((entry) => entry === name || entry === value);
  }

  async #confirm(candidates: Leak[]): Promise<Leak[]> {
    const leaks: Leak[] = [];
    for (const [value, [leak]] of groupBy(candidates, (candidate) => candidate.value)) {
      if (!leak || this.#isAllowed(leak)) continue;
      if (!(await this.#isCommitted(value)) && !(await this.#isCommitted(leak.original ?? value))) leaks.push(leak);
    }
    return leaks;
  }

  /** A value that the user has committed, such as a default in .env.example, is already shared with the code. */
  #isCommitted(value: string): Promise<boolean> {
    // Git matches single lines, so the longest is used. Standard input keeps the secret out of the process list.
    const [input = ""] = value.split("\n").sort((a, b) => b.length - a.length);
    const search = ["grep", "-qF", "-f", "-", this.#sources.shared, "--"];
    return this.#committed.get(value, async () => (await this.#repo.tryGit(search, { input })).code === 0);
  }
}

/** Whether every occurrence of the key has such a comment on its first line or on the line before. */
function isMarkedFake(text: string, value: string): boolean {
  const [start = ""] = value.split("\n");
  const lines = text.split("\n");
  return lines.every((line, i) => !line.includes(start) || SAYS_FAKE.test(`${lines[i - 1] ?? ""}\n${line}`));
}
