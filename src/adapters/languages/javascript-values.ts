import type { HollowContext } from "./language.ts";
import {
  findChild,
  getField,
  listChildNodes,
  listParts,
  mentionsAny,
  type Node,
  type Replacement,
  readFieldText,
  replaceParts,
} from "./nodes.ts";

export type ScriptContext = HollowContext & { isTyped: boolean };

const EMPTY_LITERALS: Record<string, string> = {
  array: "[]",
  false: "false",
  number: "0",
  regex: "/(?!)/",
  string: '""',
  template_string: '""',
  true: "false",
  unary_expression: "0",
  binary_expression: "0",
};

/** Stands in for a value of unknown kind. It can be called or extended, and has every method. */
const INERT = `new Proxy(function () {}, { get: (target, key) => key in target || key === "then" || typeof key === "symbol" ? target[key] : () => {} })`;

const REFERENCE = /^(await )?(require|import|createRequire|Symbol(\.for)?)\(|^(import\.meta\.)?[\w$]+$/;
const WRAPPER = /^(as|satisfies|parenthesized|non_null)_expression$/;

export const isFunction = ({ type }: Node): boolean =>
  /^(generator_|arrow_)?function(_declaration|_expression)?$|^method_definition$/.test(type);

export const isClass = ({ type }: Node): boolean => /^(abstract_)?class(_declaration)?$/.test(type);

const findScope = (node: Node) => {
  if (node.type === "object") return node;
  return isClass(node) || /^(internal_module|enum_declaration)$/.test(node.type) ? getField(node, "body") : undefined;
};

/** A hollow decorator would throw as the file loads. */
const dropHollowDecorators = (node: Node, { added }: HollowContext) =>
  listChildNodes(node)
    .filter((child) => child.type === "decorator" && mentionsAny(child, added))
    .map((decorator): Replacement => [decorator, ""]);

export function hollowValue(node: Node, context: ScriptContext): string {
  if (isFunction(node)) return hollowFunction(node, context);
  const scope = findScope(node);
  if (scope) {
    const members = `{\n${context.writeScope(undefined, scope)}}`;
    return replaceParts(node, [scope, members], ...dropHollowDecorators(node, context));
  }
  const inner = findInnerValue(node);
  if (inner) return replaceParts(node, [inner, hollowValue(inner, context)]);
  if (!EMPTY_LITERALS[node.type] && REFERENCE.test(node.text)) return node.text;

  const collection = node.text.match(/^new (Weak)?(Map|Set)\b/)?.[0];
  const empty = context.standIn(EMPTY_LITERALS[node.type] ?? (collection ? `${collection}()` : INERT));
  // The branch that is never taken gives the value its type.
  return context.isTyped ? `(false ? ${node.text} : ${empty} as never)` : empty;
}

/** Finds the value that a node wraps or assigns. */
function findInnerValue(node: Node) {
  if (WRAPPER.test(node.type)) return listParts(node)[0];
  if (node.type === "assignment_expression") return getField(node, "right");
  return /^(pair|variable_declarator)$|field_definition$/.test(node.type) ? getField(node, "value") : undefined;
}

export function hollowFunction(node: Node, context: ScriptContext): string {
  const body = getField(node, "body");
  // A pattern would throw on the undefined that another hollow returns.
  const parameters = context.isTyped ? [] : listParts(getField(node, "parameters"));
  return replaceParts(
    node,
    [body, context.standIn(`{${writeHollowBody(node, body, context)}}`)],
    ...parameters.flatMap((part, index): Replacement[] =>
      part.type.endsWith("t_pattern") ? [[part, `_${index}`]] : [],
    ),
    ...dropHollowDecorators(node, context),
  );
}

function writeHollowBody(node: Node, body: Node | undefined, { isTyped }: ScriptContext) {
  if (readFieldText(node, "name") === "constructor") {
    const index = listParts(body).findIndex(({ text }) => /^super\s*\(/.test(text));
    // A later call may use the constructor's variables.
    return index > 0 ? "super(...arguments);" : (listParts(body)[index]?.text ?? "");
  }
  if (!isTyped || getField(node, "return_type") || !body) return "";
  // The code that is never reached gives the function its return type.
  const code = body.type === "statement_block" ? body.text.slice(1, -1) : `return ${body.text};`;
  return ` if (1 as number) return undefined as never; ${code} `;
}

/** Writes a value as the base has it, with the members and parameters that the task gave it. */
export function restoreValue(before: Node, after: Node | undefined, context: ScriptContext): string {
  if (!after) return before.text;
  if (isFunction(before) && isFunction(after)) return context.isTyped ? retype(before, after) : before.text;
  if (before.type !== after.type) return before.text;
  const scope = findScope(before);
  if (scope) return replaceParts(before, [scope, `{\n${context.writeScope(scope, findScope(after))}}`]);
  const [old, now] = [before, after].map(findInnerValue);
  return replaceParts(before, [old, old ? restoreValue(old, now, context) : ""], takeField(before, after, "type"));
}

const takeField = (before: Node, after: Node, field: string): Replacement => [
  getField(after, field) && getField(before, field),
  readFieldText(after, field),
];

/** Gives a function the types that its tests call it with. It keeps its parameters' names and defaults. */
function retype(before: Node, after: Node) {
  const [olds, news] = [listParts(getField(before, "parameters")), listParts(getField(after, "parameters"))];
  const write = (old: Node | undefined, now: Node | undefined, index: number) => {
    const type = readFieldText(now ?? old, "type");
    if (!old) return now?.text.startsWith("...") ? `..._${index}${type}` : `_${index}?${type}`;
    const head = old.text.slice(0, (getField(old, "pattern") ?? old).endIndex - old.startIndex);
    const fallback = readFieldText(old, "value");
    const isOptional = !fallback && !head.startsWith("...") && (!now || findChild(now, "?") || getField(now, "value"));
    return `${head}${isOptional ? "?" : ""}${type}${fallback && ` = ${fallback}`}`;
  };
  const count = olds.at(-1)?.text.startsWith("...") ? olds.length : Math.max(olds.length, news.length);
  const list = Array.from({ length: count }, (_, index) => write(olds[index], news[index], index)).join(", ");
  return replaceParts(
    before,
    [getField(before, "type_parameters"), ""],
    [getField(before, "parameters"), `${readFieldText(after, "type_parameters")}(${list})`],
    takeField(before, after, "return_type"),
  );
}
