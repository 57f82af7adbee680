import { appendFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import * as z from "zod";
import { readJsonLines, readLines, readTail } from "../../../src/platform/files/large-files.ts";
import { scratch } from "../process/kit.ts";

function fileOf(text) {
  const file = join(scratch(), "output");
  writeFileSync(file, text);
  return file;
}

async function linesOf(file) {
  const all = [];
  for await (const line of readLines(file)) all.push(line);
  return all;
}

test("a tail starts at a whole character", async () => {
  expect(await readTail(fileOf("가나다"), 7)).toBe("나다");
  expect(await readTail(fileOf("가나다"), 100)).toBe("가나다");
});

test("a tail is read from a file too large to load", async () => {
  const file = fileOf("");
  truncateSync(file, 5 * 2 ** 30);
  appendFileSync(file, "the end");
  expect(await readTail(file, 3)).toBe("end");
});

test("lines end at LF or CRLF and nowhere else, however long they are", async () => {
  const long = "가".repeat(100_000);
  expect(await linesOf(fileOf(`a\r\n\n${long}\nb\u2028c\rd`))).toEqual(["a", "", long, "b\u2028c\rd"]);
});

test("a missing file is empty", async () => {
  const file = join(scratch(), "missing");
  expect([await readTail(file, 10), await linesOf(file)]).toEqual(["", []]);
});

test("a line of JSON that holds a Unicode line separator is read whole", async () => {
  const bytes = Buffer.from(`${JSON.stringify({ text: "one\u2028two" })}\n`);
  const middle = bytes.indexOf("\u2028") + 1;
  const output = Readable.from([bytes.subarray(0, middle), bytes.subarray(middle)]);

  const messages = await Readable.from(readJsonLines(output, z.unknown())).toArray();

  expect(messages).toEqual([{ text: "one\u2028two" }]);
});
