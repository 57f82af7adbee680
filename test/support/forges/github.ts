import { Refusal } from "../local-server.ts";
import { ACCOUNTS, ForgeServer } from "./forge-server.ts";

const ROOT = "/api/v3/repos/acme/shop";
const CONCLUSIONS = { pending: null, passed: "success", failed: "failure", cancelled: "cancelled" };

const notFound = () => new Refusal(404, { message: "Not Found" });
const invalid = (message) => new Refusal(422, { message: "Validation Failed", errors: [{ code: "custom", message }] });
const created = (body) => ({ status: 201, body });

function showUser(login) {
  if (!login) return null;
  const { id, isBot } = ACCOUNTS[login];
  return { id, login: isBot ? `${login}[bot]` : login, type: isBot ? "Bot" : "User" };
}

const showEnd = (state) => ({
  status: state === "pending" ? "in_progress" : "completed",
  conclusion: CONCLUSIONS[state],
});

/** The pull requests, checks and Actions of acme/shop on a GitHub Enterprise Server. */
export class GitHubForge extends ForgeServer {
  env = { GITHUB_TOKEN: "ghs-7f3k9q2m8x" };
  /** An app's token has no owner, and writes as the "robot". */
  isAppToken = false;
  hasDrafts = true;
  /** The login that the "robot" has on a line, where it differs as Copilot's does. */
  robotOnLine;
  /** What apps other than Actions report: { id, commit, name, state, output } */
  checkRuns = [];

  /** For landfall.yaml's `forge`. */
  get config() {
    return { kind: "github", site: this.url };
  }

  get remoteUrl() {
    return `${this.url}/acme/shop.git`;
  }

  dismiss(id) {
    const review = this.pulls.at(-1).notes.find((note) => note.id === id);
    Object.assign(review, { state: "DISMISSED", verdict: review.state });
  }

  hide(id) {
    this.pulls.at(-1).notes.find((note) => note.id === id).isHidden = true;
  }

  route(request) {
    const { method, path, query, headers, body } = request;
    if (headers.authorization !== `Bearer ${this.env.GITHUB_TOKEN}`) {
      throw new Refusal(401, { message: "Bad credentials" });
    }
    if (body?.body?.length > 65_536) throw invalid("Body is too long (maximum is 65536 characters)");
    if (body?.title?.length > 256) throw invalid("Title is too long (maximum is 256 characters)");
    const page = (all, key) => this.#page(request, all, key);
    const notes = (number, kind) => page(this.#listNotes(this.#find(number), kind));
    const routes = [
      [/^GET \/api\/v3\/user$/, () => this.#showSelf()],
      [/^POST \/api\/graphql$/, () => this.#listThreads(body)],
      [/^GET @\/collaborators\/(.+)\/permission$/, (login) => this.#showPermission(login)],
      [/^GET @\/pulls$/, () => page(this.#filterPulls(query).map((pull) => this.#showPull(pull)))],
      [/^POST @\/pulls$/, () => created(this.#showPull(this.#open(body)))],
      [/^PATCH @\/pulls\/(\d+)$/, (n) => ({ body: this.#showPull(Object.assign(this.#find(n), body)) })],
      [/^GET @\/issues\/(\d+)\/comments$/, (n) => notes(n, "comment")],
      [/^GET @\/issues\/(\d+)\/events$/, (n) => page(this.#listEvents(this.#find(n)))],
      [/^GET @\/pulls\/(\d+)\/comments$/, (n) => notes(n, "inline")],
      [/^GET @\/pulls\/(\d+)\/reviews$/, (n) => notes(n, "review")],
      [/^POST @\/issues\/(\d+)\/comments$/, (n) => this.#post(this.#find(n), { kind: "comment", text: body.body })],
      [/^POST @\/pulls\/(\d+)\/comments\/(\d+)\/replies$/, (n, id) => this.#reply(this.#find(n), Number(id), body)],
      [/^GET @\/commits\/(\w+)\/status$/, (sha) => page(this.#listStatuses(sha), "statuses")],
      [/^GET @\/commits\/(\w+)\/check-runs$/, (sha) => page(this.#listCheckRuns(sha), "check_runs")],
      [/^GET @\/actions\/runs$/, () => page(this.#listRuns(query.head_sha), "workflow_runs")],
      [/^GET @\/actions\/runs\/(\d+)\/jobs$/, (id) => page(this.#listRunJobs(Number(id)), "jobs")],
      [/^GET @\/actions\/jobs\/(\d+)\/logs$/, (id) => this.#showLog(Number(id))],
    ];
    return this.dispatch(routes, `${method} ${path.replace(ROOT, "@")}`);
  }

  get #self() {
    return this.isAppToken ? "robot" : "owner";
  }

  #page(request, all, key) {
    const { items, next } = this.slice(request, all, 30);
    const link = `<${this.url}${request.path}?${new URLSearchParams({ ...request.query, page: next })}>; rel="next"`;
    return { headers: next ? { link } : {}, body: key ? { total_count: all.length, [key]: items } : items };
  }

  #showSelf() {
    if (this.isAppToken) throw new Refusal(403, { message: "Resource not accessible by integration" });
    return { body: showUser("owner") };
  }

  #showPermission(login) {
    if (!ACCOUNTS[login]) throw new Refusal(404, { message: `${login} is not a user` });
    const permission = ACCOUNTS[login].access ?? "read";
    return { body: { permission, role_name: permission, user: showUser(login) } };
  }

  #find(number) {
    const pull = this.pulls[number - 1];
    if (!pull) throw notFound();
    return pull;
  }

  #filterPulls({ state = "open", head }) {
    const isInState = (pull) => ["all", pull.state === "open" ? "open" : "closed"].includes(state);
    const isFromHead = ({ isFork, branch }) => !head?.includes(":") || head === `${isFork ? "fork" : "acme"}:${branch}`;
    return this.pulls.filter(isInState).filter(isFromHead).reverse();
  }

  #showPull({ number, title, body, state, branch, base, isDraft, head = this.tipOf(branch) }) {
    return {
      number,
      title,
      body,
      draft: isDraft,
      state: state === "open" ? "open" : "closed",
      merged_at: state === "merged" ? "2027-01-05T09:00:00Z" : null,
      html_url: `${this.url}/acme/shop/pull/${number}`,
      head: { ref: branch, sha: head },
      base: { ref: base },
    };
  }

  #open({ head, base, title, body, draft = false }) {
    if (!this.tipOf(head)) throw new Refusal(422, { errors: [{ field: "head", code: "invalid" }] });
    if (draft && !this.hasDrafts) throw invalid("Draft pull requests are not supported in this repository.");
    if (this.#filterPulls({ head: `acme:${head}` }).some((pull) => pull.base === base)) {
      throw invalid(`A pull request already exists for acme:${head}.`);
    }
    return this.addPull({ branch: head, base, title, body, isDraft: draft });
  }

  #listEvents({ notes }) {
    const dismissals = notes
      .filter(({ verdict }) => verdict)
      .map(({ id, verdict }) => ({
        event: "review_dismissed",
        dismissed_review: { review_id: id, state: verdict.toLowerCase(), dismissal_message: null },
      }));
    return [{ event: "labeled" }, ...dismissals];
  }

  /** A pending review is seen only by its author. */
  #listNotes(pull, kind) {
    const isPending = ({ id, review = id }) => pull.notes.find((note) => note.id === review).state === "PENDING";
    return pull.notes
      .filter((note) => note.kind === kind && (note.login === this.#self || !isPending(note)))
      .map((note) => this.#showNote(pull, note));
  }

  #showNote({ number }, { id, kind, login, text, created, state, review, thread, path, line, isHidden }) {
    const anchor = { comment: "issuecomment-", review: "pullrequestreview-", inline: "discussion_r" }[kind];
    const html_url = `${this.url}/acme/shop/pull/${number}#${anchor}${id}`;
    const written = { id, node_id: `node-${id}`, html_url, user: showUser(login), body: text };
    const created_at = created.replace(".000", "");
    if (kind === "comment") return { ...written, created_at, minimized: isHidden ? { reason: "outdated" } : null };
    if (kind === "review") return { ...written, state, ...(state !== "PENDING" && { submitted_at: created_at }) };
    return {
      ...written,
      ...(login === "robot" && this.robotOnLine && { user: { ...written.user, login: this.robotOnLine } }),
      ...(thread !== id && { in_reply_to_id: thread }),
      created_at,
      pull_request_review_id: review,
      path,
      line: null,
      original_line: line ?? 1,
      subject_type: line ? "line" : "file",
      diff_hunk: line ? `@@ -0,0 +1,${line} @@` : "",
    };
  }

  #post(pull, note) {
    return created(this.#showNote(pull, this.addNote(pull, { ...note, login: this.#self })));
  }

  /** A reply makes a review of its own, with no text. */
  #reply(pull, id, { body }) {
    const first = pull.notes.find((note) => note.id === id && note.kind === "inline" && note.thread === id);
    if (!first) throw notFound();
    if (pull.notes.some(({ login, state }) => login === this.#self && state === "PENDING")) {
      throw invalid("user_id can only have one pending review per pull request");
    }
    const review = this.addNote(pull, { kind: "review", login: this.#self, text: "", state: "COMMENTED" }).id;
    return this.#post(pull, { kind: "inline", text: body, review, thread: id, path: first.path, line: first.line });
  }

  #listThreads({ query, variables: { owner, name, number, after } }) {
    if (!query.includes("reviewThreads") || `${owner}/${name}` !== "acme/shop") {
      return { body: { data: { repository: null }, errors: [{ type: "NOT_FOUND", message: "Could not resolve" }] } };
    }
    const firsts = this.#find(number).notes.filter(({ kind, id, thread }) => kind === "inline" && id === thread);
    const { items, next } = this.slice({ query: { page: after ?? 1 } }, firsts, 100);
    const nodes = items.map(({ id, isResolved = false }) => ({
      isResolved,
      comments: { nodes: [{ id: `node-${id}` }] },
    }));
    const pageInfo = { hasNextPage: Boolean(next), endCursor: next ? String(next) : null };
    return { body: { data: { repository: { pullRequest: { reviewThreads: { nodes, pageInfo } } } } } };
  }

  #listStatuses(sha) {
    const latest = new Map(this.statuses.filter(({ commit }) => commit === sha).map((status) => [status.name, status]));
    return [...latest.values()].map(({ id, name, state, description }) => ({
      id,
      context: name,
      state: CONCLUSIONS[state] ?? "pending",
      description: description || null,
      target_url: null,
    }));
  }

  #listRuns(sha) {
    return this.runs
      .filter(({ commit }) => commit === sha)
      .reverse()
      .map(({ id, workflow = "CI", event, state, actor = "owner" }) => ({
        id,
        event,
        actor: showUser(actor),
        name: workflow,
        workflow_id: this.runs.findIndex((run) => (run.workflow ?? "CI") === workflow),
        check_suite_id: id,
        html_url: `${this.url}/acme/shop/actions/runs/${id}`,
        ...showEnd(state),
      }));
  }

  #listRunJobs(run) {
    const { jobs } = this.runs.find(({ id }) => id === run);
    return jobs.map(({ id, name, state }) => ({
      id,
      name,
      html_url: `${this.url}/acme/shop/actions/runs/${run}/job/${id}`,
      steps: [{ name: `Run ${name}`, ...showEnd(state) }],
      ...showEnd(state),
    }));
  }

  /** Every job of Actions is a check run too. */
  #listCheckRuns(sha) {
    const isOfCommit = ({ commit }) => commit === sha;
    const toCheckRuns = (run) => run.jobs.map((job) => ({ ...job, suite: run.id, slug: "github-actions" }));
    const all = [...this.runs.filter(isOfCommit).flatMap(toCheckRuns), ...this.checkRuns.filter(isOfCommit)];
    return all.map(({ id, name, state, output, suite = 0, slug = "scanner" }) => ({
      id,
      name,
      html_url: `${this.url}/acme/shop/runs/${id}`,
      app: { slug },
      check_suite: { id: suite },
      output: { title: null, summary: null, text: null, ...output },
      ...showEnd(state),
    }));
  }

  #showLog(id) {
    const job = this.listJobs().find((job) => job.id === id);
    if (!job) throw notFound();
    if (job.log === undefined) throw new Refusal(410, { message: "Server Error" });
    return this.redirectToLog(id);
  }
}
