import fc from "fast-check";
import { expect, test } from "vitest";
import { gitHubFormat, parseGitHubBody } from "../../../src/adapters/trackers/github/text.ts";
import { wikiToMarkdown } from "../../../src/adapters/trackers/jira/from-wiki.ts";
import { createJiraFormat, richTextSchema } from "../../../src/adapters/trackers/jira/text.ts";
import { mdastToAdf } from "../../../src/adapters/trackers/jira/to-adf.ts";
import { mdastToWiki } from "../../../src/adapters/trackers/jira/to-wiki.ts";
import { markdownToMdast } from "../../../src/adapters/trackers/mdast.ts";
import { isAdf } from "../../support/jira-server.ts";

const DOCUMENT = `## 공지 rules

A **bold**, *slanted*, ~~struck~~ \`a_b{c}\` and [linked](https://example.com/a) line about AC-1.

- one
  1. nested
- two

> quoted

| Field | Rule |
| - | - |
| title | a\\|b |

\`\`\`
if (a[0]) { *b* }
\`\`\``;

const HOSTILE = "@all [~admin] {panel} <img src=x> ![p](https://example.com/p.png) [x](javascript:run()) fixes #12";

test.each([mdastToAdf, mdastToWiki])("a document comes back from $name as it went", (convert) => {
  expect(richTextSchema.parse(convert(markdownToMdast(DOCUMENT)))).toBe(DOCUMENT);
});

test("any Markdown gives valid ADF, and no wiki macro or mention of its own", () => {
  const inline = ["**", "*", "`", "~~", " ", "a", "\\", "[~me]", "{html}", "[", "](https://e.com)", "<b>"];
  const signs = [...inline, "```", "\n", "\n\n", "> ", "- ", "1. ", "# ", "---", "|", "|-|\n"];
  const markdown = fc.array(fc.constantFrom(...signs), { maxLength: 25, size: "max" }).map((parts) => parts.join(""));
  const holds = (text) => {
    const tree = markdownToMdast(text);
    const outsideCode = mdastToWiki(tree).replace(/\{noformat\}[\s\S]*?\{noformat\}/g, "");
    return isAdf(mdastToAdf(tree)) && !/(?<!\\)(\[~|\{html)/.test(outsideCode);
  };
  fc.assert(fc.property(markdown, holds), { seed: 1, numRuns: 300 });
});

test("other people's text mentions nobody, loads nothing and closes no issue", () => {
  const tree = markdownToMdast(HOSTILE);
  expect(gitHubFormat.format(tree, "landfall m")).toBe(
    "`@all` \\[\\~admin] {panel} \\<img src=x> [p](https://example.com/p.png) x fixes `#12`\n\n<!-- landfall m -->",
  );
  expect(mdastToWiki(tree)).toBe(
    "@all \\[\\~admin\\] \\{panel\\} <img src=x> [p|https://example.com/p.png] x fixes \\#12",
  );
  expect(mdastToAdf(tree).content[0].content.every(({ type }) => type === "text")).toBe(true);
  expect(gitHubFormat.format(markdownToMdast("closes https://github.com/a/b/issues/1"), "")).toContain(
    "`https://github.com/a/b/issues/1`",
  );
  expect(mdastToWiki(markdownToMdast("```\n{noformat}[~admin]\n```")).match(/\{noformat\}/g)).toHaveLength(2);
});

test("a reply that quotes one of Landfall's comments has no marker", () => {
  expect(parseGitHubBody("Yes.\r\n\r\n> Newest first?\r\n> <!-- landfall question:Q1 -->").stamp).toBeUndefined();
});

test("what only Jira's editor makes keeps its words", () => {
  const text = (words) => ({ type: "text", text: words });
  const paragraph = (...content) => ({ type: "paragraph", content });
  const content = [
    paragraph({ type: "mention", attrs: { id: "1", text: "@Planner" } }, text(" by "), {
      type: "date",
      attrs: { timestamp: "1799020800000" },
    }),
    {
      type: "expand",
      attrs: { title: "More" },
      content: [paragraph({ type: "inlineCard", attrs: { url: "https://example.com" } })],
    },
    { type: "taskList", content: [{ type: "taskItem", attrs: { state: "DONE" }, content: [text("Ask")] }] },
    { type: "mediaSingle", content: [{ type: "media", attrs: { alt: "flow.png" } }] },
    { type: "somethingNew", content: [paragraph(text("Kept"))] },
  ];
  expect(richTextSchema.parse({ type: "doc", version: 1, content })).toBe(
    "@Planner by 2027-01-04\n\nMore\n\n<https://example.com>\n\n- [x] Ask\n\n(attachment: flow.png)\n\nKept",
  );
  expect(
    wikiToMarkdown(
      "[~kim] {color:red}see{color} !a.png|width=9! snake_case_name 1 - 2 - 3\r\n{code:java}\r\nint *a*;\r\n{code}",
    ),
  ).toBe("@kim see (attachment: a.png) snake_case_name 1 - 2 - 3\n\n```java\nint *a*;\n```");
});

test("words from Jira's editor are read as they were typed", () => {
  const text = (words, ...marks) => ({ type: "text", text: words, marks: marks.map((type) => ({ type })) });
  const paragraph = (...content) => ({ type: "paragraph", content });
  const cell = { type: "tableCell", content: [paragraph(text("a|b"), { type: "hardBreak" }, text("c"))] };
  const content = [
    paragraph(text("영향 AC: ", "strong"), text("AC-1~3"), { type: "hardBreak" }, text("kim@example.com [_id]")),
    paragraph(text("(필수)", "strong"), text("입니다"), text(" ", "em"), text("old ", "strike"), text("new")),
    { type: "table", content: [{ type: "tableRow", content: [cell] }] },
  ];
  expect(richTextSchema.parse({ type: "doc", version: 1, content })).toBe(
    "**영향 AC:** AC-1~3\nkim@example.com [_id]\n\n**(필수)**입니다 ~~old~~ new\n\n| a\\|b c |\n| - |",
  );
});

test.each([
  ["{*}공지{*}는 {{{}a_b{}}}를", "**공지**는 `a_b`를"],
  ["one \\\\ two", "one\ntwo"],
  ["{{a`b}}", "``a`b``"],
  ["h2.Title", "## Title"],
  ["{panel:title=Rules|borderStyle=solid}\nNone.\n{panel}", "Rules\n\nNone."],
  ["{code:title=A.java|language=java}x{code}", "A.java\n\n```java\nx\n```"],
  ["[Spec|https://example.com/a|smart-link]", "[Spec](https://example.com/a)"],
  ["!Screen shot 1.png|thumbnail!", "(attachment: Screen shot 1.png)"],
  ["before\n||a||b||\n|one\ntwo|three|\nafter", "before\n\n| a | b |\n| - | - |\n| one two | three |\n\nafter"],
])("the wiki markup %j is read", (wiki, markdown) => {
  expect(wikiToMarkdown(wiki)).toBe(markdown);
});

test("wiki markup styles part of a word, and makes no icon of f(x)", () => {
  expect(mdastToWiki(markdownToMdast("**공지**는 `id`를 f(x) (a)"))).toBe("{*}공지{*}는 {{{}id{}}}를 f\\(x) (a)");
});

test.each([true, false])("a checkbox reaches Jira (Cloud: %s)", (isCloud) => {
  const body = createJiraFormat(isCloud).format(markdownToMdast("- [x] done\n- [ ] open\n- plain"), "");
  expect(richTextSchema.parse(body)).toBe("- ☑ done\n- ☐ open\n- plain");
});

test.each(["> ", "- ", "*a ", "![", "]"])("%j repeated past any sense stays text", (mark) => {
  const tangled = `${mark.repeat(3000)}word${" a*".repeat(3000)}`;
  const [paragraph] = markdownToMdast(tangled).children;
  expect(paragraph).toMatchObject({ type: "paragraph", children: [{ type: "text", value: tangled }] });
});
