import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";
import { useMemo, useState } from "preact/hooks";
import { useRead } from "../api.ts";
import { formatCount } from "../format.ts";
import { Empty, Pending } from "../parts.tsx";

/** Files are drawn until they come to this many lines. Further files are drawn when they are opened. */
const MAX_LINES_OPEN = 1500;
const KINDS: Record<string, string> = { "+": "added", "-": "removed", " ": "kept" };
const SIDE = /^[ab]\//;

const listLines = ({ hunks }: StructuredPatch) => hunks.flatMap(({ lines }) => lines);

export function Diff({ id, generation }: { id: string; generation?: number }) {
  const { data, error } = useRead("diff", { task: id, ...(generation && { generation: String(generation) }) });
  const files = useMemo(() => (data?.patch ? parsePatch(`${data.patch}\n`) : []), [data?.patch]);
  if (!data) return <Pending error={error} />;
  if (data.isGone) return <Empty>Its commits, {data.range}, are not in this repository.</Empty>;
  if (files.length === 0 && !data.isCut) return <Empty>No change has been committed.</Empty>;

  let room = MAX_LINES_OPEN;
  return (
    <div class="stack">
      <p class="quiet">
        {formatCount(files.length, "file")}
        {data.isCut && ", and others that are too large to show"} · <code>git diff {data.range}</code>
      </p>
      {files.map((file) => {
        const { length } = listLines(file);
        const fits = length <= room;
        if (fits) room -= length;
        return <File key={`${file.oldFileName} ${file.newFileName}`} file={file} startsOpen={fits} />;
      })}
    </div>
  );
}

function File({ file, startsOpen }: { file: StructuredPatch; startsOpen: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  const [before, after] = [file.oldFileName, file.newFileName].map((name) => name?.replace(SIDE, ""));
  const marked = (mark: string) => listLines(file).filter((line) => line.startsWith(mark)).length;
  const notes = Object.entries({
    new: file.isCreate,
    deleted: file.isDelete,
    binary: file.isBinary,
    [`renamed from ${before}`]: file.isRename,
    [`mode ${file.oldMode} → ${file.newMode}`]: file.oldMode && file.newMode && file.oldMode !== file.newMode,
  }).flatMap(([note, applies]) => (applies ? note : []));
  return (
    <details class="card flush diff" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>{file.isDelete ? before : after}</code> <span class="quiet">{notes.join(", ")}</span>{" "}
        <span data-tone="landed">+{marked("+")}</span> <span data-tone="red">−{marked("-")}</span>
      </summary>
      {isOpen && (
        <table>
          <tbody>{file.hunks.map(renderRows)}</tbody>
        </table>
      )}
    </details>
  );
}

function renderRows({ oldStart, newStart, lines }: StructuredPatchHunk, position: number) {
  let [before, after] = [oldStart, newStart];
  const rows = lines.map((line) => {
    const kind = KINDS[line.charAt(0)];
    return (
      <tr key={`${before} ${after} ${kind}`} class={kind}>
        <td>{kind && kind !== "added" && before++}</td>
        <td>{kind && kind !== "removed" && after++}</td>
        <td>{line}</td>
      </tr>
    );
  });
  const gap = (
    <tr key={`gap ${oldStart}`} class="gap">
      <td colSpan={3} />
    </tr>
  );
  return position > 0 ? [gap, ...rows] : rows;
}
