import { SaxesParser } from "saxes";

const MAX_TEXT_LENGTH = 4000;
const MAX_DEPTH = 100;

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: runners copy these from a test's output, and XML forbids them
const COLOUR = /(?:\x1b|&#27;|&#x1b;)\[[\d;]{0,20}m/gi;
const CONTROL = /[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: end
const CONTROL_REFERENCE = /&#(?:[0-8]|1[124-9]|2\d|3[01]|x0{0,3}[0-8bcef]|x0{0,2}1[\da-f]);/gi;

export interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  /** Only its start: logs can be huge. */
  text: string;
}

/** The root element of a test report. */
export function parseXml(xml: string): Element {
  if (xml.startsWith("\ufffd\ufffd")) throw new Error("the report is UTF-16; save it as UTF-8");
  const document: Element = { tag: "", attributes: {}, children: [], text: "" };
  const open = [document];
  const parser = new SaxesParser();
  const addText = (text: string) => {
    const element = open.at(-1);
    if (element) element.text += text.slice(0, MAX_TEXT_LENGTH - element.text.length);
  };
  parser.on("opentag", ({ name, attributes }) => {
    if (open.length > MAX_DEPTH) throw new Error(`the report nests more than ${MAX_DEPTH} elements deep`);
    const element: Element = { tag: name, attributes, children: [], text: "" };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on("closetag", () => open.pop());
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("error", (error) => {
    throw new Error(`the report is not well-formed XML: ${error.message}`);
  });
  parser.write(xml.replace(COLOUR, "").replace(CONTROL, "").replace(CONTROL_REFERENCE, "").trimStart());

  const [root] = document.children;
  if (!root) throw new Error(xml.trim() ? "the report holds no complete XML element" : "the report is empty");
  if (open.length > 1) throw new Error(`the report is cut short: <${open.at(-1)?.tag}> is never closed`);
  parser.close();
  return root;
}
