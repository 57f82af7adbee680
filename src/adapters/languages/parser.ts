import { createRequire } from "node:module";
import { extname } from "node:path";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { AsyncCache } from "../../lib/index.ts";
import { goLanguage } from "./go.ts";
import { javaLanguage } from "./java.ts";
import { javascriptLanguage, typescriptLanguage } from "./javascript.ts";
import type { Language } from "./language.ts";
import { listChildNodes, type Node } from "./nodes.ts";
import { pythonLanguage } from "./python.ts";

/** A text of more characters than this is not parsed. */
export const MAX_SOURCE_LENGTH = 500_000;

const GRAMMARS = [
  { name: "javascript", extensions: [".js", ".jsx", ".mjs", ".cjs"], language: javascriptLanguage },
  { name: "typescript", extensions: [".ts", ".mts", ".cts"], language: typescriptLanguage },
  { name: "tsx", extensions: [".tsx"], language: typescriptLanguage },
  { name: "python", extensions: [".py"], language: pythonLanguage },
  { name: "go", extensions: [".go"], language: goLanguage },
  { name: "java", extensions: [".java"], language: javaLanguage },
];

const runtime = new AsyncCache<typeof TreeSitter>(1);
const parsers = new AsyncCache<TreeSitter.Parser>(GRAMMARS.length);

const findGrammar = (path: string) => GRAMMARS.find(({ extensions }) => extensions.includes(extname(path)));

export const isSupportedSource = (path: string): boolean => findGrammar(path) !== undefined;

interface ParsedSource {
  root: Node;
  language: Language;
}

/** Returns nothing for a text that is too long, has a syntax error, or is in another language. */
export type Parse = (path: string, text: string) => Promise<ParsedSource | undefined>;

/** Lends a parser, and then frees its trees, which the garbage collector cannot reach. */
export async function withParser<T>(use: (parse: Parse) => Promise<T>): Promise<T> {
  const trees: TreeSitter.Tree[] = [];
  try {
    return await use(async (path, text) => {
      const grammar = findGrammar(path);
      if (!grammar || text.length > MAX_SOURCE_LENGTH) return undefined;
      const tree = (await parsers.get(grammar.name, () => loadParser(grammar.name))).parse(text);
      if (!tree) return undefined;
      trees.push(tree);
      return hasSyntaxError(tree.rootNode) ? undefined : { root: tree.rootNode, language: grammar.language };
    });
  } finally {
    for (const tree of trees) tree.delete();
  }
}

export const isParsable = (path: string, text: string): Promise<boolean> =>
  withParser(async (parse) => (await parse(path, text)) !== undefined);

async function loadParser(grammar: string) {
  const require = createRequire(import.meta.url);
  const { Parser, Language } = await runtime.get("tree-sitter", async () => {
    const library: typeof TreeSitter = require("#parsers/tree-sitter.cjs");
    await library.Parser.init();
    return library;
  });
  return new Parser().setLanguage(await Language.load(require.resolve(`#parsers/tree-sitter-${grammar}.wasm`)));
}

function hasSyntaxError(node: Node): boolean {
  if (!node.hasError || isGrammarGap(node)) return false;
  return node.isError || node.isMissing || listChildNodes(node).some(hasSyntaxError);
}

/** TypeScript's grammar stumbles over some valid types, which are only ever copied, and over `export type *`. */
const isGrammarGap = ({ type, text, parent, nextSibling }: Node) =>
  ["object_type", "type_alias_declaration"].includes(type) ||
  (type === "interface_body" && parent?.childForFieldName("name")?.type === "type_identifier") ||
  (text === "type" && nextSibling?.type === "*");
