import * as jsonc from "jsonc-parser";
import { LineCounter } from "yaml";
import { createError, type PlanProblem } from "../model.ts";

export const JSON_START = /^\s*(?:\[\s*)?\{/;

/** A JSON plan whose nodes know their place in the text as saved. */
export interface JsonSource {
  text: string;
  /** The root is undefined if the text is not valid JSON. */
  root: jsonc.Node | undefined;
  findLine(offset: number): number;
  problems: PlanProblem[];
}

export function parseJsonSource(saved: string): JsonSource {
  // Replacing the BOM with a space keeps every offset valid.
  const text = saved.replace(/^\uFEFF/, " ");
  const findLine = createLineFinder(text);
  const errors: jsonc.ParseError[] = [];
  const root = jsonc.parseTree(text, errors, { allowTrailingComma: true });
  const [broken] = errors;
  if (!broken) return { text, root, findLine, problems: [] };
  const message = `This is not valid JSON (${jsonc.printParseErrorCode(broken.error)}). Fix it here.`;
  return { text, root: undefined, findLine, problems: [createError(findLine(broken.offset), message)] };
}

export function createLineFinder(text: string): (offset: number) => number {
  const lines = new LineCounter();
  for (const { index } of text.matchAll(/^|(?<=\n)/g)) lines.addNewLine(index);
  return (offset) => lines.linePos(offset).line;
}

export function getNodeEnd(node: jsonc.Node): number {
  return node.offset + node.length;
}
