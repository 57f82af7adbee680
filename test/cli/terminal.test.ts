import { PassThrough } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { Terminal } from "../../src/cli/terminal.ts";

test("what comes up during a question is printed after its answer", async () => {
  const keyboard = new PassThrough();
  let screen = "";
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(process, "stdin", "get").mockReturnValue(keyboard);
  for (const stream of [process.stdout, process.stderr]) {
    vi.spyOn(stream, "write").mockImplementation((text) => {
      screen += text;
      return true;
    });
  }
  const terminal = new Terminal({ canAsk: true, env: {} });

  const answer = terminal.confirm("Build these tasks?", new AbortController().signal);
  terminal.pin([{ text: "1/2 done" }], () => {});
  terminal.printAbovePinned({ text: "T1 landed" });
  terminal.print("T2 held");
  expect(screen).toBe("Build these tasks? [y/N] ");
  keyboard.write("y\n");
  expect(await answer).toBe(true);
  expect(screen).toMatch(/T1 landed\n.*T2 held\n$/s);
  expect(screen).not.toContain("1/2 done");
});
