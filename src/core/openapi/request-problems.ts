import { unescape as decodePercents } from "node:querystring";
import { stripControls, unique } from "../../lib/index.ts";
import { isTestFile } from "../evidence/index.ts";
import {
  type ExampleRequest,
  formatHttpMessage,
  HTTP_VARIABLE,
  type RequestsReply,
  toHttpFileName,
} from "./http-files.ts";

interface RequestFacts {
  criteria: readonly string[];
  /** The text of each file that a request names, if the parent has it. */
  files: ReadonlyMap<string, string | undefined>;
  /** Names of the files in the folder that a person wrote. */
  handWritten: readonly string[];
}

const MAX_REQUEST_LENGTH = 20_000;
const CONTROLLER_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,70}$/u;
const PATH = /^\/\S*$/;
const HEADER_NAME = /^[A-Za-z][\w-]*$/;
/** Matches what HTTP clients read as another request, a variable, a script, or a file to send or to write. */
const DIRECTIVE = /^[ \t]*(?:###|@|>|<[\s@>]|\?\?)|\{%/m;
/** Rust keeps its tests beside the code. */
const INLINE_TESTS = /#\[cfg\(test\)\]/;

const SECRET_FIELD =
  /^(?:proxy-)?authorization$|^cookie$|^pwd?$|passw(?:or)?d|passphrase|secret$|(?<!page[-_]?)token$|(?:api|access|private|secret)[-_]?key$|credentials?$/i;
/** Matches the harmless text around a secret header's variables: a scheme, or the names of cookies. */
const AROUND_SECRET = /^(?:Bearer|Basic|Token)\b|(?<=^|; ?)[\w.-]+=(?=;|$)|[;\s]/gi;
const KNOWN_SECRET =
  /\b(?:gh[pousr]_\w{20}|github_pat_\w{20}|glpat-[\w-]{20}|sk[-_][\w-]{20}|xox[a-z]-[\w-]{10}|AKIA[A-Z\d]{16}|AIza[\w-]{30}|eyJ[\w-]{8,200}\.eyJ)|PRIVATE KEY-----/;

/** A value that a request sends, and the field that holds it. */
interface RequestValue {
  field: string;
  text: string;
}

/** Matches a string, a key, a variable or a number. A body with variables cannot be parsed as JSON. */
const JSON_TOKEN = /"((?:[^"\\\n]|\\.)*)"(\s*:)?|\{\{\w+\}\}|(-?\d[\d.]*)/g;
const JSON_START = /^\s*[{["]/;
const FORM = /^[\w.%[\]-]+=\S*$/;
/** Only a segment with a digit is a value. Other segments are the route's own words, which a test may import. */
const ID_IN_PATH = /^(?!v\d+$)\D*\d/;
const NUMBER = /^-?\d+(?:\.\d+)?$/;
const NUMBERS = /\d[\d_]*(?:\.\d+)?/g;

/** The problems go into the plan's record, so they never quote a value, which could be a secret. */
export function findRequestProblems({ port, controllers }: RequestsReply, facts: RequestFacts): string[] {
  const names = controllers.map(({ name }) => toHttpFileName(name).toLowerCase());
  const taken = facts.handWritten.filter((name) => names.includes(name.toLowerCase()));
  const isPort = Number.isInteger(port) && port > 0 && port < 65_536;
  return unique([
    ...(isPort ? [] : ["The port has to be a whole number from 1 to 65535."]),
    ...(unique(names).length < names.length ? ["Two controllers have the same name."] : []),
    ...taken.map((name) => `A person wrote ${name}. Choose another name.`),
    ...controllers.flatMap(({ name, requests }) => {
      if (!CONTROLLER_NAME.test(name))
        return "A controller's name is letters, digits, dots and dashes, with no folder.";
      return requests.flatMap((request, index) =>
        checkRequest(request, facts).map((problem) => `${name}, request ${index + 1}: ${problem}`),
      );
    }),
  ]);
}

function checkRequest(request: ExampleRequest, facts: RequestFacts): string[] {
  if (formatHttpMessage(request).length > MAX_REQUEST_LENGTH)
    return [`It is longer than ${MAX_REQUEST_LENGTH} characters.`];
  const secrets = checkSecrets(request);
  return [...checkSyntax(request, facts), ...(secrets.length > 0 ? secrets : checkValues(request, facts))];
}

function checkSyntax(request: ExampleRequest, { criteria }: RequestFacts): string[] {
  const { criterion, path, headers, body } = request;
  const message = formatHttpMessage(request);
  return [
    !criteria.includes(criterion) && "Its criterion is not one of those that have landed.",
    !PATH.test(path) && "Its path has to start with / and have no spaces.",
    headers.some(({ name }) => !HEADER_NAME.test(name)) && "One of its headers has no valid name.",
    DIRECTIVE.test(body) && "Its body has a line that a client would take for a command.",
    message.replace(HTTP_VARIABLE, "").includes("{{") && "A variable is a plain name, as in {{noticeId}}.",
    stripControls(message) !== message.replaceAll("\r", "") && "It has control characters.",
  ].filter((problem) => problem !== false);
}

function checkSecrets(request: ExampleRequest): string[] {
  if (KNOWN_SECRET.test(JSON.stringify(request))) return ["It holds what looks like a key or a token. Use a variable."];
  const headers = request.headers.map(({ name, value }) => ({
    field: name,
    text: value.replace(HTTP_VARIABLE, "").replace(AROUND_SECRET, ""),
  }));
  return [...headers, ...listRequestValues(request)]
    .filter(({ field, text }) => SECRET_FIELD.test(field) && text.replace(HTTP_VARIABLE, "") !== "")
    .map(({ field }) => `${field} is a secret, even in a test. Use a variable, such as {{token}}.`);
}

function checkValues(request: ExampleRequest, { files }: RequestFacts): string[] {
  const isTest = (path: string) => {
    const text = files.get(path);
    return text !== undefined && (isTestFile(path) || INLINE_TESTS.test(text));
  };
  if (request.tests.length === 0 || !request.tests.every(isTest)) {
    return ["`tests` has to list committed tests or fixtures, by their paths from the repository's root."];
  }
  const source = request.tests.map((path) => files.get(path)).join("\n");
  const isTested = (value: string) => value.split(HTTP_VARIABLE).every((part) => isSpelledIn(source, part));
  const untested = listRequestValues(request).filter(({ text }) => !isTested(text));
  const remedy = "Copy it from there, or use a variable.";
  return untested.map(({ field }) => `The value in ${field} is not in the tests that it names. ${remedy}`);
}

/** Lists the values in the path, the query, and a JSON or form body. No other body's syntax is known. */
function listRequestValues({ path, body }: ExampleRequest): RequestValue[] {
  const [route = "", ...query] = path.split("?");
  const ids = route.split("/").filter((part) => ID_IN_PATH.test(part));
  return [
    ...ids.map((id) => ({ field: "the path", text: decodePercents(id) })),
    ...listFormValues(query.join("?")),
    ...listBodyValues(body.trim()),
  ];
}

const listFormValues = (form: string): RequestValue[] =>
  [...new URLSearchParams(form)].map(([field, text]) => ({ field, text }));

function listBodyValues(body: string): RequestValue[] {
  if (!JSON_START.test(body)) return FORM.test(body) ? listFormValues(body) : [];
  const values: RequestValue[] = [];
  let field = "the body";
  for (const [, string, colon, number] of body.matchAll(JSON_TOKEN)) {
    const text = string ?? number;
    if (text === undefined) continue;
    if (colon) field = text;
    else values.push({ field, text });
  }
  return values;
}

/** A test spells a value with its own language's escapes, or with a URL's. */
function isSpelledIn(source: string, value: string): boolean {
  if (NUMBER.test(value)) return source.match(NUMBERS)?.some((number) => hasSameMagnitude(number, value)) ?? false;
  const unescapeText = (text: string) => decodePercents(text).replaceAll("\\", "").replaceAll("+", " ");
  return source.includes(value) || unescapeText(source).includes(unescapeText(value));
}

const hasSameMagnitude = (a: string, b: string) => Number(a.replaceAll("_", "")) === Math.abs(Number(b));
