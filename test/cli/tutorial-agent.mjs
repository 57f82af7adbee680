// The `command` agent of the tutorial's test. It writes each task's code and test, answers the comment, and approves every review.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";

const TASKS = {
  T1: {
    file: "slugify",
    code: 'export const slugify = (title) => (title.toLowerCase().match(/[a-z\\d]+/g) ?? []).join("-");',
    title: "TITLES-1 AC-1: makes a slug",
    assertion: 'assert.equal(code.slugify("Hello, World!"), "hello-world")',
  },
  T2: {
    file: "path",
    code: 'import { slugify } from "./slugify.js";\nexport const makePath = (title) => "/posts/" + (slugify(title) || "untitled");',
    title: "TITLES-1 AC-2: makes a path",
    assertion: 'assert.equal(code.makePath("Hello, World!"), "/posts/hello-world")',
  },
};

function implement({ file, code, title, assertion }) {
  for (const folder of ["src", "test"]) mkdirSync(folder, { recursive: true });
  writeFileSync(`src/${file}.js`, `${code}\n`);
  writeFileSync(
    `test/${file}.test.js`,
    `import assert from "node:assert/strict";
import { test } from "node:test";
import * as code from "../src/${file}.js";

test("${title}", () => ${assertion});
`,
  );
  return { status: "done", summary: `Wrote src/${file}.js, with a test.` };
}

function answerComment() {
  const code = readFileSync("src/path.js", "utf8").replace('"/posts/"', "POSTS");
  writeFileSync("src/path.js", code.replace("export", 'const POSTS = "/posts/";\nexport'));
  const responses = [{ finding: "F1", answer: "It is now POSTS." }];
  return { status: "done", summary: "The prefix is a constant.", subject: "Name the prefix of a path", responses };
}

const { role, task, findings } = await json(process.stdin);
const work = () => (TASKS[task.id] ? implement(TASKS[task.id]) : answerComment());
const approval = { verdict: "approve", addressed: findings.map(({ id }) => id) };
console.log(JSON.stringify(role === "implementer" ? work() : approval));
