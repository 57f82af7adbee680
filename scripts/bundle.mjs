// Node takes longer to load a few hundred small modules than `status` takes to run, so the binary is a bundle of them.
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { licencesOf } from "./licences.mjs";

const { dependencies, peerDependencies, bin } = JSON.parse(readFileSync("package.json", "utf8"));

/** What every command loads. The other packages stay outside, and are loaded when they are needed. */
const INLINED = ["commander", "jsonc-parser", "node-diff3", "p-limit", "picomatch", "tinyglobby", "zod"];

rmSync("dist/bin", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { landfall: "src/cli/main.ts" },
  outdir: "dist/bin",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !INLINED.includes(name)),
  // For the CommonJS packages among them.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  metafile: true,
  logLevel: "warning",
});
writeFileSync("dist/bin/licenses.txt", licencesOf(Object.keys(metafile.inputs)));
chmodSync(bin.landfall, 0o755);
