import type { Language } from "./language.ts";
import {
  getField,
  listAncestors,
  listChildNodes,
  listDescendants,
  listParts,
  type Node,
  readFieldText,
} from "./nodes.ts";

/** The most telling kind comes first. */
export const MUTATION_KINDS = ["boundary", "condition", "logic", "arithmetic", "call", "constant", "text"] as const;

export interface Mutation {
  kind: (typeof MUTATION_KINDS)[number];
  node: Node;
  replacement: string;
}

const OPERATORS: [Mutation["kind"], Record<string, string>][] = [
  ["boundary", { "<": "<=", "<=": "<", ">": ">=", ">=": ">" }],
  [
    "condition",
    { "==": "!=", "!=": "==", "===": "!==", "!==": "===", is: "is not", "is not": "is", in: "not in", "not in": "in" },
  ],
  ["logic", { "&&": "||", "||": "&&", and: "or", or: "and" }],
  ["arithmetic", { "+": "-", "-": "+", "*": "+", "/": "*", "+=": "-=", "-=": "+=" }],
];

const OPERATIONS = [
  "binary_expression",
  "binary_operator",
  "boolean_operator",
  "comparison_operator",
  "augmented_assignment",
  "augmented_assignment_expression",
  "assignment_statement",
  "assignment_expression",
];
const BRANCHES = ["if_statement", "elif_clause", "ternary_expression"];
const NUMBERS = ["number", "integer", "int_literal", "decimal_integer_literal"];
const STRINGS = ["string", "template_string", "string_literal", "interpreted_string_literal", "raw_string_literal"];
const MUTABLE = [...OPERATIONS, ...BRANCHES, ...NUMBERS, ...STRINGS, "true", "false", "expression_statement"];
const CALLS = ["call", "call_expression", "method_invocation", "new_expression", "object_creation_expression"];

/** A fault in these changes no behaviour that a test should pin, or does not compile. */
const EXEMPT =
  /import|decorator|annotation$|^(throw|raise|assert)_statement$|^type$|_type$|^type_(alias|arg|param)|^(ambient|enum)_(declaration|assignment)$|^switch_label$|^ERROR$/;
const LOGGING =
  /(^|\.)_*(console|s?log|logger|logging|klog|logrus|zap|warnings)(\(.*\))?\.|Logger\b|^(System\.(out|err)\.|fmt\.Print)|^(print|println|debug|log|warn)$|\.(printStackTrace|[lL]ogf?)$/i;
/** A test cannot choose which way these conditions go. */
const ENVIRONMENT =
  /__name__ ==|TYPE_CHECKING|require\.main|sys\.(version_info|platform)|process\.platform|runtime\.GOOS/;
const ERRORS = /(Error|Exception|Errorf|Warning)$|^errors\.(New|Wrap)|^(panic|require|import|make|deprecate)$/;

/** Lists the faults that could be put into these lines, which count from 1. Each is within one line. */
export function listMutations(root: Node, language: Language, lines: ReadonlySet<number>): Mutation[] {
  const isChanged = ({ startPosition, endPosition }: Node) =>
    lines.has(startPosition.row + 1) && startPosition.row === endPosition.row;
  const mayHoldChange = ({ startPosition, endPosition }: Node) =>
    lines.has(startPosition.row + 1) || endPosition.row > startPosition.row;
  return listDescendants(root, ...MUTABLE)
    .filter((node) => node.isNamed && mayHoldChange(node))
    .flatMap((node) => mutate(node, language) ?? [])
    .filter(({ node }) => isChanged(node) && !isExempt(node));
}

function mutate(node: Node, language: Language): Mutation | undefined {
  if (OPERATIONS.includes(node.type)) return swapOperator(node, language);
  if (BRANCHES.includes(node.type)) return negateCondition(node, language);
  if (node.type === "expression_statement") return dropCall(node, language);
  return changeLiteral(node);
}

function swapOperator(operation: Node, { refusesWrongTypes }: Language): Mutation | undefined {
  const node = listChildNodes(operation).find(({ isNamed }) => !isNamed);
  const [kind, swaps] = OPERATORS.find(([, operators]) => node && node.type in operators) ?? [];
  const replacement = node && swaps?.[node.type];
  if (!node || !kind || !replacement) return undefined;
  if (node.type === "in" && operation.type !== "comparison_operator") return undefined;
  if (bindsPattern(operation)) return undefined;
  if (kind === "arithmetic" && mayJoinText(operation, node.type, refusesWrongTypes)) return undefined;
  return { kind, node, replacement };
}

/** Java declares the variable of `a instanceof B b` only where the test holds. */
const bindsPattern = (node: Node) =>
  listDescendants(node, "instanceof_expression").some((test) => getField(test, "name"));

function mayJoinText(operation: Node, operator: string, refusesWrongTypes: boolean) {
  if (listDescendants(operation, ...STRINGS).length > 0) return true;
  if (!refusesWrongTypes || !operator.startsWith("+") || listParts(operation).some(({ text }) => /^\d+$/.test(text)))
    return false;
  const owner = listAncestors(operation).find(({ type }) => /function|method/.test(type));
  return !owner || /string|["'`]/i.test(owner.text) || !/\b(u?int\d*|long|double|float\d*)\b/.test(owner.text);
}

function negateCondition(branch: Node, { negate }: Language): Mutation | undefined {
  const condition = getField(branch, "condition");
  const node = condition?.type === "parenthesized_expression" ? listParts(condition)[0] : condition;
  if (!node || OPERATIONS.includes(node.type) || bindsPattern(node)) return undefined;
  const negated = /^(!|not\b)/.test(node.text) && /^(unary_expression|not_operator)$/.test(node.type);
  return { kind: "condition", node, replacement: (negated && listParts(node)[0]?.text) || negate(node.text) };
}

function dropCall(statement: Node, { skipCall }: Language): Mutation | undefined {
  const [expression] = listParts(statement);
  const call = expression?.type.startsWith("await") ? listParts(expression)[0] : expression;
  if (!call || !CALLS.includes(call.type) || isExemptCall(call) || readCallee(call) === "super") return undefined;
  // An `if` in front of a statement that shares its line could take over an `else`.
  const { previousSibling, parent, startPosition } = statement;
  const isInline = (previousSibling ?? parent?.previousSibling)?.endPosition.row === startPosition.row;
  if (isInline || /^(if|else)_/.test(parent?.type ?? "")) return undefined;
  return { kind: "call", node: statement, replacement: skipCall(statement.text) };
}

function changeLiteral(node: Node): Mutation | undefined {
  const { text, type } = node;
  const holder = listAncestors(node).find(
    (ancestor) => !/^(expression_list|literal_element|parenthesized_expression|unary_expression)$/.test(ancestor.type),
  );
  // Another label or key may be taken, and Java knows which loops never end.
  const isKey = holder && /^(pair|keyed_element)$/.test(holder.type) && holder.startIndex === node.startIndex;
  const isLabelOrLoop = /case|^(while|for|do)_statement$/.test(holder?.type ?? "");
  if (isKey || isLabelOrLoop || holder?.text.startsWith("serialVersionUID")) return undefined;
  if (NUMBERS.includes(type)) {
    // One more could overflow a byte, and one less than 1 could divide by zero.
    const replacement = String(Number(text) + (Number(text) > 100 ? -1 : 1));
    return /^(0|[1-9]\d{0,8})$/.test(text) ? { kind: "constant", node, replacement } : undefined;
  }
  const opposite = { true: "false", false: "true", True: "False", False: "True" }[text];
  if (opposite) return { kind: "constant", node, replacement: opposite };
  // A text with a space in it is most often a message.
  const isValue = /^(return_statement|variable_declarator|const_spec|assignment)$/.test(holder?.type ?? "");
  if (!isValue || !/^(["'])[^\s"']*\1$/.test(text)) return undefined;
  return { kind: "text", node, replacement: `${text[0]}X${text.slice(1)}` };
}

function readCallee(call: Node) {
  const callee = getField(call, "function") ?? getField(call, "constructor") ?? getField(call, "type");
  return callee?.text ?? [readFieldText(call, "object"), readFieldText(call, "name")].filter(Boolean).join(".");
}

const isLogging = (node: Node | undefined) =>
  node !== undefined &&
  CALLS.includes(node.type) &&
  LOGGING.test(readCallee(node)) &&
  !/^math\./i.test(readCallee(node));

const isExemptCall = (call: Node) => isLogging(call) || ERRORS.test(readCallee(call));

function onlyLogs(node: Node): boolean {
  const parts = listParts(node);
  return /block$|^(statement_list|expression_statement)$/.test(node.type)
    ? parts.length > 0 && parts.every(onlyLogs)
    : isLogging(node);
}

function isExempt(node: Node) {
  return listAncestors(node).some((ancestor) => {
    if (CALLS.includes(ancestor.type)) return isExemptCall(ancestor);
    if (ancestor.type !== "if_statement") return EXEMPT.test(ancestor.type);
    const consequence = getField(ancestor, "consequence");
    const guardsLogging = consequence && onlyLogs(consequence) && !getField(ancestor, "alternative");
    return guardsLogging || ENVIRONMENT.test(readFieldText(ancestor, "condition"));
  });
}
