import { describe, expect, it } from "vitest";
import { fingerprintText } from "../../../src/core/plan/fingerprint.ts";

describe("a fingerprint", () => {
  it("stays the same from release to release, since records hold it", () => {
    expect(fingerprintText("- [x] A **notice** is\n  listed: “first”.")).toBe("02eaf33ac401");
  });

  it.each([
    ["the answer is 400. Then it stops", "the  answer\r\n  is\n400. Then it stops\n"],
    ["it must not fail", "it **must\nnot** _fail_"],
    ["very bold words", "***very** bold* __words__"],
    ["Note: call list()", "**Note:**call `list()`"],
    ["use snake_case and a*b", "use snake\\_case and **a*b**"],
    ["제목은 필수다", "**제목**은 필수다".normalize("NFD")],
    ["- one\n- two", "* one\n\n• two"],
    ["- one\n- two\n- three", "1. one\n2. two\n3. three"],
    ["1. one\n   - a\n2. two", "- one\n  - a\n- two"],
    ["1. one\n   1. a\n2. two\n   1. b\n3. three", "- one\n  - a\n- two\n  - b\n- three"],
    ["- [ ] Step 1: write", "- [X] Step 1：write"],
    ["### T01 [ ] Store", "## T01 [x] Store"],
    ["|a|b|\n|-|-|\n|[ ]|2|", "| a   | b |\n| :-- | --- |\n| [x] | 2 |"],
    ["> one two", "> one\n> two"],
    ["标题是必填的", "标题是\n必填的"],
    ['it says "hi"', "it says “hi”"],
    ["done", "done\n\n---\n"],
  ])("is the same for %j and %j", (a, b) => {
    expect(fingerprintText(a)).toBe(fingerprintText(b));
  });

  it.each([
    ["n < 5", "n <= 5"],
    ["> 5 items", "5 items"],
    ["a*b*c", "abc"],
    ["a * b * c", "a b c"],
    ["2**3**4", "234"],
    ["snake_case_name", "snakecasename"],
    ["`__init__`", "`init`"],
    ["_id and _rev", "id and rev"],
    ["src/**/*.ts and lib/**/*.js", "src//.ts and lib//.js"],
    ["count(*) and sum(*)", "count() and sum()"],
    ["-1", "1"],
    ["x²", "x2"],
    ["Title", "title"],
    ["a[x]", "a[ ]"],
    ["it is ~~not~~ shown", "it is not shown"],
    ["the answer is\n400. Then", "the answer is\n404. Then"],
    ["- the answer is\n  400. Then", "- the answer is\n  404. Then"],
    ["```diff\n- a\n```", "```diff\n+ a\n```"],
  ])("differs for %j and %j", (a, b) => {
    expect(fingerprintText(a)).not.toBe(fingerprintText(b));
  });
});
