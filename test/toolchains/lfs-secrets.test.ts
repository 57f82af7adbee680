import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../support/programs.ts";
import { builds } from "../support/script.ts";
import { World } from "../support/world.ts";

test("a secret in a file of Git LFS is a finding, for as long as its marker is there", async () => {
  const w = new World({ files: { ".env": "PAY_KEY=k9x8w7v6u5t4s3r2\n" } });
  symlinkSync(findProgram("git-lfs"), join(w.env.PATH, "git-lfs"));
  w.sh("git lfs install && git lfs track '*.csv'");
  w.commit("Track data");
  const csv = (text) => builds({ "data.csv": text });
  w.script.on("implementer", csv("key,k9x8w7v6u5t4s3r2\n"), builds(), csv("key,none\n"));
  expect((await w.run()).succeeded).toBe(true);
  const named = w.script.taken("implementer").map(({ findings }) => findings[0]?.text.includes("data.csv (PAY_KEY"));
  expect(named).toEqual([undefined, true, true]);
});
