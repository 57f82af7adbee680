import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { buildSeatbeltPrefix } from "../../../src/adapters/sandbox/find.ts";
import { buildSandboxRules, makeWritableFolders, resolveAccess } from "../../../src/adapters/sandbox/policy.ts";
import { explainSandboxRefusals } from "../../../src/adapters/sandbox/refusals.ts";
import { sandboxSchema } from "../../../src/config/sandbox.ts";
import { writeFiles } from "../../support/script.ts";

const FILES = `.ssh/id_test .ssh/known_hosts .git-credentials .npmrc .gitconfig .bashrc .cache/pip/x .aws/credentials
  .cache/huggingface/token .cargo/registry/x .cargo/bin/cargo .tool/state shop/.git/config pool/1/package.json pool/2/x`;

/** A home folder that is not in the temporary folder, with a checkout and two worktrees. */
function machine(settings = { paths: [] }, env = {}) {
  const home = realpathSync(mkdtempSync("/var/tmp/landfall-policy-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  writeFiles(home, Object.fromEntries(FILES.split(/\s+/).map((path) => [path, ""])));
  const at = (path) => join(home, path);
  const policy = {
    settings: sandboxSchema.parse(settings),
    env: { HOME: home, ...Object.fromEntries(Object.entries(env).map(([name, path]) => [name, at(path)])) },
    checkout: at("shop"),
    commonDir: at("shop/.git"),
    writable: [at("pool/1")],
    readable: [at("pool")],
  };
  return {
    at,
    policy,
    access: (path) => resolveAccess(at(path), buildSandboxRules(policy)),
    explain: (output) =>
      explainSandboxRefusals(output.replaceAll("HOME", home), buildSandboxRules(policy), policy.env).map((line) =>
        line.replaceAll(home, "HOME"),
      ),
  };
}

describe("by default", () => {
  test.for([
    ["write", "pool/1/new .cache/new .cargo/registry/new"],
    ["read", "new .bashrc .gitconfig .npmrc .ssh/known_hosts .cargo/bin/cargo shop/new shop/.git/config pool/2/x"],
    ["none", ".ssh/id_test .git-credentials .aws/credentials .cache/huggingface/token"],
  ])("access is %s to %s", ([access, paths]) => {
    expect(paths.split(" ").filter((path) => machine().access(path) !== access)).toEqual([]);
  });

  test("a credential is hidden where its link leads", () => {
    const { at, access } = machine();
    mkdirSync(at("dotfiles"));
    symlinkSync(at("dotfiles"), at(".kube"));
    expect(access("dotfiles/config")).toBe("none");
  });

  test("SSH's config can be read when it is a link", () => {
    const { at, access } = machine();
    symlinkSync(at(".tool/state"), at(".ssh/config"));
    expect(access(".ssh/config")).toBe("read");
  });

  test("a history file that is linked to /dev/null does not hide that", () => {
    const { at, policy } = machine();
    symlinkSync("/dev/null", at(".bash_history"));
    expect(resolveAccess("/dev/null", buildSandboxRules(policy))).not.toBe("none");
  });
});

test.for([
  ["is opened", { paths: ["~"] }, {}],
  ["is the temporary folder", { paths: [] }, { TMPDIR: "." }],
])("when the home folder %s, the checkout, git's config and the keys in it stay protected", ([, settings, env]) => {
  const paths = ["new", "shop/new", ".gitconfig", "pool/2/x", ".ssh/id_test"];
  expect(paths.map(machine(settings, env).access)).toEqual(["write", "read", "read", "read", "none"]);
});

test("sandbox.read shows a credential without making it writable", () => {
  expect(machine({ paths: [], read: ["~/.aws"] }).access(".aws/credentials")).toBe("read");
});

test("only the caches of the project's own tools are made", () => {
  const { at, policy } = machine();
  const before = readdirSync(at("."));
  makeWritableFolders(policy, { argv: ["sh", "-c", "cd api && ./mvnw test"], cwd: at("pool/1") });
  expect(readdirSync(at(".")).filter((name) => !before.includes(name))).toEqual([".m2", ".npm"]);
});

describe("a refusal", () => {
  test.for([
    ["Error: EROFS: read-only file system, mkdir 'HOME/.shop'", "paths: [~/.shop]"],
    ["ENOENT: no such file or directory, mkdir 'HOME/.todos'", "paths: [~/.todos]"],
    ["OSError: [Errno 30] Read-only file system: 'HOME/.tool/new.db'", "paths: [~/.tool]"],
    ["/bin/sh: 1: cannot create HOME/.bashrc: Read-only file system", "paths: [~/.bashrc]"],
    ["touch: cannot touch ‘HOME/.shoprc’: Read-only file system", 'paths: ["~"]'],
    ["java.io.FileNotFoundException: HOME/my app/log.txt (Read-only file system)", 'paths: ["~/my app"]'],
    [
      "error: failed to create directory `HOME/.x/y`\n\nCaused by:\n  Read-only file system (os error 30)",
      "paths: [~/.x]",
    ],
    ["[ERROR] Could not create local repository at HOME/.mvn-repo -> [Help 1]", "paths: [~/.mvn-repo]"],
    ["Error: ENOENT: no such file or directory, open 'HOME/.aws/credentials'", "read: [~/.aws/credentials]"],
    ["cat: HOME/.git-credentials: Permission denied", "read: [~/.git-credentials]"],
    ["git@example.com: Permission denied (publickey).", "read: [~/.ssh]"],
  ])("in %j is allowed by %s", ([output, line]) => {
    expect(machine().explain(output)).toEqual([expect.stringContaining(`landfall.yaml: sandbox: { ${line} }`)]);
  });

  test.for([
    "Error: ENOENT: no such file or directory, open 'HOME/.aws/missing'",
    "cannot create HOME/pool/1/out/x: Directory nonexistent",
    "expected 1 to be 2\n  at HOME/.tool/state:1:1",
  ])("is not seen in %j", (output) => {
    expect(machine().explain(output)).toEqual([]);
  });

  test.for(["Read-only file system (os error 30)", 'sudo: The "no new privileges" flag is set'])(
    "that names no path, as %j does, is told with the way to turn the sandbox off",
    (output) => {
      expect(machine().explain(output)).toEqual([expect.stringContaining("sandbox: false")]);
    },
  );
});

test("no path is part of the text of a Seatbelt profile", () => {
  const path = '/a") (allow default) ("';
  const options = buildSeatbeltPrefix([{ path, access: "none", isFolder: true }]);
  expect(options.filter((option) => option.includes(path))).toEqual([`PATH0=${path}`]);
});

test("a command that changes git's global config is pointed to the private repository's copy", () => {
  const complaint = "error: could not lock config file HOME/.gitconfig: Read-only file system";
  expect(machine().explain(complaint)).toEqual([expect.stringContaining("export GIT_CONFIG_GLOBAL=")]);
});
