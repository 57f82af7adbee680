import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { renderRunPreview } from "../../../src/cli/views/preview.ts";
import { writeFiles } from "../../support/script.ts";
import { World } from "../../support/world.ts";

async function showPreview(w) {
  await w.run({ dryRun: true });
  return renderRunPreview(w.previews[0]);
}

test("the preview says when the sandbox is turned off", async () => {
  expect(await showPreview(new World({ config: { sandbox: false } }))).toContain(
    "No sandbox, since landfall.yaml turns it off",
  );
});

test.runIf(process.platform === "darwin")("on macOS the preview says how to turn the sandbox on", async () => {
  expect(await showPreview(new World())).toContain("sandbox: true");
});

describe.runIf(process.platform === "linux")("on Linux", () => {
  test("the preview says when bubblewrap is missing", async () => {
    expect(await showPreview(new World())).toContain("No sandbox, since bubblewrap is not installed");
  });

  test("the preview says why bubblewrap cannot start", async () => {
    const w = new World();
    writeFiles(w.folder, { "bin/bwrap": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied'; exit 1" });
    chmodSync(join(w.folder, "bin/bwrap"), 0o755);
    expect(await showPreview(w)).toMatch(/No sandbox.*uid map: Permission denied.*user namespaces/);
  });

  test("`sandbox: true` stops a run where there is none", async () => {
    await expect(new World({ config: { sandbox: true } }).run()).rejects.toThrow("requires a sandbox");
  });
});
