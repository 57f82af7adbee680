import { expect, test } from "vitest";
import { locateRepository } from "../../../src/adapters/forges/locate.ts";
import { configSchema } from "../../../src/config/config.ts";
import { buildChildEnvironment } from "../../../src/platform/process/child-environment.ts";

const OWN = "https://git.example.com";
const own = (kind, more = {}) => ({ forge: { kind, site: OWN, ...more } });
const tracker = { tracker: { kind: "github", site: OWN, repo: "acme/issues" } };

function locate(remote, config = {}, env = {}) {
  const found = locateRepository(configSchema.parse(config), env, remote);
  return found && `${found.kind} ${found.site} ${found.repo}`;
}

test.each([
  ["git@github.com:acme/shop.git", "github https://github.com acme/shop"],
  ["https://ana:secret@GitHub.com/acme/shop.js/", "github https://github.com acme/shop.js"],
  ["ssh://git@ssh.github.com:443/acme/shop", "github https://github.com acme/shop"],
  ["git@gitlab.com:/acme/web.team/shop.git", "gitlab https://gitlab.com acme/web.team/shop"],
  ["ssh://git@altssh.gitlab.com:443/acme/shop.git", "gitlab https://gitlab.com acme/shop"],
  ["https://codeberg.org/acme/shop.git", "gitea https://codeberg.org acme/shop"],
])("%s needs no config", (remote, found) => {
  expect(locate(remote)).toBe(found);
});

test.each([
  ["a subgroup", `${OWN}/a/b/c.git`, own("gitlab"), {}, `gitlab ${OWN} a/b/c`],
  ["Forgejo", "ssh://git@git.example.com:2222/a/b.git", own("forgejo"), {}, `gitea ${OWN} a/b`],
  ["an SSH alias", "work:a/b.git", own("github"), {}, `github ${OWN} a/b`],
  ["a site in a folder", `${OWN}/lab/a/b.git`, own("gitlab", { site: `${OWN}/lab` }), {}, `gitlab ${OWN}/lab a/b`],
  ["its SSH address", "git@git.example.com:a/b", own("gitlab", { site: `${OWN}/lab` }), {}, `gitlab ${OWN}/lab a/b`],
  [
    "a named repository",
    "/srv/mirror.git",
    { forge: { kind: "gitlab", repo: "a/b" } },
    {},
    "gitlab https://gitlab.com a/b",
  ],
  ["the tracker's site", `${OWN}/a/b`, tracker, {}, `github ${OWN} a/b`],
  ["the tracker's repository", "work:a/b", tracker, {}, `github ${OWN} acme/issues`],
  ["GITHUB_SERVER_URL", `${OWN}/a/b`, {}, { GITHUB_SERVER_URL: OWN }, `github ${OWN} a/b`],
  ["Gitea's Actions", `${OWN}/a/b`, {}, { GITHUB_SERVER_URL: OWN, GITEA_ACTIONS: "true" }, `gitea ${OWN} a/b`],
  ["GITLAB_HOST", `${OWN}/a/b`, {}, { GITLAB_HOST: "git.example.com" }, `gitlab ${OWN} a/b`],
  ["GitLab's CI", `${OWN}/a/b`, {}, { GITLAB_CI: "true", CI_SERVER_URL: OWN }, `gitlab ${OWN} a/b`],
])("a repository is found by %s", (_, remote, config, env, found) => {
  expect(locate(remote, config, env)).toBe(found);
});

test.each([
  ["a folder", "../remote.git", own("gitea"), {}],
  ["a host that only sounds like a forge", "https://gitlab.example.com/a/b", {}, {}],
  ["a host that starts like one", "https://github.com.example.com/a/b", {}, {}],
  ["a forge's name before the @", "https://github.com@example.com/a/b", {}, {}],
  ["any host, when only the kind is given", `${OWN}/a/b`, { forge: { kind: "gitlab" } }, {}],
  ["an alias, when only the kind is given", "work:a/b", { forge: { kind: "gitlab" } }, {}],
  ["another host than the configured one", "https://gitlab.com/a/b", own("gitlab"), {}],
  ["the public site, when the token is for another", "git@gitlab.com:a/b", {}, { GITLAB_HOST: OWN }],
  ["a path that is no repository's", "https://github.com/a/b/c", {}, {}],
])("no token is sent for %s", (_, remote, config, env) => {
  expect(locate(remote, config, env)).toBeUndefined();
});

test.each([
  [{ kind: "gitea" }, "site"],
  [{ kind: "gitlab", site: "http://git.example.com" }, "site"],
  [{ kind: "bitbucket" }, "kind"],
  [{ kind: "gitlab", repo: "a/../b" }, "repo"],
])("the config %j is refused for its %s", (forge, key) => {
  expect(configSchema.safeParse({ forge }).error.issues).toMatchObject([{ path: ["forge", key] }]);
});

test("agents get no forge's token", () => {
  const names = ["GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN", "FORGEJO_TOKEN"];
  expect(buildChildEnvironment(Object.fromEntries(names.map((name) => [name, "7f3k9q2m8x"])))).toEqual({});
});
