import { parse as parseJsonc } from "jsonc-parser";
import * as z from "zod";
import type { DetectedProject } from "../detection.ts";
import { isInFreshWorktree, type ProjectFolder, readManifestFile } from "../project-folder.ts";

const denoSchema = z.object({ tasks: z.record(z.string(), z.unknown()).default({}) }).prefault({});

export function detectDeno(folder: ProjectFolder): DetectedProject | undefined {
  const [config] = folder.find("deno.json{,c}");
  // Many Node packages have a deno.json only to be published with it.
  if (!config || /"test"\s*:/.test(folder.read("package.json"))) return undefined;
  const { tasks } = readManifestFile(folder, config, (text) => parseJsonc(text), denoSchema);
  return {
    runner: "Deno",
    setup: `deno install ${isInFreshWorktree(folder, "deno.lock") ? "--frozen" : "--no-lock"}`,
    test: tasks.test ? "deno task test" : "deno test --allow-all",
  };
}
