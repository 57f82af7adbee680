import { copyFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { listPathsIn } from "../../../platform/files/index.ts";
import { dropOptions, findOwnEnd, readOption } from "../arguments.ts";
import { listClasses } from "../choosing/classes.ts";
import type { TestRunner } from "./runner.ts";

export const DOTNET: TestRunner = {
  name: ".NET",
  programs: { dotnet: '"test "*' },
  choose({ args }, files) {
    const filter = listClasses(files, /\.cs$/)
      .map((name) => `FullyQualifiedName~${name}`)
      .join("|");
    if (!filter) return undefined;
    const own = readOption(args, "--filter");
    return dropOptions(args, /^--filter$/).toSpliced(1, 0, "--filter", own ? `(${own})&(${filter})` : filter);
  },
  launch({ command, args, report }) {
    // Microsoft.Testing.Platform refuses --logger, and writes TRX only through a package of the project's.
    if (readGlobalJson(resolve()).includes("Microsoft.Testing.Platform")) return undefined;
    const own = readOption(args, "--results-directory");
    const folder = own ?? `${report}.results`;
    const earlier = listPathsIn(folder);
    const flags = [...(own ? [] : ["--results-directory", folder]), "--logger", "trx"];
    return {
      argv: [...command, ...args.toSpliced(findOwnEnd(args), 0, ...flags)],
      // Each project and each framework writes a file of its own.
      finish() {
        const written = listPathsIn(folder).filter((path) => path.endsWith(".trx") && !earlier.includes(path));
        for (const [index, path] of written.entries()) copyFileSync(path, index ? `${report}.${index}.report` : report);
        rmSync(`${report}.results`, { recursive: true, force: true });
      },
    };
  },
};

function readGlobalJson(folder: string): string {
  const path = join(folder, "global.json");
  if (existsSync(path)) return readFileSync(path, "utf8");
  return dirname(folder) === folder ? "" : readGlobalJson(dirname(folder));
}
