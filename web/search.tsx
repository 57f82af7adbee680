import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Empty, Table } from "./parts.tsx";

interface Props<Row> {
  summary: string;
  columns: string[];
  rows: readonly Row[];
  /** This last row is about all the others, so it is hidden while a search leaves any out. */
  total?: ComponentChildren;
  /** Lists the values of a row that a search looks in. */
  listWords(row: Row): unknown[];
  children(row: Row): ComponentChildren;
}

const foldCase = (text: string) => text.normalize("NFC").toLowerCase();

/** A table that shows the rows which have every word typed. */
export function Searchable<Row>({ summary, columns, rows, total, listWords, children }: Props<Row>) {
  const [typed, setTyped] = useState("");
  const wanted = foldCase(typed).split(" ");
  const found = rows.filter((row) => wanted.every((word) => foldCase(listWords(row).join(" ")).includes(word)));
  return (
    <section class="card flush searchable">
      <div class="toolbar">
        <p>{summary}</p>
        <input
          class="apart"
          type="search"
          aria-label="Filter"
          placeholder="Filter"
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      </div>
      {found.length > 0 ? (
        <Table columns={columns}>
          {found.map(children)}
          {found.length === rows.length && total}
        </Table>
      ) : (
        <Empty>Nothing matches.</Empty>
      )}
    </section>
  );
}
