import { describe, expect, test } from "vitest";
import { detect } from "./folder.ts";

const tested = { scripts: { test: "vitest" } };
const INSTALL = "npm install --no-package-lock";

describe("projects in subfolders", () => {
  test("each is set up, checked and tested in its own folder", () => {
    const files = {
      "backend/package.json": tested,
      "backend/package-lock.json": "",
      "frontend/package.json": { scripts: { build: "vite build" } },
    };
    expect(detect(files)).toMatchObject({
      setup: `(cd ./backend && npm ci) && (cd ./frontend && ${INSTALL})`,
      checks: { build: "cd ./frontend && npm run build" },
      test: "cd ./backend && npm run test",
    });
  });

  test("a root manifest that runs no tests hides none", () => {
    expect(detect({ "package.json": {}, "services/it's/go.mod": "" }).test).toBe(
      "cd './services/it'\\''s' && go test ./...",
    );
  });

  test("a root pyproject.toml that only sets up tools hides none", () => {
    const files = { "pyproject.toml": "[tool.ruff]", "api/requirements.txt": "pytest", "api/tests/test_a.py": "" };
    expect(detect(files).test).toMatch(/^cd \.\/api && /);
  });

  test.each(["examples/shop", "docs", "test/fixtures/a", "api/__fixtures__", "third_party/zip", "cache"])(
    "%s is no project",
    (path) => {
      expect(detect({ [`${path}/package.json`]: tested, ".gitignore": "/cache/\n" })).toBeUndefined();
    },
  );

  test("beside a root with tests, only a usual half of a product is taken", () => {
    const { test } = detect({ "go.mod": "", "frontend/package.json": tested, "editor-plugin/package.json": tested });
    expect(test.match(/cd \S+/g)).toEqual(["cd ./frontend"]);
  });

  test("a project whose tests the root's script runs is set up, and not tested again", () => {
    expect(
      detect({ "package.json": { scripts: { test: "npm --prefix core test" } }, "core/package.json": tested }),
    ).toMatchObject({
      setup: `(${INSTALL}) && (cd ./core && ${INSTALL})`,
      test: "npm run test",
    });
  });

  test("a lock file that the root ignores is not relied on", () => {
    const files = { "api/package.json": tested, "api/package-lock.json": "", ".gitignore": "package-lock.json" };
    expect(detect(files).setup).toBe(`cd ./api && ${INSTALL}`);
  });

  test("a broken manifest is refused with its folder", () => {
    expect(() => detect({ "api/package.json": "{" })).toThrow(/^api\/package\.json cannot be read/);
  });

  test("checks of the same name are told apart by their folders", () => {
    const linted = { scripts: { test: "vitest", lint: "eslint ." } };
    expect(Object.keys(detect({ "api/package.json": linted, "web/package.json": linted }).checks)).toEqual([
      "api-lint",
      "web-lint",
    ]);
  });

  test("tests in a browser give way to the others, with a note", () => {
    expect(detect({ "api/go.mod": "", "web/package.json": { scripts: { test: "playwright test" } } })).toMatchObject({
      test: "cd ./api && go test ./...",
      notes: [expect.stringContaining("needs a browser")],
    });
  });
});

describe("make, just and Task", () => {
  test.each([
    [{ Makefile: "test: unit\r\nunit: a.c\r\n\t$(CC) a.c && ./a.out\r\n" }, "make test"],
    [{ Makefile: "include rules.mk\n", "rules.mk": "check:\n\t./run-tests\n" }, "make check"],
    [{ justfile: "@test *args:\n  ./run-tests {{args}}\n" }, "just test"],
    [{ "Taskfile.yml": "tasks:\n  test: ./run-tests\n" }, "task test"],
    [
      { "Taskfile.yaml": "tasks:\n  unit: { aliases: [tests], cmds: [{ task: run }] }\n  run: [./run-tests]\n" },
      "task tests",
    ],
  ])("%j is tested with %s", (files, command) => expect(detect(files).test).toBe(command));

  test.each(["test:\n\tdocker compose run tests", "check:\n\tshellcheck *.sh", "test:\n\t@echo none", "TEST := 1"])(
    "%j runs no tests here",
    (Makefile) => expect(detect({ Makefile })).toBeUndefined(),
  );

  test.each([
    "tasks:\n  test: { deps: [db], cmd: ./run-tests }\n  db: docker compose up",
    "vars: { UP: docker }\ntasks:\n  test: { cmds: [{ cmd: '{{.UP}} run tests' }] }",
    "tasks: [",
  ])("the Taskfile %j runs no tests here", (text) => expect(detect({ "Taskfile.yml": text })).toBeUndefined());

  test("a recipe that runs the toolchain's tests is used for its flags", () => {
    expect(detect({ "go.mod": "", Makefile: "test:\n\tgo test -tags sqlite ./..." }, ["make"]).test).toBe("make test");
  });

  test("a recipe that needs more than the toolchain gives way to it", () => {
    expect(detect({ "go.mod": "", Makefile: "test:\n\tgo install x@latest\n\tgo test ./..." }, ["make"]).test).toBe(
      "go test ./...",
    );
  });
});

describe("task runners", () => {
  const workspace = (scripts, files) =>
    detect({ "package.json": { workspaces: ["libs/*"], scripts }, "libs/a/package.json": tested, ...files });

  test("Turborepo goes on past a failing package", () => {
    expect(workspace({ test: "turbo run test" }).test).toBe("npm run test -- --continue");
  });

  test("Turborepo needs no script at the root", () => {
    expect(workspace({}, { "turbo.json": { tasks: { test: {} } } }).test).toBe("npx --no -- turbo run test --continue");
  });

  test.each([{}, { test: "nx affected -t test" }, { test: "nx test" }])(
    "Nx tests every project, given %j",
    (scripts) => {
      expect(workspace(scripts, { "nx.json": {} }).test).toBe("npx --no -- nx run-many -t test");
    },
  );
});

describe("a project with its own config", () => {
  const member = { scripts: { test: "vitest", "check:api": "tsc -p api", lint: "eslint ." } };
  const workspace = {
    "package.json": { scripts: { verify: "pnpm -r check:api" } },
    "pnpm-workspace.yaml": "packages: [libs/*]",
    "pnpm-lock.yaml": "",
    "libs/a/package.json": member,
    "libs/b/package.json": { scripts: { "check:api": "tsc -p b" } },
    "alone/package.json": tested,
  };
  const withCi = (...steps) => ({
    ...workspace,
    ".github/workflows/ci.yml": { on: "pull_request", jobs: { ci: { steps } } },
  });

  test("is installed from its workspace's root, with the lock file there", () => {
    expect(detect(workspace, [], "libs/a")).toMatchObject({
      setup: "cd ./../.. && pnpm install --frozen-lockfile",
      test: "pnpm run test",
    });
  });

  test("uses the runner that its workspace's root depends on", () => {
    const files = { ...workspace, "package.json": { devDependencies: { vitest: "4" } } };
    expect(detect(files, [], "libs/b").test).toBe("pnpm exec vitest run");
  });

  test("is installed by itself if the workspace does not list it", () => {
    expect(detect(workspace, [], "alone").setup).toBe(INSTALL);
  });

  test.each([
    { run: "pnpm run check:api", "working-directory": "libs/a" },
    { run: "cd libs/a && pnpm run check:api" },
    { run: "pnpm --filter ./libs/a check:api" },
    { run: "pnpm verify" },
  ])("takes its part of the CI step %j", (step) => {
    const { checks } = detect(withCi(step), [], "libs/a");
    expect(Object.values(checks)).toEqual(["pnpm run check:api", "pnpm run lint"]);
  });

  test("takes nothing that CI runs in another folder", () => {
    const files = withCi({ run: "pnpm --filter ./libs/b check:api" }, { run: "npx prettier --check ." });
    expect(detect(files, [], "libs/a").checks).toEqual({ lint: "pnpm run lint" });
  });
});
