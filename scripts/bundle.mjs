// Node takes longer to load a few hundred small modules than `status` takes to run, so the binary is a bundle of them.
import { chmodSync, copyFileSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

const { dependencies, peerDependencies, bin } = JSON.parse(readFileSync("package.json", "utf8"));
/** Every command needs it, and it is a hundred modules by itself. */
const INLINED = "zod";

rmSync("dist/bin", { recursive: true, force: true });
await build({
  entryPoints: { landfall: "src/cli/main.ts" },
  outdir: "dist/bin",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => name !== INLINED),
  logLevel: "warning",
});
copyFileSync(`node_modules/${INLINED}/LICENSE`, `dist/bin/LICENSE.${INLINED}`);
chmodSync(bin.landfall, 0o755);
