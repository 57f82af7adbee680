import type { HollowContext, Language } from "./language.ts";
import {
  findChild,
  getField,
  listAncestors,
  listChildNodes,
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

/** A boxed number is not null, since unboxing would throw. */
const ZERO_VALUES: [RegExp, string][] = [
  [/^boolean$/i, "false"],
  [/^(int|Integer)$/, "0"],
  [/^(byte|short|long|float|double)$/i, "(TYPE) 0"],
  [/^(char|Character)$/, "'\\0'"],
  [/^String$/, '""'],
];

const EMPTY_CONTAINERS: Record<string, string> = {
  Collection: "new java.util.ArrayList<>()",
  List: "new java.util.ArrayList<>()",
  Map: "new java.util.HashMap<>()",
  Optional: "java.util.Optional.empty()",
  Set: "new java.util.HashSet<>()",
};

export const javaLanguage: Language = {
  listDeclarations: (scope) =>
    listParts(scope)
      .flatMap((node) => (node.type === "enum_body_declarations" ? listParts(node) : [node]))
      .filter(({ type }) => type !== "enum_constant"),
  listNames,
  identify(node) {
    if (node.type === "package_declaration" || /^(static_initializer|block)$/.test(node.type)) return node.type;
    // Two types cannot be imported under one name.
    if (node.type === "import_declaration" && !/\bstatic\b|\*/.test(node.text))
      return `import ${node.text.split(".").at(-1)}`;
    const name = listNames(node).join() || toCompactText(node);
    return isCallable(node) ? `${name}(${listParameterTypes(node).map((type) => type.replace(/<.*>/, ""))})` : name;
  },
  identifyLoosely: (node) => (isCallable(node) ? readFieldText(node, "name") : undefined),
  findMembers,
  listBroken,
  hollow,
  restore,
  retain(before, context) {
    // The task's classes do not implement it.
    if (isAbstract(before)) return "";
    if (before.type === "import_declaration") return before.text;
    return mentionsAny(before, context.broken) ? hollow(before, context) : rewrite(before, before);
  },
  format: (text) => text,
  skipCall: (statement) => `if (false) ${statement}`,
  negate: (condition) => `!(${condition})`,
  refusesWrongTypes: true,
};

const isCallable = ({ type }: Node) => type === "method_declaration" || type === "constructor_declaration";
const isAbstract = (node: Node) => node.type === "method_declaration" && !getField(node, "body");
const listParameters = (node: Node | undefined) => listParts(getField(node, "parameters"));
const listConstants = (node: Node) => listParts(findMembers(node)).filter(({ type }) => type === "enum_constant");

const listParameterTypes = (node: Node) =>
  listParameters(node).map(
    (part) => toCompactText(getField(part, "type")) || `${part.text.replace(/\s*\.\.\..*|final /g, "")}[]`,
  );

function findMembers(node: Node) {
  const body = getField(node, "body");
  return body && /^(class|interface|enum)_body$/.test(body.type) ? body : undefined;
}

function listNames(node: Node): string[] {
  return [node, ...listFields(node, "declarator")].map((part) => readFieldText(part, "name")).filter(Boolean);
}

const describeResult = (node: Node) =>
  [toCompactText(getField(node, "type")), toCompactText(findChild(node, "throws")), isStatic(node)].join();

const isStatic = (node: Node) => findChild(findChild(node, "modifiers"), "static") !== undefined;

function listBroken(before: Node, after: Node | undefined): string[] {
  if (!after) return isAbstract(before) ? listNames(before) : [];
  const describe = (node: Node) => `${listParameterTypes(node)} ${describeResult(node)}`;
  const listMembers = (node: Node) =>
    [...listConstants(node), ...(findMembers(node) ? listParameters(node) : [])].flatMap(listNames);
  const lost = listMembers(before).filter((name) => !listMembers(after).includes(name));
  return describe(before) === describe(after) ? lost : [...lost, ...listNames(before)];
}

/**
 * Writes a declaration with the annotations of `annotated`, since they are behaviour too.
 * It drops `@Override`, which may no longer hold, and `final` from a field that a hollow constructor would not set.
 */
function rewrite(node: Node, annotated: Node, ...replacements: Replacement[]) {
  const isUnset = listFields(node, "declarator").some((declarator) => !getField(declarator, "value"));
  const annotations = listParts(findChild(annotated, "modifiers")).filter(({ text }) => text !== "@Override");
  const modifiers = findChild(node, "modifiers");
  const keywords = listChildNodes(modifiers).filter(({ isNamed, type }) => !isNamed && !(isUnset && type === "final"));
  // Lombok makes a constructor from the final fields.
  const ownerModifiers = findChild(node.parent?.parent ?? node, "modifiers")?.text ?? "";
  if (isUnset && /ArgsConstructor|@Data|@Value\b/.test(ownerModifiers)) return replaceParts(node, ...replacements);
  const written = [...annotations, ...keywords].map(({ text }) => text).join(" ");
  return replaceParts(node, [modifiers, written], ...replacements);
}

function writeMembers(before: Node | undefined, after: Node, context: HollowContext) {
  const constants = listConstants(after).map((constant) => (before ? constant.text : hollow(constant, context)));
  const members = context.writeScope(before && findMembers(before), findMembers(after));
  const head = after.type === "enum_declaration" ? `${constants.join(",\n")};\n` : "";
  return rewrite(after, before ?? after, [findMembers(after), `{\n${head}${members}}`]);
}

function hollow(node: Node, context: HollowContext): string {
  if (findMembers(node)) return writeMembers(undefined, node, context);
  if (/^(static_initializer|block)$/.test(node.type)) return context.standIn("");
  const body = node.type.endsWith("constructor_declaration") || isCallable(node) ? getField(node, "body") : undefined;
  if (body) return rewrite(node, node, [body, context.standIn(`{ ${writeHollowBody(node, body)} }`)]);
  const values = listFields(node, "declarator").flatMap((declarator): Replacement[] => {
    const value = getField(declarator, "value");
    // A field that is made from nothing, such as an empty list or a logger, holds none of the task's behaviour.
    if (!value || /^new [\w.<>]+\(\)$|^[\w.]+\.getLogger\(/.test(value.text)) return [];
    return [[value, context.standIn(writeZero(declarator, getField(node, "type")))]];
  });
  return rewrite(node, node, ...values);
}

function writeHollowBody(node: Node, body: Node) {
  const owner = node.parent?.parent ?? undefined;
  if (node.type !== "method_declaration") {
    const call = findChild(body, "explicit_constructor_invocation");
    if (call || !isCallable(node)) return call?.text ?? "";
    // A record's constructor has to set each of its fields.
    return listParameters(owner)
      .flatMap(listNames)
      .map((name) => `this.${name} = ${name};`)
      .join(" ");
  }
  const type = getField(node, "type");
  if (type?.type === "void_type") return "";
  const isFluent = !isStatic(node) && type?.text === readFieldText(owner, "name");
  return `return ${isFluent ? "this" : writeZero(node, type)};`;
}

function writeZero(declaration: Node, type: Node | undefined) {
  if (!type || getField(declaration, "dimensions")) return "null";
  if (type.type === "array_type") return /^([a-z]+|String)\[\]$/.test(type.text) ? `new ${type.text} {}` : "null";
  const zero = ZERO_VALUES.find(([types]) => types.test(type.text))?.[1];
  if (zero) return zero.replace("TYPE", type.text.toLowerCase());
  const name = type.text.replace(/<.*/s, "");
  const imports = listDescendants(listAncestors(type).at(-1) ?? type, "import_declaration");
  const isStandard = imports.some(({ text }) => text.includes(`java.util.${name};`) || text.includes("java.util.*"));
  return (isStandard && EMPTY_CONTAINERS[name]) || "null";
}

function restore(before: Node, after: Node, context: HollowContext): string {
  if (findMembers(after)) return writeMembers(before, after, context);
  if (before.text === after.text || /^(import|package|annotation_type|module)_/.test(after.type))
    return rewrite(after, after);
  const body = getField(before, "body");
  const values = listFields(before, "declarator").flatMap((declarator) => getField(declarator, "value") ?? []);
  const isBroken = (body ? [body] : values).some((code) => mentionsAny(code, context.broken));
  if (isBroken || describeResult(before) !== describeResult(after)) return hollow(after, context);
  if (!isCallable(after)) return restoreField(before, after);
  return (body && restoreMethod(before, after, body)) || hollow(after, context);
}

/** A field keeps the task's modifiers only if the base gave each of its names a value. */
function restoreField(before: Node, after: Node): string {
  const olds = listFields(before, "declarator");
  if (olds.length === 0 || !olds.every((old) => getField(old, "value"))) return rewrite(before, before);
  const news = listFields(after, "declarator");
  return rewrite(after, before, ...news.map((part, index): Replacement => [part, olds[index]?.text ?? part.text]));
}

/** Puts the base's body under the task's signature. Returns undefined if it would not compile there. */
function restoreMethod(before: Node, after: Node, body: Node): string | undefined {
  const oldBody: Replacement = [getField(after, "body"), body.text];
  const [olds, news] = [listParameters(before), listParameters(after)];
  if (`${listParameterTypes(before)}` === `${listParameterTypes(after)}`) {
    const parameters: Replacement = [getField(after, "parameters"), readFieldText(before, "parameters")];
    return rewrite(after, before, parameters, oldBody);
  }
  const isKept = (old: Node) => news.some(({ text }) => text === old.text);
  const added = news.filter((part) => !olds.some(({ text }) => text === part.text)).flatMap(listNames);
  const fits = olds.every(isKept) && !mentionsAny(body, new Set(added));
  return fits ? rewrite(after, before, oldBody) : undefined;
}
