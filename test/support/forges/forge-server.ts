import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { LocalServer } from "../local-server.ts";

/** The token is the owner's. A "reader" belongs to the project and cannot write to it. */
export const ACCOUNTS = {
  owner: { id: 1, access: "admin" },
  colleague: { id: 2, access: "write" },
  reader: { id: 3, access: "read" },
  stranger: { id: 4 },
  robot: { id: 5, isBot: true },
};

export const digest = (text) => createHash("sha1").update(text).digest("hex");

/**
 * The state that the GitHub and GitLab servers share, and what people and CI do to it. A subclass serves it in `route`.
 * People act on the newest pull request.
 */
export class ForgeServer extends LocalServer {
  /** { number, branch, base, title, body, isDraft, state, isFork, notes } */
  pulls = [];
  /** { id, commit, name, state, description } */
  statuses = [];
  /** { id, commit, event, state, jobs: [{ id, name, state, log }] } */
  runs = [];
  pageSize = 100;
  /** Whether "not modified" comes with the headers that lead to the next page. */
  repeatsPaging = true;
  /** How many requests were answered with "not modified". */
  unchanged = 0;
  #tips = new Map();
  #gitFolder;
  #lastId = 0;

  async start() {
    this.storage = await new LogStorage(this).start();
    return super.start();
  }

  /** Takes its branches from this bare repository. */
  follow(gitFolder) {
    this.#gitFolder = gitFolder;
    return this;
  }

  tipOf(branch) {
    if (!this.#gitFolder) return this.#tips.get(branch);
    return this.#git("rev-parse", "--verify", "--quiet", `refs/heads/${branch}`) || undefined;
  }

  #git(...args) {
    const options = ["-C", this.#gitFolder, "-c", "user.name=Forge", "-c", "user.email=forge@example.com"];
    return spawnSync("git", [...options, ...args], { encoding: "utf8" }).stdout.trim();
  }

  /** Merges in the followed repository, given Gitea's options. A deleted branch hands its pull requests to its base. */
  merge(number, { Do, delete_branch_after_merge }) {
    const pull = this.pulls[number - 1];
    const { branch, base } = Object.assign(pull, { state: "merged", head: this.tipOf(pull.branch) });
    const parents = (Do === "squash" ? [base] : [base, branch]).flatMap((parent) => ["-p", parent]);
    const tree = this.#git("merge-tree", "--write-tree", base, branch);
    this.#git("branch", "-f", base, this.#git("commit-tree", "--no-gpg-sign", ...parents, "-m", pull.title, tree));
    if (!delete_branch_after_merge) return;
    this.#git("branch", "-D", branch);
    for (const later of this.pulls.filter((other) => other.base === branch)) later.base = base;
  }

  /** Returns the new commit. */
  push(branch) {
    return this.#tips.set(branch, digest(String(this.nextId()))).get(branch);
  }

  nextId = () => ++this.#lastId;
  listPulls = () => this.pulls;
  listJobs = () => this.runs.flatMap(({ jobs }) => jobs);

  addPull(pull) {
    this.pulls.push({ number: this.pulls.length + 1, state: "open", notes: [], ...pull });
    return this.pulls.at(-1);
  }

  /** Ends the pull request as "merged" or "closed", and deletes its branch. */
  end(state) {
    const pull = this.pulls.at(-1);
    Object.assign(pull, { state, head: this.tipOf(pull.branch) });
    this.#tips.delete(pull.branch);
  }

  /** Changes the `title` or the `body`. */
  editPull(text) {
    Object.assign(this.pulls.at(-1), text);
  }

  addNote(pull, note) {
    const id = this.nextId();
    const created = new Date(Date.UTC(2027, 0, 4, 9, 0, id)).toISOString();
    pull.notes.push({ id, created, thread: id, ...note });
    return pull.notes.at(-1);
  }

  /** Returns the comment's id. */
  comment(login, text) {
    return this.addNote(this.pulls.at(-1), { kind: "comment", login, text }).id;
  }

  /** Each of `comments` is `{ path, line, text }`. Returns the review's id. */
  review(login, text, comments = [], state = "CHANGES_REQUESTED") {
    const pull = this.pulls.at(-1);
    const { id } = this.addNote(pull, { kind: "review", login, text, state });
    for (const comment of comments) this.addNote(pull, { kind: "inline", login, review: id, ...comment });
    return id;
  }

  edit(id, text) {
    this.pulls.at(-1).notes.find((note) => note.id === id).text = text;
  }

  /** Resolves the thread that starts with this text. */
  resolve(text) {
    this.pulls.at(-1).notes.find((note) => note.text === text).isResolved = true;
  }

  /** Reports from another service. `state` is "pending", "passed" or "failed". */
  report(commit, name, state, description = "") {
    this.statuses.push({ id: this.nextId(), commit, name, state, description });
  }

  /** Runs the forge's own CI. Each job is `{ name, state, log }`, and its state may also be "cancelled". */
  runJobs(commit, jobs, details = {}) {
    const states = jobs.map(({ state }) => state);
    const state = ["pending", "failed", "passed"].find((word) => states.includes(word)) ?? "failed";
    const numbered = jobs.map((job) => ({ id: this.nextId(), ...job }));
    this.runs.push({ id: this.nextId(), commit, event: "push", state, jobs: numbered, ...details });
    return this.runs.at(-1);
  }

  /** Returns the commit that the jobs ran on. */
  pushJobs(branch, jobs) {
    return this.runJobs(this.push(branch), jobs).commit;
  }

  /** Both services tag an answer by its body alone. */
  handle(request) {
    const reply = this.route(request);
    if (request.method !== "GET" || reply.status) return reply;
    const etag = `W/"${digest(JSON.stringify(reply.body))}"`;
    if (request.headers["if-none-match"] !== etag) return { ...reply, headers: { ...reply.headers, etag } };
    this.unchanged++;
    return { status: 304, headers: { ...(this.repeatsPaging && reply.headers), etag } };
  }

  /** Returns the page that the query asks for, and the number of the next if there is one. */
  slice({ query }, all, defaultSize) {
    const size = Math.min(Number(query.per_page ?? defaultSize), this.pageSize);
    const page = Number(query.page ?? 1);
    return { items: all.slice((page - 1) * size, page * size), next: page * size < all.length ? page + 1 : undefined };
  }

  redirectToLog(id) {
    return { status: 302, headers: { location: `${this.storage.url}/${id}?signature=1` } };
  }
}

/** Logs are kept on another host. */
class LogStorage extends LocalServer {
  constructor(forge) {
    super();
    this.forge = forge;
  }

  handle({ path }) {
    return { body: this.forge.listJobs().find(({ id }) => path === `/${id}`).log };
  }
}
