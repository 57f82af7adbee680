import {
  hollowFunction,
  hollowValue,
  isClass,
  isFunction,
  restoreValue,
  type ScriptContext,
} from "./javascript-values.ts";
import type { HollowContext, Language } from "./language.ts";
import {
  findChild,
  getField,
  listDescendants,
  listParts,
  type Node,
  type Replacement,
  readFieldText,
  replaceParts,
  toCompactText,
} from "./nodes.ts";

const TYPE = /^(interface_|type_alias_|ambient_)declaration$|_signature$/;
const VARIABLES = /^(lexical|variable)_declaration$/;
const EXPORTED = /^(module\.)?exports\b|\.prototype\b/;

function createLanguage(isTyped: boolean): Language {
  return {
    listDeclarations: (scope) => listParts(scope).filter(({ type }) => type !== "decorator"),
    listNames,
    identify,
    findMembers: (node) => (isClass(unwrap(node)) ? getField(unwrap(node), "body") : undefined),
    hollow: (after, context) => hollow(after, { ...context, isTyped }),
    restore: (before, after, context) => restore(before, after, { ...context, isTyped }),
    format(text, { type, parent }) {
      if (parent?.type === "object" || parent?.type === "enum_body") return `${text},`;
      return /^(method_definition|hash_bang_line)$/.test(type) || text.endsWith(";") ? text : `${text};`;
    },
    skipTypeCheck: (text) => (isTyped ? text.replace(/^\uFEFF?(#!.*\r?\n)?/, "$&// @ts-nocheck\n") : text),
    skipCall: (statement) => `if (false) ${statement}`,
    negate: (condition) => `!(${condition})`,
    refusesWrongTypes: false,
  };
}

export const javascriptLanguage = createLanguage(false);
export const typescriptLanguage = createLanguage(true);

/** Returns what a statement exports or evaluates. */
function unwrap(node: Node): Node {
  if (node.type === "expression_statement") return listParts(node)[0] ?? node;
  if (node.type !== "export_statement") return node;
  return getField(node, "declaration") ?? getField(node, "value") ?? node;
}

const readName = (node: Node) =>
  (getField(node, "name") ?? getField(node, "key") ?? getField(node, "property"))?.text ??
  (node.type.endsWith("property_identifier") ? node.text : "");

const listBindings = (node: Node) =>
  listDescendants(node, "identifier", "shorthand_property_identifier_pattern")
    .filter(({ nextSibling }) => nextSibling?.type !== "as")
    .map(({ text }) => text);

function listLocalNames(node: Node): string[] {
  if (node.type === "import_statement") return listBindings(node);
  if (node.type === "variable_declarator") return listBindings(getField(node, "name") ?? node);
  if (VARIABLES.test(node.type)) return listParts(node).flatMap(listLocalNames);
  return TYPE.test(node.type) ? [] : [readName(node)].filter(Boolean);
}

function listNames(node: Node): string[] {
  const inner = unwrap(node);
  const names = listLocalNames(inner);
  if (node.type !== "export_statement") return names;
  if (findChild(node, "default")) return [...names, "export default"];
  const specifiers = listParts(findChild(node, "export_clause"));
  const exported = specifiers.map((specifier) => readFieldText(specifier, "alias") || readName(specifier));
  return [...names, ...[...names, ...exported].map((name) => `export ${name}`)];
}

function identify(node: Node): string {
  const inner = unwrap(node);
  if (inner.type === "assignment_expression") return `${readFieldText(inner, "left")} =`;
  if (inner.type === "hash_bang_line") return inner.type;
  if (/^(interface|type_alias)_/.test(inner.type)) return `type ${readName(inner)}`;
  const names = listNames(node);
  if (names.length === 0 || node.type === "import_statement" || findChild(node, "export_clause")) {
    return toCompactText(node).replace(/;$/, "");
  }
  return [...["static", "get", "set"].filter((word) => findChild(node, word)), ...names].join(" ");
}

/** Writes a new statement or member so that it declares what it did, and does nothing. */
function hollow(node: Node, context: ScriptContext): string {
  const inner = unwrap(node);
  if (node.type === "import_statement" || findChild(node, "export_clause")) return dropTakenNames(node, context);
  if (node.type === "export_statement") return hollowExport(node, inner, context);
  if (inner !== node) return hollowExpressionStatement(node, inner, context);
  if (TYPE.test(node.type)) return node.text;
  if (node.type === "method_definition") return hollowFunction(node, context);
  if (VARIABLES.test(node.type)) return hollowVariables(node, context);
  if (listLocalNames(node).some((name) => context.taken.has(name))) return "";
  if (isFunction(node) || isClass(node) || node.type === "internal_module") return hollowValue(node, context);
  if (/_statement$|_block$/.test(node.type)) return context.standIn("");
  // What is left is a member of a class, an object or an enumeration.
  const value = node.type === "enum_assignment" ? undefined : getField(node, "value");
  return value ? replaceParts(node, [value, hollowValue(value, context)]) : node.text;
}

/** An expression is left out, unless it declares something: an export, a function, a namespace or "use strict". */
function hollowExpressionStatement(node: Node, expression: Node, context: ScriptContext): string {
  const value = expression.type === "assignment_expression" ? getField(expression, "right") : undefined;
  if (value && (EXPORTED.test(readFieldText(expression, "left")) || isFunction(value))) {
    return replaceParts(node, [value, hollowValue(value, context)]);
  }
  return /^(string|internal_module)$/.test(expression.type) ? hollow(expression, context) : context.standIn("");
}

function hollowVariables(node: Node, context: ScriptContext): string {
  const declarators = listParts(node).flatMap((declarator) => hollowVariable(declarator, context) || []);
  return declarators.length > 0 ? `${node.firstChild?.text} ${declarators.join(", ")}` : "";
}

/** A name that the base already declares keeps its value, and only gains the export. */
function hollowExport(node: Node, inner: Node, context: ScriptContext) {
  if (inner === node) return node.text;
  const isDefault = findChild(node, "default") !== undefined;
  if (isDefault && context.taken.has("export default")) return hollow(inner, context);
  const text = getField(node, "value") ? hollowValue(inner, context) : hollow(inner, context);
  const exports = listLocalNames(inner)
    .filter((name) => context.taken.has(name) && (isDefault || !context.taken.has(`export ${name}`)))
    .map((name) => `export { ${name}${isDefault ? " as default" : ""} };`);
  return [...exports, text && `export ${isDefault ? "default " : ""}${text}`].filter(Boolean).join("\n");
}

function hollowVariable(declarator: Node, context: ScriptContext) {
  const [pattern, value] = [getField(declarator, "name"), getField(declarator, "value")];
  const names = listLocalNames(declarator).filter((name) => !context.taken.has(name));
  if (names.length === 0) return "";
  if (!value) return declarator.text;
  const text = hollowValue(value, context);
  if (pattern?.type === "identifier") return replaceParts(declarator, [value, text]);
  if (pattern?.type !== "object_pattern" || text !== value.text) return names.map((name) => `${name} = ${text}`).join();
  const parts = listParts(pattern).filter((part) => listBindings(part).some((name) => names.includes(name)));
  return `{ ${parts.map((part) => part.text).join(", ")} } = ${text}`;
}

/** Declaring or exporting a name twice is a syntax error. */
function dropTakenNames(statement: Node, { taken }: HollowContext) {
  const isImport = statement.type === "import_statement";
  const isNew = (part: Node) =>
    isImport
      ? !listBindings(part).some((name) => taken.has(name))
      : !taken.has(`export ${readFieldText(part, "alias") || readName(part)}`);
  const write = (part: Node): string => {
    if (!/^(import_clause|named_imports|export_clause)$/.test(part.type)) return isNew(part) ? part.text : "";
    const list = listParts(part).map(write).filter(Boolean).join(", ");
    return list && part.type !== "import_clause" ? `{ ${list} }` : list;
  };
  const clause = listParts(statement).find(({ type }) => type.endsWith("_clause"));
  const text = clause && write(clause);
  return text === "" ? "" : replaceParts(statement, [clause, text ?? ""]);
}

function restore(before: Node, after: Node, context: ScriptContext): string {
  const [old, now] = [unwrap(before), unwrap(after)];
  if (before.text === after.text || TYPE.test(now.type)) return after.text;
  if (!VARIABLES.test(old.type)) return replaceParts(before, [old, restoreValue(old, now, context)]);
  const declarators = listParts(now);
  const restored = listParts(old).map((part, at): Replacement => [part, restoreValue(part, declarators[at], context)]);
  return replaceParts(before, ...restored);
}
