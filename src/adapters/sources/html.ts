import { formatCodeBlock, LandfallError } from "../../lib/index.ts";
import { MAX_SOURCE_CHARACTERS } from "./source.ts";

/** The part of the DOM that the conversion rules use. */
interface Element {
  nodeName: string;
  textContent: string;
  children: ArrayLike<Element>;
  childNodes: ArrayLike<Element>;
  getAttribute(name: string): string | null;
}

interface Cell {
  text: string;
  columns: number;
  rows: number;
}

const MAX_SPAN = 100;
/** Turndown takes quadratic time on a long run of whitespace. */
const LONG_WHITESPACE = /(\s{200})\s+/g;
const STRUCK = /text-decoration(?:-line)?\s*:[^;]{0,100}line-through/i;
const LANGUAGE = /(?:^|\s)(?:language-|lang-|brush: ?)([\w+#-]+)/;

/** Keeps tables and code blocks. Text is not escaped, so that `user_id` can be quoted as it was written. */
export async function htmlToMarkdown(html: string): Promise<string> {
  const { default: Turndown } = await import("turndown");
  const cells = new Map<Element, string>();
  const converter = new Turndown({ headingStyle: "atx", bulletListMarker: "-", hr: "---", br: "" });
  const rule = (filter: string[], replacement: (content: string, node: Element) => string) =>
    converter.addRule(filter.join(), { filter, replacement });

  converter.escape = (text) => text;
  rule(["script", "style", "template", "noscript"], () => "");
  rule(["title"], asBlock);
  converter.addRule("struck", { filter: isStruck, replacement: (content: string) => content && `~~${content}~~` });
  rule(["sup"], (content) => content && `^${content}`);
  rule(["pre"], (_, node) => asBlock(formatCodeBlock(extractCode(node), findLanguage(node))));
  rule(["img"], (_, node) => formatImage(node));
  rule(["input"], (_, node) => formatCheckbox(node));
  rule(["td", "th", "caption"], (content, node) => {
    cells.set(node, content.trim());
    return "";
  });
  rule(["table"], (_, node) => formatTable(node, cells));
  return converter.turndown(html.replace(LONG_WHITESPACE, "$1"));
}

const asBlock = (text: string): string => `\n\n${text}\n\n`;

/** Confluence strikes text out with a style. Without the mark, a withdrawn rule would look current. */
const isStruck = (node: Pick<Element, "nodeName" | "getAttribute">): boolean =>
  ["DEL", "S", "STRIKE"].includes(node.nodeName) ||
  (node.nodeName === "SPAN" && STRUCK.test(node.getAttribute("style") ?? ""));

const listChildren = (node: Element, ...names: string[]): Element[] =>
  Array.from(node.children).filter((child) => names.includes(child.nodeName));

function formatImage(image: Element): string {
  const source = image.getAttribute("src") ?? "";
  // The query is dropped, because its signatures and dates change with each export.
  const path = source.startsWith("data:") ? "" : source.split("?")[0];
  return `![${image.getAttribute("alt") ?? ""}](${path})`;
}

function formatCheckbox(input: Element): string {
  if (input.getAttribute("type") !== "checkbox") return "";
  return input.getAttribute("checked") === null ? "[ ] " : "[x] ";
}

function extractCode(node: Element): string {
  if (node.nodeName === "BR") return "\n";
  return node.nodeName === "#text" ? node.textContent : Array.from(node.childNodes, extractCode).join("");
}

function findLanguage(pre: Element): string {
  const classes = [pre, ...listChildren(pre, "CODE")].map((node) => node.getAttribute("class") ?? "");
  return LANGUAGE.exec(classes.join(" "))?.[1] ?? "";
}

function formatTable(table: Element, contents: ReadonlyMap<Element, string>): string {
  const span = (cell: Element, name: string) => Math.min(Math.max(Number(cell.getAttribute(name)) || 1, 1), MAX_SPAN);
  const rows = listChildren(table, "THEAD", "TBODY", "TFOOT").flatMap((group) => listChildren(group, "TR"));
  const grid = expandMergedCells(
    rows.map((row) =>
      listChildren(row, "TD", "TH").map((cell) => ({
        text: contents.get(cell) ?? "",
        columns: span(cell, "colspan"),
        rows: span(cell, "rowspan"),
      })),
    ),
  );
  const captions = listChildren(table, "CAPTION").map((caption) => asBlock(contents.get(caption) ?? ""));
  return captions.join("") + asBlock(formatPipeTable(grid));
}

/** Markdown has no merged cells, so a merged cell's text is repeated in each place that it covers. */
function expandMergedCells(rows: Cell[][]): string[][] {
  const size = rows.flat().reduce((sum, cell) => sum + cell.columns * cell.rows * (cell.text.length + 1), 0);
  if (size > MAX_SOURCE_CHARACTERS) {
    const cause = `A table has over ${MAX_SOURCE_CHARACTERS} characters once its merged cells are written out.`;
    throw new LandfallError("input", cause, "Give the part that this spec is about.");
  }
  const grid = rows.map((): string[] => []);
  for (const [top, cells] of rows.entries()) {
    let left = 0;
    for (const cell of cells) {
      while (grid[top]?.[left] !== undefined) left += 1;
      for (const line of grid.slice(top, top + cell.rows)) {
        for (let offset = 0; offset < cell.columns; offset += 1) line[left + offset] = cell.text;
      }
    }
  }
  return grid;
}

function formatPipeTable(grid: string[][]): string {
  const width = grid.reduce((most, row) => Math.max(most, row.length), 0);
  if (width === 0) return "";
  const inCell = (text = "") => text.replaceAll("|", "\\|").split("\n").filter(Boolean).join("<br>");
  const line = (row: string[]) => `| ${Array.from({ length: width }, (_, at) => inCell(row[at])).join(" | ")} |`;
  return grid.toSpliced(1, 0, Array(width).fill("---")).map(line).join("\n");
}
