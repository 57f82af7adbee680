import { join } from "node:path";
import { expect, test } from "vitest";
import {
  formatTranscript,
  readAgentActivity,
  TranscriptFormatter,
} from "../../../src/adapters/agents/transcript/format.ts";
import { readLines } from "../../../src/platform/files/large-files.ts";
import { scratch } from "../../platform/process/kit.ts";
import { writeFiles } from "../../support/script.ts";
import { done, setUp } from "./kit.ts";

function activity(files) {
  const folder = scratch();
  writeFiles(folder, files);
  return readAgentActivity(join(folder, "turn.out"));
}

const jsonLines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");
const claude = (type, block) => ({ type, message: { content: [block] } });
const chunk = (text) => ({
  jsonrpc: "2.0",
  method: "session/update",
  params: { update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text } } },
});

test.each(["claude", "codex", "gemini"])("a turn of %s can be followed and read", async (choice) => {
  const { turn, context } = await setUp(choice);
  const file = `${context.transcript}.out`;
  await turn(async ({ results }) => {
    if (results.length === 0) return { shell: "cat a.txt" };
    await expect.poll(() => readAgentActivity(file), { timeout: 20_000 }).toBe("$ cat a.txt");
    return done;
  });

  const texts = [];
  for await (const text of formatTranscript(readLines(file))) texts.push(text);
  expect(texts.join("\n")).toMatch(/^\$ cat a\.txt\n {2}\| hello\n[\s\S]*status.*done/m);
  expect(texts.join("\n")).not.toMatch(/type|jsonrpc/);
});

test("a file is named from the worktree, and a line that is half written is not shown", async () => {
  const edit = { type: "tool_use", name: "Edit", input: { file_path: "/my home/shop-1/worktrees/2/src/a.ts" } };
  expect(await activity({ "turn.out": `${jsonLines(claude("assistant", edit))}{"type":"assi` })).toBe(
    "editing src/a.ts",
  );
});

test("what is said in fragments is put together", async () => {
  expect(await activity({ "turn.out": jsonLines(chunk("Looking at"), chunk(" the"), chunk(" tests")) })).toBe(
    "Looking at the tests",
  );
});

test("a command agent's last line is its activity, on either stream", async () => {
  expect(await activity({})).toBeUndefined();
  expect(await activity({ "turn.out": "one\n\x1b[31m둘\x1b[0m\r\n\n" })).toBe("둘");
  expect(await activity({ "turn.out": "", "turn.err": "thinking hard\n" })).toBe("thinking hard");
});

test("of a long output only the end is shown", () => {
  const content = Array.from({ length: 100 }, (_, i) => i + 1).join("\n");
  const shown = new TranscriptFormatter()
    .read(JSON.stringify(claude("user", { type: "tool_result", content })))
    .split("\n");
  expect([shown.length, shown[0], shown.at(-1)]).toEqual([7, "  | … the last 6 of 100 lines", "  | 100"]);
});
