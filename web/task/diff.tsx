import { parsePatch, type StructuredPatch } from "diff";
import { useMemo, useState } from "preact/hooks";
import { type Status, useRead } from "../api.ts";
import { findAdvisee } from "../controls/advice.ts";
import { formatCount } from "../format.ts";
import { Empty, Pending } from "../parts.tsx";
import { type Commenting, DiffLines } from "./diff-lines.tsx";

/** Files are drawn until they come to this many lines. Further files are drawn when they are opened. */
const MAX_LINES_OPEN = 1500;
const SIDE = /^[ab]\//;

const listLines = ({ hunks }: StructuredPatch) => hunks.flatMap(({ lines }) => lines);

export function Diff({ id, status, generation }: { id: string; status: Status; generation?: number }) {
  const { data, error } = useRead("diff", { task: id, ...(generation && { generation: String(generation) }) });
  const files = useMemo(() => (data?.patch ? parsePatch(`${data.patch}\n`) : []), [data?.patch]);
  if (!data) return <Pending error={error} />;
  if (data.isGone) return <Empty>Its commits, {data.range}, are not in this repository.</Empty>;
  if (files.length === 0 && !data.isCut) return <Empty>No change has been committed.</Empty>;

  const advisee = findAdvisee(status, id);
  const commenting = advisee === undefined ? undefined : { id, advisee, status };
  let room = MAX_LINES_OPEN;
  return (
    <div class="stack">
      <p class="quiet">
        {formatCount(files.length, "file")}
        {data.isCut && ", and others that are too large to show"} · <code>git diff {data.range}</code>
        {commenting && " · To comment on a line, choose its number."}
      </p>
      {files.map((file) => {
        const { length } = listLines(file);
        const fits = length <= room;
        if (fits) room -= length;
        return (
          <File key={`${file.oldFileName} ${file.newFileName}`} file={file} startsOpen={fits} commenting={commenting} />
        );
      })}
    </div>
  );
}

interface FileProps {
  file: StructuredPatch;
  startsOpen: boolean;
  commenting: Commenting | undefined;
}

function File({ file, startsOpen, commenting }: FileProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  const [before, after] = [file.oldFileName, file.newFileName].map((name) => name?.replace(SIDE, ""));
  const path = (file.isDelete ? before : after) ?? "";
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
        <code>{path}</code> <span class="quiet">{notes.join(", ")}</span> <span data-tone="landed">+{marked("+")}</span>{" "}
        <span data-tone="red">−{marked("-")}</span>
      </summary>
      {isOpen && <DiffLines path={path} hunks={file.hunks} commenting={commenting} />}
    </details>
  );
}
