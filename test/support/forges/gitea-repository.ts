import { vi } from "vitest";

const STATES = { pending: "pending", passed: "success", failed: "failure" };
const RESULTS = { passed: "RESULT_SUCCESS", failed: "RESULT_FAILURE", cancelled: "RESULT_CANCELLED" };
const VERDICTS = { CHANGES_REQUESTED: "REQUEST_CHANGES", COMMENTED: "COMMENT" };
const PATIENT = { timeout: 60_000, interval: 200 };

export const GITEA_USERS = ["owner", "colleague", "reader", "stranger"];

/** A new repository on a real Gitea, on which people and CI act as they do on a `ForgeServer`. */
export class GiteaRepository {
  static #count = 0;
  #gitea;
  #commits = 0;

  constructor(gitea) {
    this.#gitea = gitea;
    this.name = `shop-${++GiteaRepository.#count}`;
    this.config = { kind: "gitea", site: gitea.site };
    this.env = { GITEA_TOKEN: gitea.tokens.owner };
  }

  /** With an organisation's name, the repository is that organisation's. */
  async start(organisation) {
    this.path = `${organisation ?? "owner"}/${this.name}`;
    this.remoteUrl = `${this.#gitea.site}/${this.path}.git`;
    const repos = organisation ? `/orgs/${organisation}/repos` : "/user/repos";
    await this.#gitea.api("owner", "POST", repos, { name: this.name, default_branch: "main", auto_init: true });
    await this.call("owner", "PUT", "/collaborators/colleague", { permission: "write" });
    await this.call("owner", "PUT", "/collaborators/reader", { permission: "read" });
    return this;
  }

  call(user, method, path, body) {
    return this.#gitea.api(user, method, `/repos/${this.path}${path}`, body);
  }

  /** Returns the new commit. The first adds src/cart.ts. */
  async push(branch, files = { [this.#commits++ ? `src/${this.#commits}.ts` : "src/cart.ts"]: "1\n2\n3\n4\n" }) {
    const isThere = await this.call("owner", "GET", `/branches/${branch}`).catch(() => false);
    const added = Object.entries(files).map(([path, text]) => ({ operation: "create", path, content: btoa(text) }));
    const where = isThere ? { branch } : { new_branch: branch };
    const { commit } = await this.call("owner", "POST", "/contents", { ...where, files: added });
    // Gitea takes note of a push in the background.
    await vi.waitFor(() => this.call("owner", "GET", `/branches/${branch}`), PATIENT);
    return commit.sha;
  }

  async listPulls() {
    const pulls = await this.call("owner", "GET", "/pulls?state=all&sort=oldest");
    return pulls.map(({ draft, head, base, ...pull }) => ({
      ...pull,
      isDraft: draft,
      branch: head.label,
      base: base.ref,
    }));
  }

  async #newest() {
    return (await this.call("owner", "GET", "/pulls?state=all"))[0].number;
  }

  async end(state) {
    const number = await this.#newest();
    if (state === "closed") return this.call("owner", "PATCH", `/pulls/${number}`, { state });
    await this.merge(number, { Do: "squash", delete_branch_after_merge: true });
  }

  async merge(number, how) {
    await vi.waitFor(() => this.call("owner", "POST", `/pulls/${number}/merge`, how), PATIENT);
  }

  async editPull(text) {
    await this.call("colleague", "PATCH", `/pulls/${await this.#newest()}`, text);
  }

  async comment(login, body) {
    return (await this.call(login, "POST", `/issues/${await this.#newest()}/comments`, { body })).id;
  }

  async review(login, body, inlines = [], state = "CHANGES_REQUESTED") {
    const comments = inlines.map(({ path, line, text }) => ({ path, new_position: line, body: text }));
    const review = { event: VERDICTS[state] ?? state, body, comments };
    return (await this.call(login, "POST", `/pulls/${await this.#newest()}/reviews`, review)).id;
  }

  async dismiss(id) {
    await this.call("owner", "POST", `/pulls/${await this.#newest()}/reviews/${id}/dismissals`, { message: "No" });
  }

  edit(id, body) {
    return this.call("owner", "PATCH", `/issues/comments/${id}`, { body });
  }

  report(commit, context, state, description) {
    return this.call("owner", "POST", `/statuses/${commit}`, { context, state: STATES[state], description });
  }

  /** Pushes a workflow of these jobs, and plays the runner that reports them. Returns the commit. */
  async pushJobs(branch, jobs) {
    const workflow = jobs.map(({ name }) => `  ${name}: { runs-on: here, steps: [{ run: ${name} }] }\n`).join("");
    const commit = await this.push(branch, { ".gitea/workflows/ci.yml": `name: CI\non: push\njobs:\n${workflow}` });
    const { token } = await this.call("owner", "POST", "/actions/runners/registration-token");
    const { runner } = await this.#callAsRunner({}, "Register", { name: "runner", token, labels: ["here"] });
    const send = (method, body) => this.#callAsRunner(runner, method, body);
    for (const _ of jobs) {
      const { id, context } = await vi.waitUntil(async () => (await send("FetchTask", {})).task, PATIENT);
      const { state, log = "" } = jobs.find(({ name }) => name === context.job);
      const rows = log.split("\n").map((content) => ({ time: new Date().toISOString(), content }));
      await send("UpdateLog", { taskId: id, index: 0, rows, noMore: true });
      await send("UpdateTask", { state: { id, result: RESULTS[state], stoppedAt: new Date().toISOString() } });
    }
    return commit;
  }

  async #callAsRunner({ uuid = "", token = "" }, method, body) {
    const headers = { "content-type": "application/json", "x-runner-uuid": uuid, "x-runner-token": token };
    const address = `${this.#gitea.site}/api/actions/runner.v1.RunnerService/${method}`;
    const response = await fetch(address, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`Gitea refused the runner's ${method}: ${await response.text()}`);
    return response.json();
  }
}
