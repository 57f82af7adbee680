import { join } from "node:path";
import { expect, test } from "vitest";
import { runInteractively } from "../../../src/adapters/agents/program/interact.ts";
import { toShellArgv } from "../../../src/lib/shell.ts";
import { MAX_OUTPUT_BYTES } from "../../../src/platform/process/output/limit.ts";
import { supervised, until } from "../../platform/process/kit.ts";

test("an interaction that falls behind reads all that the program printed past the size limit", async () => {
  const { folder, run } = supervised();
  const [log, bytes] = [join(folder, "out"), MAX_OUTPUT_BYTES + 1];
  const command = {
    argv: toShellArgv(`head -c ${bytes} /dev/zero`),
    cwd: folder,
    stdout: log,
    stderr: log,
    timeoutMs: 60_000,
  };

  let isTrimDue = false;
  const noteTrim = ({ untilRead, ...rest }) =>
    run({
      ...rest,
      untilRead() {
        isTrimDue = true;
        return untilRead();
      },
    });

  const outcome = await runInteractively(noteTrim, command, async (_input, output) => {
    await until(() => isTrimDue);
    return output.reduce((heard, piece) => heard + piece.length, 0);
  });

  expect(outcome).toMatchObject({ answer: bytes });
});
