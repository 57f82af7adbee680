import type { HollowContext, Language } from "./language.ts";
import {
  findChild,
  getField,
  listDescendants,
  listFields,
  listParts,
  mentionsAny,
  type Node,
  type Replacement,
  readFieldText,
  replaceParts,
  toCompactText,
} from "./nodes.ts";

const EMPTY_VALUES: [RegExp, string][] = [
  [/^(concatenated_)?string$/, '""'],
  [/^(integer|unary_operator)$/, "0"],
  [/^float$/, "0.0"],
  [/^(true|false|comparison_operator|not_operator)$/, "False"],
  [/^list/, "[]"],
  [/^dictionary/, "{}"],
  [/^set/, "set()"],
  [/^(tuple|expression_list)$/, "()"],
];

/** Stands in for a value of unknown kind. It can be called, and has every method. */
const INERT = `type("Hollow", (), {"__call__": lambda *a, **k: None, "__getattr__": lambda *a: lambda *a, **k: None})()`;

/** Python refuses None from these methods, or would loop for ever. */
const SPECIAL_BODIES: [RegExp, string][] = [
  [/^__(len|hash|int|index)__$/, "return 0"],
  [/^__(str|repr|format|fspath)__$/, 'return ""'],
  [/^__bool__$/, "return False"],
  [/^__(iter|await)__$/, "return iter(())"],
  [/^__(a?enter|aiter)__$/, "return self"],
  [/^__next__$/, "raise StopIteration"],
  [/^__anext__$/, "raise StopAsyncIteration"],
];

const ACCESSOR = /\.(setter|deleter)$|overload$/;
const TYPE_NAME = /^_*[A-Z]\w*[a-z]|^__(?!version)\w+__$/;
const TYPE_OR_ALIAS = /^[\w.]+$|^[\w.]*[A-Z][a-z]\w*\[|^(\w+\.)?(TypeVar|ParamSpec|TypeVarTuple|getLogger|object)\(/;

export const pythonLanguage: Language = {
  listDeclarations: listParts,
  listNames,
  identify(node) {
    if (unwrap(node).type === "string") return "docstring";
    if (!/^(function_definition|class_definition|assignment)$/.test(unwrap(node).type)) return toCompactText(node);
    const accessors = listDecorators(node).flatMap(({ text }) => text.match(ACCESSOR)?.[0] ?? []);
    return [...listNames(node), ...accessors].join(" ") || toCompactText(node);
  },
  findMembers: (node) => (unwrap(node).type === "class_definition" ? getField(unwrap(node), "body") : undefined),
  hollow,
  restore,
  format: (text, node) => `${findIndent(node)}${text}`,
  skipCall: (statement) => `if False: ${statement}`,
  negate: (condition) => `not (${condition})`,
  refusesWrongTypes: false,
};

const unwrap = (node: Node) =>
  (node.type === "expression_statement" ? listParts(node)[0] : getField(node, "definition")) ?? node;

const listDecorators = (node: Node) => listParts(node).filter(({ type }) => type === "decorator");

/** The statements of a block on one line are written below its header. */
function findIndent({ parent }: Node): string {
  if (parent?.type !== "block" || !parent.parent) return "";
  const isInline = parent.startPosition.row === parent.previousSibling?.endPosition.row;
  if (isInline) return `${" ".repeat(parent.parent.startPosition.column)}    `;
  const { text, startIndex } = parent.parent;
  return text.slice(0, parent.startIndex - startIndex).match(/[ \t]*$/)?.[0] ?? "";
}

const readImportedName = (name: Node) => readFieldText(name, "alias") || name.text;

function listNames(node: Node): string[] {
  const inner = unwrap(node);
  if (inner.type.includes("import")) return listFields(inner, "name").map(readImportedName);
  const target = getField(inner, inner.type === "assignment" ? "left" : "name");
  return target && /identifier|pattern/.test(target.type)
    ? listDescendants(target, "identifier").map(({ text }) => text)
    : [];
}

function writeBlock(before: Node | undefined, after: Node, context: HollowContext) {
  const [first] = listParts(after);
  return `\n${context.writeScope(before, after) || `${first ? findIndent(first) : ""}pass\n`}`.trimEnd();
}

/** Writes a new statement so that it declares what it did, and does nothing. */
function hollow(node: Node, context: HollowContext): string {
  const inner = unwrap(node);
  if (inner.type.includes("import")) return dropTakenImports(node, context);
  const isAccessor = listDecorators(node).some(({ text }) => ACCESSOR.test(text));
  if (!isAccessor && listNames(node).some((name) => context.taken.has(name))) return "";
  const body = getField(inner, "body");
  if (inner.type.endsWith("_definition") && body) return hollowDefinition(node, body, context);
  if (inner.type === "assignment" && listNames(node).length > 0) return hollowAssignment(inner, context);
  if (/^(if|try)_statement$/.test(node.type)) return hollowBranches(node, context);
  const isHarmless = /^(string|ellipsis|pass_statement|type_alias_statement)$/.test(inner.type);
  return isHarmless || node.text.startsWith("__all__") ? node.text : context.standIn("");
}

/** Writes a class or a function, with its decorators. */
function hollowDefinition(node: Node, body: Node, context: HollowContext): string {
  const inner = unwrap(node);
  if (/Enum\b|Flag\b/.test(readFieldText(inner, "superclasses"))) return hollowEnum(node, body, context);
  // A hollow decorator would return None in place of the function.
  const isKept = (decorator: Node) => ACCESSOR.test(decorator.text) || !mentionsAny(decorator, context.added);
  const decorators = listDecorators(node).filter(isKept);
  const isClass = inner.type === "class_definition";
  const text = isClass ? writeBlock(undefined, body, context) : hollowBody(node, body, context);
  return [...decorators.map((part) => part.text), replaceParts(inner, [body, text])].join(`\n${findIndent(node)}`);
}

/** The branches of an `if` or a `try` may declare names, as with an optional import. */
function hollowBranches(node: Node, context: HollowContext): string {
  const blocks = [node, ...listParts(node)].flatMap((part) => findChild(part, "block") ?? []);
  return replaceParts(node, ...blocks.map((block): Replacement => [block, writeBlock(undefined, block, context)]));
}

const hollowEnum = (node: Node, body: Node, context: HollowContext) =>
  replaceParts(
    node,
    ...listParts(body)
      .filter((member) => unwrap(member).type === "function_definition")
      .map((method): Replacement => [method, hollow(method, { ...context, taken: new Set() })]),
  );

/** A name that moved to another module would replace the base's own with a hollow. */
function dropTakenImports(statement: Node, { taken }: HollowContext) {
  const names = listFields(statement, "name");
  const fresh = names.filter((name) => !taken.has(readImportedName(name)));
  if (fresh.length === names.length) return statement.text;
  const head = statement.text.match(/^.*?\bimport\b/s)?.[0];
  return fresh.length > 0 ? `${head} ${fresh.map(({ text }) => text).join(", ")}` : "";
}

function hollowBody(node: Node, body: Node, context: HollowContext) {
  const name = readFieldText(unwrap(node), "name");
  // Classes are made as the file loads, and these take part in it.
  if (/^__(new|init_subclass|class_getitem)__$/.test(name) || body.text === "...") return body.text;
  const first = listParts(body).find((part) => unwrap(part).type !== "string")?.text ?? "";
  if (name === "__init__" && first.startsWith("super(")) return context.standIn(first);
  const yields = listDescendants(body, "yield").some((part) => findOwner(part)?.id === unwrap(node).id);
  const isEntered = listDecorators(node).some(({ text }) => /contextmanager|fixture/.test(text));
  if (yields) return context.standIn(isEntered ? "yield" : "return; yield");
  return context.standIn(SPECIAL_BODIES.find(([names]) => names.test(name))?.[1] ?? "pass");
}

const findOwner = ({ parent }: Node): Node | null =>
  !parent || parent.type === "function_definition" ? parent : findOwner(parent);

function hollowAssignment(node: Node, context: HollowContext) {
  const [name, value] = [readFieldText(node, "left"), getField(node, "right")];
  if (!value) return node.text;
  if (value.type === "lambda") return replaceParts(node, [getField(value, "body"), context.standIn("None")]);
  if (getField(node, "left")?.type !== "identifier")
    return context.standIn(`${listNames(node.parent ?? node).join(" = ")} = None`);
  if (/^__(?!version)\w+__$/.test(name)) return node.text;
  const empty = EMPTY_VALUES.find(([types]) => types.test(value.type))?.[1];
  if (empty)
    return replaceParts(node, [value, context.standIn(/^r?b/i.test(value.text) && empty === '""' ? 'b""' : empty)]);

  // A call in a class declares a field, as in a dataclass or a model.
  const isInClass = node.parent?.parent?.parent?.type === "class_definition";
  const isField = isInClass && value.type === "call" && !context.added.has(readFieldText(value, "function"));
  if (isField || TYPE_NAME.test(name) || TYPE_OR_ALIAS.test(value.text)) return node.text;
  return replaceParts(node, [value, context.standIn(isInClass ? "None" : INERT)]);
}

function restore(before: Node, after: Node, context: HollowContext): string {
  const [old, now] = [unwrap(before), unwrap(after)];
  if (before.text === after.text || old.type !== now.type) return before.text;
  if (listNames(before)[0] === "__all__")
    return `__all__ = [*(${readFieldText(old, "right")}), *(${readFieldText(now, "right")})]`;
  const [body, changed] = [getField(old, "body"), getField(now, "body")];
  if (old.type === "class_definition" && changed)
    return replaceParts(before, [body, writeBlock(body, changed, context)]);
  return replaceParts(before, [getField(old, "parameters"), addParameters(old, now)]);
}

/** The base's body ignores the new parameters, and the base's callers leave them out. */
function addParameters(before: Node, after: Node) {
  const readParameter = ({ text }: Node) => text.match(/^\**\p{ID_Continue}*/u)?.[0] ?? "";
  const olds = listParts(getField(before, "parameters"));
  const known = olds.map(readParameter);
  const names = listParts(getField(after, "parameters")).map(readParameter);
  const added = names.filter((name) => /^[^*]/.test(name) && !known.includes(name)).map((name) => `${name}=None`);
  const texts = olds.map(({ text }) => text);
  return `(${texts.toSpliced(known.at(-1)?.startsWith("**") ? -1 : texts.length, 0, ...added).join(", ")})`;
}
