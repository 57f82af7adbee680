// Bundles the page into dist/web, beside the licences of the libraries that are in it.
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^licen[cs]e/i;

/** The page shares pure functions with the terminal, from files whose other exports need Node. */
const withoutNode = {
  name: "without-node",
  setup: ({ onResolve }) => onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false })),
};

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { page: "web/main.tsx", index: "web/index.html", icon: "web/icon.svg" },
  outdir: "dist/web",
  loader: { ".html": "copy", ".svg": "copy" },
  bundle: true,
  minify: true,
  format: "esm",
  // The Markdown parser's build for browsers decodes entities through innerHTML, which the page's policy forbids.
  conditions: ["worker"],
  banner: { js: "/*! The licences of the bundled libraries are in licenses.txt. */" },
  plugins: [withoutNode],
  metafile: true,
});

const { imports, inputs } = metafile.outputs["dist/web/page.js"];
if (imports.length > 0) throw new Error(`The page uses ${imports.map(({ path }) => path)}, which no browser has.`);

async function licenceOf(folder) {
  const read = (name) => readFile(join(root, folder, name), "utf8");
  const { name, version } = JSON.parse(await read("package.json"));
  const file = (await readdir(join(root, folder))).find((entry) => LICENCE_FILE.test(entry));
  if (!file) throw new Error(`${name} is bundled into the page, and has no licence file.`);
  return `${name} ${version}\n\n${await read(file)}`;
}

const folders = new Set(Object.keys(inputs).flatMap((path) => path.match(PACKAGE_FOLDER)?.[0] ?? []));
// Dagre's own bundle holds it.
folders.add("node_modules/@dagrejs/graphlib");
const licences = await Promise.all([...folders].sort().map(licenceOf));
await writeFile(join(root, "dist/web/licenses.txt"), licences.join(`\n${"-".repeat(80)}\n\n`));
