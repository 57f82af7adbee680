import { LocalServer, Refusal } from "./local-server.ts";

const LONGEST_BODY = 65_536;

const invalid = (message) => new Refusal(422, { message: "Validation Failed", errors: [{ message }] });

/** GitHub Enterprise Server's layout, with one repository, acme/shop. It has no search. */
export class GitHubServer extends LocalServer {
  env = { GITHUB_TOKEN: "github-secret" };
  issues = new Map();
  pageSize = 100;
  /** False for a server that ignores `parent_issue_id`. */
  attachesOnCreate = true;
  isPrivate = false;
  /** By login, for those who have a role of their own in the repository. */
  roles = {};
  #commentId = 0;

  /** For landfall.yaml's `tracker`. */
  get config() {
    return { kind: "github", repo: "acme/shop", site: this.url };
  }

  /** The first issue is #1. Returns its key. */
  addIssue({ title = "A story", text = null, parent } = {}) {
    const number = this.issues.size + 1;
    const key = `#${number}`;
    const fresh = { state: "open", labels: [], moves: [], comments: [], edits: 0 };
    this.issues.set(key, { key, number, id: 9000 + number, title, text, parent, ...fresh });
    return key;
  }

  /** As a person. Returns the comment's id. */
  addComment(key, body, login = "planner", author_association = "MEMBER") {
    const issue = this.issue(key);
    const id = ++this.#commentId;
    const html_url = `${this.url}/acme/shop/issues/${issue.number}#issuecomment-${id}`;
    const created_at = new Date(Date.UTC(2027, 0, 4, 9, 0, id)).toISOString().replace(".000", "");
    issue.comments.push({ id, html_url, body, user: { login }, author_association, created_at });
    issue.edits++;
    return String(id);
  }

  issue(key) {
    if (this.issues.has(key)) return this.issues.get(key);
    throw new Refusal(404, { message: "Not Found" });
  }

  children(key) {
    return [...this.issues.values()].filter(({ parent }) => parent === key);
  }

  said(key) {
    return this.issue(key).comments.map(({ body }) => body);
  }

  handle(request) {
    const { method, path, headers, body } = request;
    if (headers.authorization !== "Bearer github-secret") throw new Refusal(401, { message: "Bad credentials" });
    if (body?.body?.length > LONGEST_BODY) throw invalid("Body is too long (maximum is 65536 characters)");
    if (body?.title?.length > 256) throw invalid("Title is too long (maximum is 256 characters)");
    const at = (number) => this.issue(`#${number}`);
    const one = (issue, status = 200) => ({ status, body: this.#shown(issue) });
    const many = (issues) =>
      this.#page(
        request,
        issues.map((issue) => this.#shown(issue)),
      );
    const inState = ({ state }) => ["all", state].includes(request.query.state ?? "open");
    const routes = [
      [/^GET $/, () => ({ body: { private: this.isPrivate } })],
      [/^GET \/collaborators\/(.+)\/permission$/, (login) => this.#permission(login)],
      [/^GET \/issues$/, () => many([...this.issues.values()].filter(inState).reverse())],
      [/^POST \/issues$/, () => one(this.#create(body), 201)],
      [/^GET \/issues\/(\d+)$/, (n) => one(at(n))],
      [/^PATCH \/issues\/(\d+)$/, (n) => one(this.#setState(at(n), body.state))],
      [/^GET \/issues\/(\d+)\/parent$/, (n) => one(this.issue(at(n).parent))],
      [/^GET \/issues\/(\d+)\/sub_issues$/, (n) => many(this.children(at(n).key))],
      [/^POST \/issues\/(\d+)\/sub_issues$/, (n) => one(this.#attach(at(n), this.#byId(body.sub_issue_id)), 201)],
      [/^GET \/issues\/(\d+)\/comments$/, (n) => this.#page(request, at(n).comments)],
      [
        /^POST \/issues\/(\d+)\/comments$/,
        (n) => ({ status: 201, body: { id: this.addComment(at(n).key, body.body, "bot") } }),
      ],
      [/^POST \/issues\/(\d+)\/labels$/, (n) => this.#label(at(n), [...new Set([...at(n).labels, ...body.labels])])],
      [/^DELETE \/issues\/(\d+)\/labels\/(.+)$/, (n, name) => this.#unlabel(at(n), name)],
    ];
    return this.dispatch(
      routes,
      `${method} ${path.replace(/^\/api\/v3\/repos\/acme\/shop|^/, (repo) => (repo ? "" : "!"))}`,
    );
  }

  #shown({ id, number, title, text, state, labels, edits }) {
    return {
      id,
      number,
      title,
      state,
      body: text,
      labels: labels.map((name) => ({ name })),
      html_url: `${this.url}/acme/shop/issues/${number}`,
      repository_url: `${this.url}/api/v3/repos/acme/shop`,
      updated_at: new Date(Date.UTC(2027, 0, 4, 9, 0, edits)).toISOString(),
    };
  }

  #page({ path, query }, all) {
    const size = Math.min(Number(query.per_page ?? 30), this.pageSize);
    const page = Number(query.page ?? 1);
    const next = `${this.url}${path}?${new URLSearchParams({ ...query, page: page + 1 })}`;
    const headers = page * size < all.length ? { link: `<${next}>; rel="next"` } : {};
    return { headers, body: all.slice((page - 1) * size, page * size) };
  }

  #permission(login) {
    const role_name = this.roles[login] ?? (this.isPrivate ? "none" : "read");
    return { body: { role_name, permission: { maintain: "write", triage: "read" }[role_name] ?? role_name } };
  }

  #byId(id) {
    return this.issue(`#${id - 9000}`);
  }

  #create({ title, body, parent_issue_id }) {
    if (!title) throw invalid("title is missing");
    const issue = this.issue(this.addIssue({ title, text: body }));
    if (parent_issue_id && this.attachesOnCreate) this.#attach(this.#byId(parent_issue_id), issue);
    return issue;
  }

  #attach(parent, child) {
    if (child.parent) throw invalid("Sub issue may only have one parent");
    child.parent = parent.key;
    return parent;
  }

  #setState(issue, state) {
    if (state !== issue.state) issue.moves.push(state);
    return Object.assign(issue, { state });
  }

  #label(issue, labels) {
    issue.labels = labels;
    return { body: labels.map((name) => ({ name })) };
  }

  #unlabel(issue, name) {
    if (!issue.labels.includes(name)) throw new Refusal(404, { message: "Label does not exist" });
    return this.#label(
      issue,
      issue.labels.filter((label) => label !== name),
    );
  }
}
