// uvu takes no reporter, and prints only the names of the tests that fail. So this watches its suites as they are queued.
const { realpathSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { chosen, describeError, writeReport } = require("./report.cjs");

const tests = [];
const script = require.resolve(process.argv[1]);
/** The files in the order of uvu's queue. Without uvu's program, there is only the script that Node runs. */
let files = [script];

function watchFiles(path) {
  const found = require(path);
  const parse = async (...args) => {
    const result = await (found.parse || found)(...args);
    const suites = result.suites.filter(({ file }) => !chosen || chosen.includes(realpathSync(file)));
    files = suites.map(({ file }) => file);
    return { ...result, suites };
  };
  // Older versions export the function itself.
  require.cache[path].exports = Object.assign(parse, { parse });
}

/** Returns a copy of a suite, whose tests and hooks note their results. */
function watchSuite(suite, title) {
  const place = { file: files[globalThis.UVU_INDEX || 0], suites: title ? [title] : [] };
  const results = new Map([...suite.only, ...suite.tests].map((test) => [test, { ...place, name: test.name }]));
  const noteFailure = (hook) => async (state) => {
    try {
      await hook(state);
    } catch (error) {
      // uvu passes a suite whose `before` hook throws, and runs none of its tests.
      tests.push({ ...place, name: state.__test__ || undefined, state: "failed", message: describeError(error) });
      throw error;
    }
  };
  const watchTest = (test) => ({
    ...test,
    async handler(state) {
      const result = Object.assign(results.get(test), { state: "failed", message: "The test did not finish." });
      try {
        await test.handler(state);
        result.state = "passed";
      } catch (error) {
        result.message = describeError(error);
        throw error;
      }
    },
  });
  const watched = { ...suite, tests: suite.tests.map(watchTest), only: suite.only.map(watchTest) };
  for (const kind of ["before", "after", "bEach", "aEach"]) watched[kind] = suite[kind].map(noteFailure);
  watched.before.unshift(() => {
    for (const result of results.values()) tests.push(Object.assign(result, { state: "skipped" }));
  });
  return watched;
}

if (script.endsWith("/uvu/bin.js")) watchFiles(require.resolve(join(dirname(script), "parse")));

// A suite leaves uvu's module only as `runner.bind(0, suite, title)`, and the module may be an ES one, which is sealed.
Function.prototype.bind = new Proxy(Function.prototype.bind, {
  apply(bind, target, args) {
    const [self, suite, title] = args;
    const isSuite = self === 0 && target.name === "runner" && Array.isArray(suite?.bEach);
    return Reflect.apply(bind, target, isSuite ? [self, watchSuite(suite, title), title] : args);
  },
});

process.on("exit", () => {
  if (tests.length > 0) writeReport(tests);
});
