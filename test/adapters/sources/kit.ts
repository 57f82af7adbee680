import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { readSources } from "../../../src/adapters/sources/read-sources.ts";
import { parseConfig } from "../../../src/config/parse.ts";
import { scratch } from "../../platform/process/kit.ts";
import { writeFiles } from "../../support/script.ts";

/** A home folder with a project in it, and a way to read sources from there. */
export function createProject(config = {}, env = {}) {
  const home = scratch();
  const root = join(home, "shop");
  mkdirSync(root);
  const context = {
    config: parseConfig(JSON.stringify(config)),
    env: { HOME: home, ...env },
    cwd: root,
    root,
    cache: join(home, "cache"),
    signal: new AbortController().signal,
    known: [],
  };
  const readAll = (addresses, change = {}) => readSources(addresses, { ...context, ...change });
  return {
    ...context,
    readAll,
    read: async (address, change = {}) => (await readAll([address], change))[0],
    /** The cause and the hint of the error that reading gives. */
    refusal: (address, change = {}) =>
      readAll([address].flat(), change).then(
        () => "no error",
        (error) => `${error.message} ${error.hint}`,
      ),
    write(path, content) {
      writeFiles(root, { [path]: content });
      return path;
    },
  };
}

/** A PDF with one line of text on each page. */
export function pdf(...lines) {
  const font = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>";
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${lines.length} /Kids [${lines.map((_, at) => `${3 + 2 * at} 0 R`).join(" ")}] >>`,
    ...lines.flatMap((line, at) => {
      const drawing = line && `BT /F 12 Tf 20 700 Td (${line}) Tj ET`;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] ${font} /Contents ${4 + 2 * at} 0 R >>`,
        `<< /Length ${drawing.length} >>\nstream\n${drawing}\nendstream`,
      ];
    }),
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join("");
  return `%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF\n`;
}
