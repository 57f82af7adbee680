import { toOneLine, truncate } from "../../lib/index.ts";
import type { Language } from "./language.ts";
import { getField, listParts, type Node } from "./nodes.ts";
import { withParser } from "./parser.ts";

const MAX_LINE_LENGTH = 160;
/** In JavaScript and TypeScript, these declare no name of a value. */
const TYPE_OR_EXPORT = /^(?:export |interface |type \w|(?:module\.)?exports\b)/;
const NOT_OUTLINED = /import|package/;
const END_OF_HEAD = / ?(?:=>?|:)?;?$/;

/** Lists a file's declarations with their line numbers, and without bodies or values. Returns nothing if it cannot be parsed. */
export function outlineSource(path: string, text: string): Promise<string[] | undefined> {
  return withParser(async (parse) => {
    const parsed = await parse(path, text);
    return parsed && outlineScope(parsed.language, parsed.root, "");
  });
}

function outlineScope(language: Language, scope: Node, indent: string): string[] {
  return language.listDeclarations(scope).flatMap((node) => {
    const isNamed = language.listNames(node).length > 0 || TYPE_OR_EXPORT.test(node.text);
    if (!isNamed || NOT_OUTLINED.test(node.type)) return [];
    const members = language.findMembers(node);
    const end = members?.startIndex ?? findEndOfHead(node) ?? node.endIndex;
    const written = language.format(node.text.slice(0, end - node.startIndex).trimEnd(), node);
    const head = toOneLine(written).replace(END_OF_HEAD, "");
    const line = `${indent}${node.startPosition.row + 1}: ${truncate(head, MAX_LINE_LENGTH)}`;
    return [line, ...(members ? outlineScope(language, members, `${indent}  `) : [])];
  });
}

/** Finds where a declaration's body or value starts. A value that is a function keeps its parameters. */
function findEndOfHead(node: Node): number | undefined {
  if (/^(?:interface_declaration|type_alias_declaration)$|parameter|decorator|modifiers/.test(node.type))
    return undefined;
  const value = getField(node, "value") ?? getField(node, "right");
  const start = getField(node, "body") ?? getField(value, "body") ?? value;
  if (start) return start.startIndex;
  return listParts(node)
    .map(findEndOfHead)
    .find((end) => end !== undefined);
}
