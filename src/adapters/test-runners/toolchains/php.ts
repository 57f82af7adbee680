import * as z from "zod";
import type { DetectedProject } from "../detection.ts";
import { hasFile, type ProjectFolder, readManifestFile } from "../project-folder.ts";

const entriesSchema = z.record(z.string(), z.unknown()).catch({});
const composerSchema = z.object({ scripts: entriesSchema, "require-dev": entriesSchema });

export function detectPhp(folder: ProjectFolder): DetectedProject | undefined {
  const isConfigured = hasFile(folder, "phpunit{.xml,.xml.dist,.dist.xml}");
  if (!hasFile(folder, "composer.json")) return isConfigured ? { runner: "PHPUnit", test: "phpunit" } : undefined;
  const { scripts, "require-dev": tools } = readManifestFile(folder, "composer.json", JSON.parse, composerSchema);
  if (!isConfigured && !tools["phpunit/phpunit"]) return undefined;
  // Composer starts `@php` by its full path, where no shim sees it.
  const runsPhpunit = typeof scripts.test === "string" && /^(?:\S*\/)?phpunit\b/.test(scripts.test);
  const usesPhpstan = hasFile(folder, "phpstan*.neon*") && Object.keys(tools).some((name) => name.includes("stan"));
  return {
    runner: "PHPUnit",
    setup: "composer install --no-interaction",
    checks: usesPhpstan ? { types: "vendor/bin/phpstan analyse --no-progress" } : {},
    test: runsPhpunit ? "composer test" : `vendor/bin/${tools["pestphp/pest"] ? "pest" : "phpunit"}`,
  };
}
