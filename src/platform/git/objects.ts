import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { AsyncCache } from "../../lib/index.ts";
import { BatchProcess, type BatchReply } from "./batch-process.ts";
import { isEmptied, locateLooseObject } from "./damage.ts";
import { explainGitFailure, type GitCall } from "./exec.ts";
import { type EncodedObject, encodeObject, type ObjectType, storeLooseObject } from "./loose-objects.ts";

/** The full id of a git object. */
export type Oid = string;

export interface TreeEntry {
  mode: string;
  id: Oid;
}

/** Entries by name. A name holds raw bytes as Latin-1, so a name that is not UTF-8 survives an edit of its folder. */
export type GitTree = ReadonlyMap<string, TreeEntry>;

interface GitCommit {
  tree: Oid;
  parents: Oid[];
}

export const MODE = { folder: "40000", file: "100644", submodule: "160000" };

export const splitTreePath = (path: string): string[] => Buffer.from(path).toString("latin1").split("/");
export const decodeTreeName = (name: string): string => Buffer.from(name, "latin1").toString();

/** Git's reply about an object that exists: its id, its type and its size. */
const FOUND = /^\w+ \w+ (\d+)$/;

function parseSize(header: string): number | undefined {
  const size = FOUND.exec(header)?.[1];
  return size === undefined ? undefined : Number(size);
}

const MOST_OPEN_FILES = 16;

/** Several gates read each changed file, and a snapshot the record just written. These are three reads in four. */
const RECENT_BYTES = {
  max: 128,
  maxSize: 2 ** 21,
  maxEntrySize: 2 ** 17,
  sizeCalculation: (bytes: Buffer) => bytes.length + 1,
};

/** Writes objects, and reads them through one long-lived git process. They never change, so no cache goes stale. */
export class ObjectStore {
  readonly #call: Omit<GitCall, "args">;
  readonly #commonDir: string;
  readonly #commits = new AsyncCache<GitCommit>(2000);
  readonly #trees = new AsyncCache<GitTree>(250);
  readonly #recent = new LRUCache<Oid, Buffer>(RECENT_BYTES);
  readonly #format: string;
  readonly #writers = pLimit(MOST_OPEN_FILES);
  #reader: BatchProcess | undefined;
  #isClosed = false;

  constructor(call: Omit<GitCall, "args">, commonDir: string, format = "sha1") {
    this.#call = call;
    this.#format = format;
    this.#commonDir = commonDir;
  }

  async has(id: Oid): Promise<boolean> {
    return FOUND.test((await this.#catFile("info", id)).header);
  }

  async readSize(id: Oid): Promise<number> {
    const recent = this.#recent.get(id);
    if (recent) return recent.length;
    const { header } = await this.#catFile("info", id);
    const size = parseSize(header);
    if (size === undefined) throw explainGitFailure("cat-file", header);
    return size;
  }

  async readBytes(id: Oid): Promise<Buffer> {
    const recent = this.#recent.get(id);
    if (recent) return recent;
    const { header, body } = await this.#catFile("contents", id);
    if (!FOUND.test(header)) throw explainGitFailure("cat-file", header);
    this.#recent.set(id, body);
    return body;
  }

  async readText(id: Oid): Promise<string> {
    return (await this.readBytes(id)).toString();
  }

  readCommit(id: Oid): Promise<GitCommit> {
    return this.#commits.get(id, async () => parseCommit(await this.readText(id)));
  }

  /** Returns a commit's tree. Any other id is returned as it is. */
  async resolveTree(id: Oid): Promise<Oid> {
    if (this.#trees.has(id)) return id;
    const isCommit = this.#commits.has(id) || (await this.#catFile("info", id)).header.includes(" commit ");
    return isCommit ? (await this.readCommit(id)).tree : id;
  }

  readTree(id: Oid): Promise<GitTree> {
    return this.#trees.get(id, async () => parseTree(await this.readBytes(id), id.length / 2));
  }

  async findEntry(commit: Oid, path: string): Promise<TreeEntry | undefined> {
    return this.findEntryInTree((await this.readCommit(commit)).tree, path);
  }

  async findEntryInTree(tree: Oid, path: string): Promise<TreeEntry | undefined> {
    let entry: TreeEntry | undefined = { mode: MODE.folder, id: tree };
    for (const name of path === "." ? [] : splitTreePath(path)) {
      entry = entry?.mode === MODE.folder ? (await this.readTree(entry.id)).get(name) : undefined;
    }
    return entry;
  }

  async readFile(commit: Oid, path: string): Promise<string | undefined> {
    const entry = await this.findEntry(commit, path);
    return entry && entry.mode !== MODE.folder && entry.mode !== MODE.submodule ? this.readText(entry.id) : undefined;
  }

  async readFolder(commit: Oid, path: string): Promise<GitTree> {
    const entry = await this.findEntry(commit, path);
    return entry?.mode === MODE.folder ? this.readTree(entry.id) : new Map();
  }

  async listNames(commit: Oid, folder: string): Promise<string[]> {
    return [...(await this.readFolder(commit, folder)).keys()].map(decodeTreeName);
  }

  encodeBlob(text: string): EncodedObject {
    const bytes = Buffer.from(text);
    const object = encodeObject(this.#format, "blob", bytes);
    this.#recent.set(object.id, bytes);
    return object;
  }

  encodeTree(tree: GitTree): EncodedObject {
    const bytes = serializeTree(tree);
    const object = encodeObject(this.#format, "tree", bytes);
    // A tree is nearly always read again, as the start of the next edit.
    this.#trees.get(object.id, async () => parseTree(bytes, object.id.length / 2));
    return object;
  }

  async store(objects: readonly EncodedObject[]): Promise<void> {
    await this.#writers.map(objects, (object) => storeLooseObject(this.#commonDir, object));
  }

  writeTree(tree: GitTree): Promise<Oid> {
    return this.write("tree", serializeTree(tree));
  }

  writeEmptyTree(): Promise<Oid> {
    return this.writeTree(new Map());
  }

  async write(type: ObjectType, content: string | Buffer): Promise<Oid> {
    const object = encodeObject(this.#format, type, content);
    await this.store([object]);
    if (type === "commit") this.#commits.get(object.id, async () => parseCommit(String(content)));
    return object.id;
  }

  close(): void {
    this.#isClosed = true;
    this.#reader?.close();
  }

  async #catFile(command: "info" | "contents", id: Oid): Promise<BatchReply> {
    // A read that outlives a failed command must not start a process that nobody will end.
    if (this.#isClosed) throw new Error("The repository has been closed.");
    this.#reader ??= new BatchProcess({ ...this.#call, args: ["cat-file", "--batch-command"] });
    const reply = await this.#reader.request(`${command} ${id}`, command === "contents" ? parseSize : undefined);
    if (FOUND.test(reply.header)) return reply;
    const file = locateLooseObject(this.#commonDir, id);
    // Git reports an emptied object as missing, which would look like an object that was never fetched.
    if (isEmptied(file)) throw explainGitFailure("cat-file", `${file} is empty`);
    return reply;
  }
}

function parseCommit(text: string): GitCommit {
  const [headers = ""] = text.split("\n\n", 1);
  const [tree = "", ...parents] = headers.match(/(?<=^(tree|parent) )\w+$/gm) ?? [];
  return { tree, parents };
}

/** A tree object is a run of `<mode> <name>\0<id as bytes>`. */
function parseTree(bytes: Buffer, idLength: number): GitTree {
  const tree = new Map<string, TreeEntry>();
  for (let at = 0; at < bytes.length; ) {
    const space = bytes.indexOf(" ", at);
    const id = bytes.indexOf(0, space) + 1;
    // Some old tools wrote a folder's mode as 040000.
    const mode = bytes.toString("latin1", at, space).replace(/^0/, "");
    const entry = { mode, id: bytes.toString("hex", id, id + idLength) };
    tree.set(bytes.toString("latin1", space + 1, id - 1), entry);
    at = id + idLength;
  }
  return tree;
}

function serializeTree(tree: GitTree): Buffer {
  // Git sorts a folder as if its name ended in a slash.
  const toSortKey = ([name, { mode }]: [string, TreeEntry]) => (mode === MODE.folder ? `${name}/` : name);
  const entries = [...tree].sort((a, b) => (toSortKey(a) < toSortKey(b) ? -1 : 1));
  return Buffer.concat(
    entries.flatMap(([name, { mode, id }]) => [Buffer.from(`${mode} ${name}\0`, "latin1"), Buffer.from(id, "hex")]),
  );
}
