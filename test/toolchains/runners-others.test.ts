import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { formatPom, MAVEN_TEST } from "./maven.ts";
import { expectChoice, expectResults, tryProject } from "./project.ts";

/** Each sample has a test that passes, one that fails with "no stock", and one that is skipped. */
const results = (prefix, name = (word) => word) => ({
  [prefix + name("adds")]: "passed",
  [prefix + name("refuses")]: "failed",
  [prefix + name("exports")]: "skipped",
});
const snakeCase = (word) => `test_${word}`;
const FAIL = '() => { throw new Error("no stock"); }';
const BROKEN = 'throw new Error("cannot load");';

test("Bun reports from a package's script", async () => {
  const files = {
    "package.json": { scripts: { test: "cd core && bun test --bail" } },
    "core/cart.test.ts": `import { describe, it } from "bun:test";
      describe("cart", () => { it("refuses", ${FAIL}); it("adds", () => {}); it.todo("exports"); });`,
    "core/broken.test.ts": BROKEN,
  };
  const run = await tryProject(files, { command: "bun run test" });
  expect(run.tests, run.output).toEqual({ ...results("core/cart.test.ts > cart > "), "core/broken.test.ts": "failed" });
  await expectChoice(run, "core/cart.test.ts");
});

test("Deno reports from a task", async () => {
  const files = {
    "deno.json": { tasks: { test: "cd core && deno test --fail-fast" } },
    "core/cart_test.ts": `Deno.test("refuses", ${FAIL}); Deno.test("adds", () => {}); Deno.test.ignore("exports", () => {});`,
    "core/broken_test.ts": BROKEN,
  };
  const run = await tryProject(files);
  expectResults(run, { ...results("core/cart_test.ts > "), "core/broken_test.ts": "failed" });
  await expectChoice(run, "core/cart_test.ts");
});

describe("Python", () => {
  /** A version manager's python3 may come before the one that the system's pytest is installed for. */
  function findPythonWithPytest() {
    const probe = (python) =>
      spawnSync(python, ["-c", "import pytest, sys; print(sys.executable)"], { encoding: "utf8" });
    const found = ["python3", "/usr/bin/python3"].map(probe).find(({ status }) => status === 0);
    if (!found) throw new Error("No python3 has pytest. On Debian, install python3-pytest and python3-venv.");
    return { python3: found.stdout.trim() };
  }
  const pytestFiles = {
    "requirements-dev.txt": "pytest\n",
    "src/cart.py": "total = sum\n",
    "tests/test_broken.py": "import missing\n",
    "tests/test_cart.py": `import pytest, subprocess, sys
from cart import total
def test_refuses(): raise Exception("no stock")
def test_adds():
    subprocess.run([sys.executable, "-m", "pytest", "inner.py"])
    assert total([1, 2]) == 3
@pytest.mark.xfail
def test_exports(): assert False
`,
    "inner.py": "def test_inner(): assert False\n",
  };

  test("pytest goes on past a broken file and a failure, and a run inside a test is not counted", async () => {
    const run = await tryProject(
      { ...pytestFiles, "pytest.ini": "[pytest]\naddopts = -x\nfilterwarnings = error" },
      { programs: findPythonWithPytest() },
    );
    expectResults(run, { ...results("tests/test_cart.py > ", snakeCase), "tests/test_broken.py": "failed" });
    await expectChoice(run, "tests/test_cart.py");
  });

  test("pytest reports although a Makefile replaces PYTHONPATH", async () => {
    const files = { ...pytestFiles, Makefile: "test:\n\tPYTHONPATH=src python3 -m pytest\n" };
    const run = await tryProject(files, { command: "make test", programs: findPythonWithPytest() });
    expectResults(run, { ...results("tests.test_cart > ", snakeCase), "tests.test_broken": "failed" });
    expect(run.canChoose).toBe(false);
  });

  test("a runner reports under tox, which clears the environment and sets its own PYTHONPATH", async () => {
    const files = {
      "tox.ini":
        "[tox]\nskipsdist = true\n[testenv]\nsetenv = PYTHONPATH = src\ncommands = python -m unittest discover -s tests",
      "src/cart.py": "total = sum\n",
      "tests/test_bill.py": "import unittest\nclass Bill(unittest.TestCase):\n    def test_sums(self): pass\n",
      "tests/test_cart.py": `import unittest, cart
class Cart(unittest.TestCase):
    def test_refuses(self): self.fail("no stock")
`,
    };
    const run = await tryProject(files, { command: "tox" });
    expectResults(run, {
      "tests/test_bill.py > Bill > test_sums": "passed",
      "tests/test_cart.py > Cart > test_refuses": "failed",
    });
    await expectChoice(run, "tests/test_cart.py");
  });

  test("unittest needs nothing installed", async () => {
    const files = {
      "tests/test_broken.py": "from missing import TestCase\n",
      "tests/test_cart.py": `import unittest
class Cart(unittest.TestCase):
    def test_adds(self): pass
    def test_refuses(self):
        with self.subTest(1): self.fail("no stock")
    @unittest.expectedFailure
    def test_exports(self): self.fail()
`,
    };
    const run = await tryProject(files);
    expectResults(run, {
      ...results("tests/test_cart.py > Cart > ", snakeCase),
      "tests/test_broken.py": "failed",
    });
    await expectChoice(run, "tests/test_cart.py");
    await expectChoice(run, "tests/test_broken.py", (id) => id.includes("broken"));
  });
});

test("Go reports under make, past a package that does not build", async () => {
  const files = {
    Makefile: "test:\n\tgo vet ./cart && go test -failfast ./...\n",
    "go.mod": "module example.com/shop\n",
    "bill/bill_test.go": "package bill\nfunc TestBroken() { missing() }\n",
    "cart/cart_test.go": `package cart
import "testing"
func TestRefuses(t *testing.T) { t.Fatal("no stock") }
func TestAdds(t *testing.T) { t.Log("chatter") }
func TestExports(t *testing.T) { t.Run("pdf", func(t *testing.T) { t.Skip() }) }
`,
  };
  const run = await tryProject(files, { command: "make test" });
  expectResults(run, {
    ...results("cart/cart_test.go > Test", (word) => word[0].toUpperCase() + word.slice(1)),
    "cart/cart_test.go > TestExports/pdf": "skipped",
    "example.com/shop/bill > (failed outside any test)": "failed",
  });
  expect(run.output).not.toMatch(/chatter|"Action"/);
});

test("Go runs one file's tests, past a lint that fails", async () => {
  const source = (name) =>
    `package cart\nimport "testing"\nfunc Test${name}(t *testing.T) { t.Logf("%d", "unvetted") }\n`;
  const files = {
    Makefile: "test: lint\n\tgo vet ./... && go test -timeout 1m ./...\nlint:\n\tfalse\n",
    "go.mod": "module example.com/shop\n",
    "bill/bill_test.go": source("Add"),
    "cart/add_test.go": source("Add"),
    "cart/more_test.go": source("AddMore"),
  };
  const { tests, output } = await (await tryProject(files, { command: "make test" })).choose("cart/add_test.go");
  expect(tests, output).toEqual({ "cart/add_test.go > TestAdd": "passed" });
});

test("Go runs one file's tests in a folder that was entered through a link", async () => {
  const files = {
    "go.mod": "module example.com/shop\n",
    "add_test.go": 'package shop\nimport "testing"\nfunc TestAdd(t *testing.T) {}\n',
  };
  const project = await tryProject(files, { links: { here: "." }, command: "cd here && go test ./..." });
  const { tests, output } = await project.choose("add_test.go");
  expect(tests, output).toEqual({ "add_test.go > TestAdd": "passed" });
});

test("Cargo gives each test of a workspace its file", async () => {
  const crate = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
  const files = {
    "Cargo.toml": '[workspace]\nmembers = ["bill", "shop"]\nresolver = "2"\n',
    "bill/Cargo.toml": crate("bill"),
    "bill/src/lib.rs": "mod cart;\n",
    "bill/src/cart.rs":
      '#[test] fn adds() {}\n#[test] fn refuses() { panic!("no stock") }\n#[test] #[ignore] fn exports() {}\n',
    "shop/Cargo.toml": crate("shop"),
    "shop/src/lib.rs": "/// ```\n/// shop::open();\n/// ```\npub fn open() {}\n",
    "shop/tests/door.rs": "#[test] #[should_panic] fn locks() { panic!() }\n",
  };
  const run = await tryProject(files, { command: "cargo test -q -- --nocapture --test-threads=1; cargo test" });
  expectResults(run, {
    ...results("bill/src/cart.rs > cart::"),
    "bill/src/cart.rs > cart::refuses (failure 2 of that name)": "failed",
    "shop/tests/door.rs > locks": "passed",
    "shop/src/lib.rs > open (doctest)": "passed",
  });
  for (const file of ["bill/src/cart.rs", "shop/tests/door.rs"]) await expectChoice(run, file);
});

test("RSpec goes on past a broken file and a failure", async () => {
  const files = {
    ".rspec": "--fail-fast\n--format documentation\n",
    "spec/broken_spec.rb": 'require "missing"\n',
    "spec/cart_spec.rb":
      'RSpec.describe("cart") { it("refuses") { raise "no stock" }; it("adds") {}; it("exports") { pending; raise } }\n',
  };
  const run = await tryProject(files);
  expectResults(run, {
    ...results("spec/cart_spec.rb > cart > "),
    "spec/broken_spec.rb": "failed",
  });
  await expectChoice(run, "spec/cart_spec.rb");
});

test("test-unit reports", async () => {
  const source = `require "test/unit"
class Cart < Test::Unit::TestCase
  test("adds") { notify "in stock" }
  test("refuses") { flunk "no stock" }
  test("exports") { omit }
end`;
  const run = await tryProject({
    "test/cart_test.rb": source,
    "test/bill_test.rb": 'require "test/unit"\nclass Bill < Test::Unit::TestCase\n  def test_sums; end\nend',
  });
  expectResults(run, { ...results("test/cart_test.rb > Cart > "), "test/bill_test.rb > Bill > test_sums": "passed" });
  for (const file of ["test/cart_test.rb", "test/bill_test.rb"]) await expectChoice(run, file);
});

test("Minitest reports", async () => {
  const source = `require "minitest/autorun"
describe("cart") { it("adds") {}; it("refuses") { flunk "no stock" }; it("exports") { skip } }`;
  const run = await tryProject({
    "test/cart_test.rb": source,
    "test/bïll_test.rb": 'require "minitest/autorun"\ndescribe("bill") { it("sums") {} }',
  });
  expectResults(run, { ...results("test/cart_test.rb > cart > "), "test/bïll_test.rb > bill > sums": "passed" });
  await expectChoice(run, "test/bïll_test.rb");
});

test.each([undefined, 'php "$(command -v -p phpunit)"'])("PHPUnit reports under %s", async (command) => {
  const files = {
    "phpunit.xml":
      '<phpunit><testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>',
    "tests/CartTest.php": `<?php class CartTest extends PHPUnit\\Framework\\TestCase {
      function test_adds() { $this->assertTrue(true); }
      function test_refuses() { $this->fail("no stock"); }
      function test_exports() { $this->markTestIncomplete(); }
    }`,
    "tests/BigCartTest.php":
      "<?php class BigCartTest extends PHPUnit\\Framework\\TestCase { function test_sums() { $this->assertTrue(true); } }",
  };
  const run = await tryProject(files, { command });
  expectResults(run, {
    ...results("tests/CartTest.php > all > CartTest > ", snakeCase),
    "tests/BigCartTest.php > all > BigCartTest > test_sums": "passed",
  });
  await expectChoice(run, "tests/CartTest.php");
});

test("CTest reports tests that are behind an option", async () => {
  const lists = `cmake_minimum_required(VERSION 3.21)
project(shop NONE)
option(SHOP_BUILD_TESTS "Build the tests" OFF)
if(SHOP_BUILD_TESTS)
  enable_testing()
  add_test(NAME adds COMMAND true)
  add_test(NAME refuses COMMAND sh -c "echo no stock; false")
  add_test(NAME exports COMMAND true)
  set_tests_properties(exports PROPERTIES DISABLED true)
endif()
`;
  const run = await tryProject({ "CMakeLists.txt": lists });
  expectResults(run, results(""));
  expect(run.canChoose).toBe(false);
});

test("Meson reports tests that are behind an option, and an expected failure proves nothing", async () => {
  const build = `project('shop')
sh = find_program('sh')
if get_option('tests').enabled()
  test('adds', sh, args: ['-c', 'true'])
  test('refuses', sh, args: ['-c', 'echo no stock; false'])
  test('exports', sh, args: ['-c', 'false'], should_fail: true)
endif
`;
  const files = { "meson.build": build, "meson_options.txt": "option('tests', type: 'feature', value: 'disabled')" };
  const run = await tryProject(files, { isRepeat: true });
  expectResults(run, results(""));
  expect(run.canChoose).toBe(false);
});

test("Task runs the tests again although their sources have not changed", async () => {
  const files = {
    "Taskfile.yml": "version: '3'\ntasks:\n  test:\n    sources: ['*.js']\n    cmds: [node cart.js]\n",
    "cart.js": 'require("node:test")("adds", () => {});',
  };
  const run = await tryProject(files, { isRepeat: true });
  expect(run.tests, run.output).toEqual({ "cart.js > adds": "passed" });
});

describe("the JVM", () => {
  const source = {
    "src/test/java/CartTest.java": `import org.junit.*;
public class CartTest {
  @Test public void adds() {}
  @Test public void refuses() { Assert.fail("no stock"); }
  @Test @Ignore public void exports() {}
}`,
    "src/test/java/CartTestTest.java": "public class CartTestTest { @org.junit.Test public void sums() {} }",
  };
  async function expectJvmResults(run) {
    expectResults(run, { ...results("CartTest > "), "CartTestTest > sums": "passed" });
    await expectChoice(run, "src/test/java/CartTest.java", (id) => id.startsWith("CartTest > "));
  }

  test("Maven's reports are found under make", async () => {
    const files = { ...source, "pom.xml": formatPom(), Makefile: `test:\n\t${MAVEN_TEST}\n` };
    await expectJvmResults(await tryProject(files, { command: "make test" }));
  });

  test("Gradle's reports are found", async () => {
    const build = `plugins { id "java" }
dependencies { testImplementation files("/usr/share/java/junit4.jar", "/usr/share/java/hamcrest.jar") }
test { testLogging.exceptionFormat = "full" }`;
    await expectJvmResults(await tryProject({ ...source, "build.gradle": build }));
  });
});
