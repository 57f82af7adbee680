import { describe, expect, test } from "vitest";
import { detect } from "./folder.ts";

const job = (...steps) => ({ steps: steps.map((run) => ({ run })) });
const withCi = (files, ...jobs) => ({
  ...files,
  ".github/workflows/ci.yml": { on: "pull_request", jobs: { ...jobs } },
});
const PYTHON = { "requirements.txt": "pytest", "tests/test_a.py": "", "shop/a.py": "" };

describe("the flags that CI gives its runner", () => {
  test.each([
    [
      { "go.mod": "" },
      "go test -v -race -tags sqlite,json -coverprofile c.out ./...",
      "go test -tags sqlite,json ./...",
    ],
    [
      { "Cargo.toml": "" },
      "cargo test --all-features --verbose -- --features",
      "cargo test --workspace --all-features",
    ],
    [PYTHON, "uv run pytest -m 'not slow' --cov shop -v tests/ missing", "python -m pytest -m 'not slow' tests/"],
    [PYTHON, "pytest -k $(cat names) --ignore=$OLD", "python -m pytest"],
    [{ ".rspec": "" }, "bundle exec rspec --tag=fast --format progress", "rspec --tag=fast"],
    [{ "phpunit.xml": "" }, "vendor/bin/phpunit --exclude-group net --coverage-text", "phpunit --exclude-group net"],
  ])("%j with `%s` is tested by `%s`", (files, step, command) => {
    expect(
      detect(withCi(files, job(step)))
        .test.split(" && ")
        .at(-1),
    ).toBe(command);
  });

  test("a flag that only some calls have is left out", () => {
    const files = withCi({ "Cargo.toml": "" }, job("cargo test -F a"), job("cargo test -F a --features nightly"));
    expect(detect(files).test).toBe("cargo test --workspace -F a");
  });

  test("a job with a service gives no flags", () => {
    const withDatabase = { services: { db: {} }, ...job("go test -tags db ./...") };
    const files = withCi({ "go.mod": "" }, withDatabase, job("docker compose up -d", "go test -tags db ./..."));
    expect(detect(files).test).toBe("go test ./...");
  });

  test("each project gets the flags of its own folder", () => {
    const files = withCi({ "a/go.mod": "", "b/go.mod": "" }, job("cd a && go test -short ./..."));
    expect(detect(files).test).toMatch(/a && go test -short \.\/\.\.\..*b && go test \.\/\.\.\./);
  });
});

describe("tox", () => {
  const INI = `[testenv]
deps =
    pytest # the runner
    py38: mock
    -r{toxinidir}/ci/needs.txt
    {[base]deps}
extras = yaml
commands = pytest --doctest-modules \\
    {posargs:tests}
[testenv:lint]
commands = flake8
[testenv:tidy]
commands = black .
`;
  const TOML = `[env_run_base]
deps = ["pytest", "-r ci/needs.txt"]
extras = ["yaml"]
commands = [["pytest", "--doctest-modules", "tests", { replace = "posargs", extend = true }]]
[env.lint]
commands = [["flake8"]]
[env.tidy]
commands = [["black", "."]]
`;
  const project = (config) =>
    withCi({ "setup.py": "", "tests/test_a.py": "", ...config }, job("tox -e py312", "tox -e lint,tidy"));

  test.each([
    { "tox.ini": INI },
    { "tox.ini": INI.replaceAll("\n", "\r\n") },
    { "tox.toml": TOML },
    { "pyproject.toml": TOML.replaceAll("[env", "[tool.tox.env") },
    { "pyproject.toml": `[tool.tox]\nlegacy_tox_ini = '''\n${INI}'''` },
  ])("config %# gives the tests' packages, their flags and the checks", (config) => {
    const { setup, test, checks } = detect(project(config), ["tox"]);
    expect(setup).toContain("-r ci/needs.txt -e '.[yaml]' pytest &&");
    expect(test).toMatch(/python -m pytest --doctest-modules tests$/);
    expect(checks).toEqual({ lint: "tox -e lint" });
  });

  test("without tox, its checks are named and left out", () => {
    const notes = [expect.stringContaining("CI runs tox")];
    expect(detect(project({ "tox.ini": INI }))).toMatchObject({ checks: {}, notes });
  });
});

test("a Python check counts only if setup installs its program", () => {
  const listChecks = (files) => Object.keys(detect(withCi({ ...PYTHON, ...files }, job("flake8"))).checks);
  expect(listChecks({ "requirements-dev.txt": "flake8==7" })).toEqual(["flake8"]);
  expect(listChecks({ "tox.ini": "[testenv]\ndeps = flake8" })).toEqual(["flake8"]);
  expect(listChecks({ "release-requirements.txt": "flake8==7" })).toEqual([]);
});

test("CI's calls are followed through a Taskfile", () => {
  const tasks = { ci: { deps: ["lint"], cmds: [{ task: "test" }] }, lint: "staticcheck ./...", test: "go test ./..." };
  const { test, checks } = detect(withCi({ "go.mod": "", "Taskfile.yml": { tasks } }, job("task ci")), ["task"]);
  expect({ test, lint: checks.lint }).toEqual({ test: "task test", lint: "task lint" });
});
