import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { combineCommands } from "../../../src/adapters/test-runners/detection.ts";
import { quoteForShell } from "../../../src/lib/shell.ts";
import { detect } from "./folder.ts";

const scripted = (scripts, others = {}) => detect({ "package.json": { scripts }, ...others });

test("a folder with no test runner has no commands", () => {
  expect(detect({ "README.md": "" })).toBeUndefined();
  expect(scripted({ test: 'echo "Error: no test specified" && exit 1' })).toBeUndefined();
  expect(detect({ "pyproject.toml": "[tool.ruff]" })).toBeUndefined();
});

test("a broken manifest is refused by name", () => {
  expect(() => detect({ "package.json": "{" })).toThrow(/^package\.json cannot be read/);
  expect(() => detect({ "pyproject.toml": "pytest = [" })).toThrow(/^pyproject\.toml cannot be read/);
});

describe("Node", () => {
  test.each([
    [{ "package-lock.json": "" }, "npm ci"],
    [{ "package-lock.json": "", ".gitignore": "package-lock.json\r\n" }, "npm install --no-package-lock"],
    [{ "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile"],
    [{ "yarn.lock": "" }, "yarn install --frozen-lockfile"],
    [{ "yarn.lock": "", ".yarnrc.yml": "" }, "yarn install --immutable"],
  ])("%j is set up with %s", (files, setup) => expect(scripted({ test: "vitest" }, files).setup).toBe(setup));

  test.each(["vitest", "tsc && c8 mocha --bail | cat", "cd core && node --test", "./run-tests.sh"])(
    "`%s` stays in the project's own script",
    (script) => expect(scripted({ test: script })).toMatchObject({ test: "npm run test", notes: [] }),
  );

  test("a script that watches gives way to one that does not", () => {
    expect(scripted({ test: "vitest --watch", "test:ci": "vitest run" }).test).toContain("npm run test:ci");
  });

  test("a runner needs no script", () => {
    expect(detect({ "package.json": { devDependencies: { vitest: "4" } } }).test).toBe("npx --no -- vitest run");
  });

  test("node:test needs no manifest", () => {
    expect(detect({ "a.test.mjs": 'import "node:test";' })).toMatchObject({ runner: "node:test", setup: undefined });
  });

  test("checks are the build, type and lint scripts, in that order", () => {
    const { checks } = scripted({ lint: "eslint .", typecheck: "tsc", build: "vite build", test: "vitest" });
    expect(Object.values(checks)).toEqual(["npm run build", "npm run typecheck", "npm run lint"]);
  });

  test.each([
    { lint: "eslint --fix ." },
    { lint: "npm run tidy", tidy: "biome check --write" },
    { lint: "run-p lint:*", "lint:css": "stylelint --fix" },
    { lint: "eslint .", prelint: "prettier -w ." },
    { build: "tsc -w" },
  ])("%j is no check", (scripts) => {
    expect(scripted({ ...scripts, test: "vitest" })).toMatchObject({ notes: [expect.stringContaining("not a check")] });
    expect(scripted({ ...scripts, test: "vitest" }).checks).toEqual({});
  });

  const workspace = (root, a, b) =>
    detect({
      "package.json": { workspaces: ["libs/*", "!libs/old"], scripts: root },
      "libs/a/package.json": { scripts: a },
      "libs/it's b/package.json": { scripts: b },
      "libs/old/package.json": { scripts: { test: "ava" } },
    });

  test("packages run together, so a new one is tested too", () => {
    expect(workspace({}, { test: "vitest" }, { test: "node --test", build: "tsc" })).toMatchObject({
      runner: "Vitest, node:test",
      test: "npm run --workspaces --if-present test",
      checks: { build: "npm run --workspaces --if-present build" },
    });
  });

  test("a root that runs the tests itself is left to do so", () => {
    expect(workspace({ test: "vitest run" }, { test: "vitest" }, {}).test).toBe("npm run test");
  });
});

describe("pytest", () => {
  const setupOf = (files) => detect({ "tests/test_a.py": "", ...files }).setup;

  test("a package is installed into an environment of its own, with its test extras", () => {
    const pyproject = '[build-system]\n[project.optional-dependencies]\ntest = ["pytest"]\ngpu = ["torch"]';
    expect(setupOf({ "pyproject.toml": pyproject })).toMatch(
      /^python3 -m venv \.venv && \.venv\/.* -e '\.\[test\]' pytest/,
    );
  });

  test.each([{ "pyproject.toml": "[build-system]" }, { "requirements.txt": "-e ./lib" }])(
    "an old pip is upgraded before the editable install of %j",
    (files) => {
      expect(setupOf(files)).toMatch(/pip install \S+ 'pip>=21\.3' && .*pip install .*pytest/);
    },
  );

  test("only a project that needs nothing else borrows the machine's pytest", () => {
    expect(setupOf({ "requirements.txt": "# tools\npytest>=7\n" })).toContain("--system-site-packages");
    expect(setupOf({ "requirements.txt": "flask\n" })).toMatch(/venv \.venv .* -r requirements\.txt/);
  });

  test("uv and Poetry are kept away from an active environment", () => {
    expect(setupOf({ "uv.lock": 'name = "pytest"' })).toMatch(/^UV_PROJECT_ENVIRONMENT=\.venv uv sync --locked &&/);
    expect(setupOf({ "pyproject.toml": "[tool.poetry]" })).toMatch(
      /^env -u VIRTUAL_ENV .*IN_PROJECT=true poetry install/,
    );
  });

  test("mypy and Ruff are checks where the project requires them", () => {
    const { checks } = detect({
      "pyproject.toml": '[dependency-groups]\ndev = ["pytest", "ruff>=0.5", "mypy"]\n[tool.mypy]',
    });
    expect(checks).toEqual({ types: ".venv/bin/python -m mypy .", lint: ".venv/bin/python -m ruff check --no-fix ." });
  });
});

describe("Go, Cargo and the JVM", () => {
  test("each module of a Go workspace is tested", () => {
    const files = { "go.work": "use (\n\t./api\n\t./cli\n)", "api/go.mod": "", "cli/go.mod": "", "old/go.mod": "" };
    expect(detect(files).test).toMatch(/api && go test .*cli && go test /);
    expect(detect(files).test).not.toContain("old");
  });

  test("the root's module is tested only if the workspace uses it", () => {
    const testOf = (use) => detect({ "go.work": `use (\n\t./api\n${use})\n`, "go.mod": "", "api/go.mod": "" }).test;
    expect(testOf("")).toBe("cd ./api && go test ./...");
    expect(testOf("\t.\n")).toContain("(go test ./...)");
  });

  test("a module beside a workspace of examples is tested without it", () => {
    const files = { "go.work": "use ./examples/a // and not .\n", "go.mod": "", "examples/a/go.mod": "" };
    expect(detect(files).test).toBe("GOWORK=off go test ./...");
  });

  test("a Go workspace of nothing but examples has those tested", () => {
    const files = { "go.work": 'use "./examples/a"\n', "examples/a/go.mod": "" };
    expect(detect(files).test).toBe("cd ./examples/a && go test ./...");
  });

  test("Gradle uses its wrapper and goes on past a failing module", () => {
    expect(detect({ "settings.gradle.kts": "", gradlew: "" }).test).toMatch(/^\.\/gradlew .*--continue test$/);
  });

  test("Maven's default setup starts clean, with a note on display names", () => {
    expect(detect({ "pom.xml": "" })).toMatchObject({
      test: expect.stringMatching(/clean test$/),
      notes: [expect.any(String)],
    });
  });

  test("Maven gets no note once it keeps display names", () => {
    expect(detect({ "pom.xml": "<usePhrasedTestCaseMethodName>" }).notes).toEqual([]);
  });

  test("Maven goes on to the modules behind a failing one, and still fails", () => {
    const { test: command, checks } = detect({ "pom.xml": "<modules><module>core</module></modules>" });
    expect(checks).toEqual({ build: "mvn --batch-mode test-compile" });
    const run = (status: number) => spawnSync("sh", ["-c", `mvn() { echo "$*"; return ${status}; }; ${command}`]);
    expect([run(0).status, run(1).status]).toEqual([0, 1]);
    expect(String(run(0).stdout)).not.toContain("failure.ignore");
    expect(String(run(1).stdout)).toContain("-Dmaven.test.failure.ignore=true test");
  });
});

test("a project with two builds is tested once", () => {
  const files = { "CMakeLists.txt": "include(CTest)", "meson.build": "project('a')\ntest('a', a)" };
  expect(detect(files).runner).toBe("CTest");
});

test("only a project that can have display names is told that Surefire drops them", () => {
  const listNotes = (runner) => detect({ "pom.xml": `<artifactId>${runner}</artifactId>` }).notes;
  expect([listNotes("junit"), listNotes("junit-jupiter")]).toEqual([[], [expect.stringContaining("@DisplayName")]]);
});

test("a project in two languages gets the commands of both", () => {
  expect(scripted({ test: "vitest", build: "tsc" }, { "go.mod": "" })).toMatchObject({
    runner: "Vitest, Go",
    checks: { build: "npm run build", "build-2": expect.stringMatching(/^go build/) },
    test: expect.stringMatching(/npm run test.*go test/),
  });
});

test("joined commands all run, fail together, and keep quoted text as text", () => {
  const run = spawnSync("sh", ["-c", combineCommands(["exit 3", `echo ${quoteForShell("it's $HOME")}`])], {
    encoding: "utf8",
  });
  expect(run).toMatchObject({ status: 1, stdout: "it's $HOME\n" });
});

test.each([
  [{ "deno.jsonc": '// Shop\n{ "tasks": { "test": "deno test -R" } }' }, "deno task test"],
  [{ Gemfile: "", "spec/a_spec.rb": "" }, "bundle exec rspec"],
  [{ Rakefile: "Rake::TestTask.new", "test/a_test.rb": "" }, "rake test"],
  [{ Rakefile: "Rake::TestTask.new(:spec)", "spec/a_spec.rb": 'require "minitest/spec"' }, "rake spec"],
  [{ Gemfile: 'gem "minitest"', "spec/a_spec.rb": "" }, `ruby -Ilib -Ispec -e 'Dir["spec/`],
  [{ "CMakeLists.txt": "include(CTest)\nif(ENABLE_TESTS)\nif (ENABLE_TESTS)" }, "landfall -DENABLE_TESTS=ON &&"],
  [{ "meson.build": "project('a')", "tests/meson.build": "test('a', a)" }, "meson test -C"],
  [{ "composer.json": { "require-dev": { "phpunit/phpunit": "^11" } } }, "vendor/bin/phpunit"],
  [{ "CMakeLists.txt": "include(CTest)" }, "ctest --test-dir"],
  [{ "Shop.sln": "" }, "dotnet test Shop.sln"],
  [{ "tests/test_a.py": "class A(TestCase)" }, "python -m unittest discover -s tests"],
  [{ "manage.py": "", "requirements.txt": "django", "cart/tests.py": "" }, "python manage.py test"],
])("%j is tested with %s", (files, command) => expect(detect(files).test).toContain(command));
