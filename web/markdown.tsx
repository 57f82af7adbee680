import type { Nodes, Table } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";

/** Past either, parsing could hold the page up, so the text is shown as it is. */
const MOST_CHARACTERS = 300_000;
const LONGEST_LINE = 4000;
const FRONT_MATTER = /^---\n[\s\S]*?\n---\n/;

const TAGS: Partial<Record<Nodes["type"], string>> = {
  paragraph: "p",
  blockquote: "blockquote",
  emphasis: "em",
  strong: "strong",
  delete: "del",
  tableCell: "span",
};

/** Only elements of our own choosing come out. HTML, links and images are shown as the text that they were. */
export function Markdown({ text }: { text: string }) {
  return useMemo(() => {
    if (text.length > MOST_CHARACTERS || text.split("\n").some(({ length }) => length > LONGEST_LINE)) {
      return <pre>{text}</pre>;
    }
    const front = FRONT_MATTER.exec(text)?.[0] ?? "";
    const body = text.slice(front.length);
    const tree = fromMarkdown(body, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
    return (
      <div class="markdown">
        {front && <pre>{front.trim()}</pre>}
        {tree.children.map((node) => shown(node, body))}
      </div>
    );
  }, [text]);
}

function shown(node: Nodes, source: string): ComponentChildren {
  const inner = () => ("children" in node ? node.children.map((child) => shown(child, source)) : []);
  const tag = TAGS[node.type];
  if (tag) return h(tag, null, inner());
  switch (node.type) {
    case "text":
      return node.value;
    case "inlineCode":
      return <code>{node.value}</code>;
    case "code":
      return <pre>{node.value}</pre>;
    case "heading":
      return h(`h${Math.min(6, node.depth + 1)}`, null, inner());
    case "list":
      return node.ordered ? <ol start={node.start ?? 1}>{inner()}</ol> : <ul>{inner()}</ul>;
    case "listItem":
      return <li data-checked={node.checked ?? undefined}>{inner()}</li>;
    case "table":
      return table(node, source);
    case "thematicBreak":
      return <hr />;
    case "break":
      return <br />;
    default:
      return <span class="verbatim">{source.slice(node.position?.start.offset, node.position?.end.offset)}</span>;
  }
}

function table({ children: rows }: Table, source: string) {
  const cells = rows.map((row, i) => row.children.map((cell) => h(i === 0 ? "th" : "td", null, shown(cell, source))));
  return (
    <div class="sideways">
      <table>
        <tbody>{cells.map((row) => h("tr", null, row))}</tbody>
      </table>
    </div>
  );
}
