// Node takes longer to load a few hundred small modules than `status` takes to run, so the binary is a bundle of them.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { licencesOf } from "./licences.mjs";

const { dependencies, peerDependencies, bin } = JSON.parse(readFileSync("package.json", "utf8"));

/** What every command loads. The other packages stay outside, and are loaded when they are needed. */
const INLINED = ["commander", "jsonc-parser", "node-diff3", "p-limit", "picomatch", "tinyglobby", "zod"];

const common = {
  outdir: "dist/bin",
  bundle: true,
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
};

/** Leaves out the code that only the other commands load. */
const statusAlone = {
  name: "status-alone",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\./ }, ({ kind, path }) =>
      kind === "dynamic-import" && !path.endsWith("actions/status.ts") ? { external: true } : undefined,
    ),
};

rmSync("dist/bin", { recursive: true, force: true });
const [{ metafile }] = await Promise.all([
  build({ ...common, entryPoints: { main: "src/cli/main.ts" }, splitting: true }),
  // Prompts and scripts call `status` all the time, so it gets one small file in place of thirty shared chunks.
  build({ ...common, entryPoints: { status: "src/cli/main.ts" }, minify: true, plugins: [statusAlone] }),
]);
writeFileSync("dist/bin/licenses.txt", licencesOf(Object.keys(metafile.inputs)));
const launcher = '#!/usr/bin/env node\nawait import(process.argv[2] === "status" ? "./status.js" : "./main.js");\n';
writeFileSync(bin.landfall, launcher, { mode: 0o755 });
