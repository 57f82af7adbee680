import { Refusal } from "../local-server.ts";
import { ACCOUNTS, digest, ForgeServer } from "./forge-server.ts";

const PROJECT = 7;
const ROOT = "/api/v4/projects/acme%2Fweb%2Fshop";
const LEVELS = { admin: 50, write: 30, read: 20 };
const STATUSES = { pending: "running", passed: "success", failed: "failed", cancelled: "canceled" };
const DRAFT = /^(\[draft\]|\(draft\)|draft:)/i;
const QUICK_ACTION = /^\/(merge|approve|close|draft|ready|rebase|assign|label)\b/gm;

const notFound = (what) => new Refusal(404, { message: `404 ${what} Not Found` });
const tooLong = (field, most) => new Refusal(400, { message: { [field]: [`is too long (maximum is ${most})`] } });
const created = (body) => ({ status: 201, body });
const showAuthor = (username) => ({ id: ACCOUNTS[username].id, username, state: "active" });
const findLogin = (id) => Object.keys(ACCOUNTS).find((login) => ACCOUNTS[login].id === Number(id));

/**
 * The merge requests and pipelines of acme/web/shop, a project in a subgroup. A run may also have a `ref`, the
 * `parents` of its commit, and the `trigger` that started it: `{ run, name }`.
 */
export class GitLabForge extends ForgeServer {
  env = { GITLAB_TOKEN: "glp-4t8w1z6n3c" };
  /** The quick actions that the token's texts have run. */
  quickActions = [];
  /** The members who wait for approval. */
  awaiting = [];
  /** What the route to a pipeline's trigger jobs is called. Version 19.2 deprecates the first and adds the second. */
  triggerRoutes = ["bridges", "trigger_jobs"];

  /** For landfall.yaml's `forge`. */
  get config() {
    return { kind: "gitlab", site: this.url };
  }

  get remoteUrl() {
    return `${this.url}/acme/web/shop.git`;
  }

  route(request) {
    const { method, path, query, headers, body } = request;
    if (headers["private-token"] !== this.env.GITLAB_TOKEN) throw new Refusal(401, { message: "401 Unauthorized" });
    if (body?.title?.length > 255) throw tooLong("title", "255 characters");
    if (body?.description?.length > 1_048_576) throw tooLong("description", "1 MiB");
    if (body?.body?.length > 1_000_000) throw tooLong("note", "1000000 characters");
    this.quickActions.push(...((body?.body ?? body?.description)?.match(QUICK_ACTION) ?? []));
    const page = (all) => this.#page(request, all);
    const pulls = (isWanted) =>
      page(
        this.pulls
          .map((pull) => this.#showPull(pull))
          .filter(isWanted)
          .reverse(),
      );
    const isAsked = ({ source_branch, state }) =>
      [undefined, source_branch].includes(query.source_branch) && [undefined, "all", state].includes(query.state);
    const routes = [
      [/^GET \/api\/v4\/user$/, () => this.#showUser("owner")],
      [/^GET \/api\/v4\/users\/(\d+)$/, (id) => this.#showUser(findLogin(id))],
      [/^GET @\/members\/all\/(\d+)$/, (id) => this.#showMember(findLogin(id))],
      [/^GET @\/merge_requests$/, () => pulls(isAsked)],
      [/^POST @\/merge_requests$/, () => created(this.#showPull(this.#open(body)))],
      [/^PUT @\/merge_requests\/(\d+)$/, (n) => ({ body: this.#showPull(this.#write(this.#find(n), body)) })],
      [/^GET @\/merge_requests\/(\d+)\/discussions$/, (n) => page(this.#listDiscussions(this.#find(n)))],
      [/^POST @\/merge_requests\/(\d+)\/notes$/, (n) => this.#post(this.#find(n), { kind: "comment" }, body)],
      [/^POST @\/merge_requests\/(\d+)\/discussions\/(\w+)\/notes$/, (n, id) => this.#reply(this.#find(n), id, body)],
      [/^GET @\/repository\/commits\/(\w+)$/, (sha) => this.#showCommit(sha)],
      [/^GET @\/repository\/commits\/(\w+)\/merge_requests$/, (sha) => pulls((pull) => pull.sha === sha)],
      [/^GET @\/repository\/commits\/(\w+)\/statuses$/, (sha) => page(this.#listStatuses(sha))],
      [/^GET @\/pipelines$/, () => page(this.#listPipelines(query))],
      [/^GET @\/pipelines\/(\d+)\/jobs$/, (id) => page(this.#listPipelineJobs(Number(id)))],
      [
        new RegExp(`^GET @/pipelines/(\\d+)/(?:${this.triggerRoutes.join("|")})$`),
        (id) => page(this.#listBridges(Number(id))),
      ],
      [/^GET @\/jobs\/(\d+)\/trace$/, (id) => this.#showTrace(Number(id))],
    ];
    return this.dispatch(routes, `${method} ${path.replace(ROOT, "@")}`);
  }

  #page(request, all) {
    const { items, next = "" } = this.slice(request, all, 20);
    return { headers: { "x-next-page": next, "x-total": all.length }, body: items };
  }

  #showUser(login) {
    if (!login) throw notFound("User");
    return { body: { ...showAuthor(login), bot: ACCOUNTS[login].isBot ?? false } };
  }

  #showMember(login) {
    const access_level = LEVELS[ACCOUNTS[login]?.access];
    if (!access_level) throw notFound("Member");
    const membership_state = this.awaiting.includes(login) ? "awaiting" : "active";
    return { body: { ...showAuthor(login), access_level, membership_state } };
  }

  #find(iid) {
    const pull = this.pulls[iid - 1];
    if (!pull) throw notFound("Merge Request");
    return pull;
  }

  #showPull({ number, title, body, state, branch, base, isDraft, isFork, head = this.tipOf(branch) }) {
    return {
      id: 9000 + number,
      iid: number,
      title,
      description: body,
      draft: isDraft,
      state: state === "open" ? "opened" : state,
      sha: head ?? null,
      source_branch: branch,
      target_branch: base,
      source_project_id: isFork ? PROJECT + 1 : PROJECT,
      target_project_id: PROJECT,
      web_url: `${this.url}/acme/web/shop/-/merge_requests/${number}`,
    };
  }

  #open({ source_branch: branch, target_branch: base, ...text }) {
    const twin = this.pulls.find((pull) => pull.branch === branch && pull.state === "open" && !pull.isFork);
    if (twin) throw new Refusal(409, { message: ["Another open merge request already exists for this source branch"] });
    const pull = this.#write(this.addPull({ branch, base }), text);
    this.addNote(pull, { kind: "system", login: "owner", text: "added 1 commit" });
    return pull;
  }

  #write(pull, { title = pull.title, description = pull.body, target_branch: base = pull.base }) {
    return Object.assign(pull, { title, base, body: description, isDraft: DRAFT.test(title) });
  }

  /** A review that has not been sent is a set of draft notes, which are listed elsewhere. */
  #listDiscussions({ notes }) {
    const isSent = ({ id, review = id }) => notes.find((note) => note.id === review).state !== "PENDING";
    const firsts = notes.filter((note) => note.id === note.thread && note.text && isSent(note));
    return firsts.map((first) => {
      const shown = notes.filter(({ thread }) => thread === first.id).map((note) => this.#showNote(note, first));
      return { id: digest(String(first.id)), individual_note: !first.path && shown.length === 1, notes: shown };
    });
  }

  #showNote({ id, kind, login, text, created }, { path, line, isResolved = false }) {
    const note = { id, body: text, author: showAuthor(login), created_at: created, system: kind === "system" };
    if (!path) return { ...note, type: null, resolvable: false };
    const where = line ? { position_type: "text", old_line: null, new_line: line } : { position_type: "file" };
    const position = { old_path: path, new_path: path, ...where };
    return { ...note, type: "DiffNote", resolvable: true, resolved: isResolved, position };
  }

  #post(pull, note, { body }) {
    const added = this.addNote(pull, { ...note, login: "owner", text: body });
    return created(this.#showNote(added, added));
  }

  #reply(pull, discussion, body) {
    const first = pull.notes.find(({ id }) => digest(String(id)) === discussion);
    if (!first) throw notFound("Discussion");
    return this.#post(pull, { kind: first.kind, thread: first.id, path: first.path, line: first.line }, body);
  }

  #showCommit(sha) {
    return { body: { id: sha, parent_ids: this.runs.find(({ commit }) => commit === sha)?.parents ?? [] } };
  }

  /** Child pipelines are listed only when asked for. */
  #listPipelines({ sha, ref }) {
    const isAsked = (run) => [undefined, run.sha].includes(sha) && [undefined, run.ref].includes(ref);
    const roots = this.runs.filter(({ trigger }) => !trigger);
    return roots
      .map((run) => this.#showPipeline(run))
      .filter(isAsked)
      .reverse();
  }

  #showPipeline({ id, commit, ref = "branch", event, state }) {
    const web_url = `${this.url}/acme/web/shop/-/pipelines/${id}`;
    return { id, project_id: PROJECT, sha: commit, ref, source: event, status: STATUSES[state], web_url };
  }

  #showJob({ id, name, state, mayFail = false }) {
    const web_url = `${this.url}/acme/web/shop/-/jobs/${id}`;
    const reason = state === "failed" && { failure_reason: "script_failure" };
    return { id, name, status: STATUSES[state], allow_failure: mayFail, web_url, ...reason };
  }

  #listPipelineJobs(pipeline) {
    return this.runs.find(({ id }) => id === pipeline).jobs.map((job) => this.#showJob(job));
  }

  #listBridges(pipeline) {
    return this.runs
      .filter(({ trigger }) => trigger?.run.id === pipeline)
      .map((child) => ({
        ...this.#showJob({ ...child, name: child.trigger.name }),
        downstream_pipeline: this.#showPipeline(child),
      }));
  }

  /** The jobs of every pipeline on the commit are statuses too. */
  #listStatuses(sha) {
    const runs = this.runs.filter(({ commit, trigger }) => commit === sha && !trigger);
    const jobs = runs.flatMap(({ id, ref }) =>
      [...this.#listPipelineJobs(id), ...this.#listBridges(id)].map((job) => ({ ...job, ref, pipeline_id: id })),
    );
    const reported = this.statuses
      .filter(({ commit }) => commit === sha)
      .map(({ state, ...status }) => ({ ...status, status: STATUSES[state] }));
    return [...jobs, ...reported].map((job) => {
      const { id, pipeline_id = 0, ref = "branch", name, status, description = null, allow_failure = false } = job;
      return { id, pipeline_id, sha, ref, name, status, description, allow_failure, target_url: null };
    });
  }

  #showTrace(id) {
    if (this.listJobs().find((job) => job.id === id)?.log === undefined) throw notFound("Job");
    return this.redirectToLog(id);
  }
}
