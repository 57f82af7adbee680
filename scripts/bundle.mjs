// Node takes longer to load a few hundred small modules than `status` takes to run, so the binary is a bundle of them.
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild";
import { licencesOf } from "./licences.mjs";

const { dependencies, peerDependencies, bin } = JSON.parse(readFileSync("package.json", "utf8"));

/** What every command loads. The other packages stay outside, and are loaded when they are needed. */
const INLINED = ["commander", "jsonc-parser", "node-diff3", "p-limit", "picomatch", "tinyglobby", "zod"];

const common = {
  outdir: "dist/bin",
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !INLINED.includes(name)),
  logLevel: "warning",
};

const everyCommand = {
  entryPoints: { main: "src/cli/main.ts" },
  format: "esm",
  splitting: true,
  // For the CommonJS packages among them.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  metafile: true,
};

/** A function for the launcher to call, since V8 can keep a script's compiled code and not a module's. */
const statusAlone = {
  entryPoints: { status: "src/cli/main.ts" },
  format: "cjs",
  banner: { js: '(function (require, __filename) { "use strict";' },
  footer: { js: "})" },
  define: { "import.meta.url": "__filename" },
  supported: { "dynamic-import": false },
  minify: true,
  plugins: [{ name: "without-other-commands", setup: ({ onResolve }) => onResolve({ filter: /^\./ }, leaveOut) }],
};

function leaveOut({ kind, path }) {
  return kind === "dynamic-import" && !path.endsWith("actions/status.ts") ? { external: true } : undefined;
}

/** V8 would leave each function until its first call, and takes no code that was saved under other flags. */
function compiled(source) {
  setFlagsFromString("--no-lazy");
  const script = new Script(source);
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

rmSync("dist/bin", { recursive: true, force: true });
const [{ metafile }] = await Promise.all([everyCommand, statusAlone].map((each) => build({ ...common, ...each })));
writeFileSync("dist/bin/licenses.txt", licencesOf(Object.keys(metafile.inputs)));
writeFileSync("dist/bin/status.cache", compiled(readFileSync("dist/bin/status.js", "utf8")));
copyFileSync("scripts/launcher.cjs", bin.landfall);
