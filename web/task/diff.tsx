import { parsePatch, type StructuredPatch } from "diff";
import { useMemo, useState } from "preact/hooks";
import { type Status, useRead } from "../api.ts";
import { findAdvisee } from "../controls/advice.ts";
import { formatCount } from "../format.ts";
import { Empty, Pending } from "../parts.tsx";
import { type Commenting, DiffLines, StrayComments } from "./diff-lines.tsx";

/** Files are drawn until they come to this many lines. Further files are drawn when they are opened. */
const MAX_LINES_OPEN = 1500;

const dropSide = (name = "") => name.replace(/^[ab]\//, "");
const getPath = (file: StructuredPatch) => dropSide(file.isDelete ? file.oldFileName : file.newFileName);
const listLines = ({ hunks }: StructuredPatch) => hunks.flatMap(({ lines }) => lines);

export function Diff({ id, status, generation }: { id: string; status: Status; generation?: number }) {
  const { data, error } = useRead("diff", { task: id, ...(generation && { generation: String(generation) }) });
  const files = useMemo(() => (data?.patch ? parsePatch(`${data.patch}\n`) : []), [data?.patch]);
  if (!data) return <Pending error={error} />;

  const advisee = findAdvisee(status, id);
  const diff = generation ? `${id}'s earlier diff ${generation}` : `${id}'s diff`;
  const commenting = advisee === undefined ? undefined : { diff, advisee, status };
  let room = MAX_LINES_OPEN;
  return (
    <div class="stack">
      {files.length === 0 && !data.isCut ? (
        <Empty>
          {data.isGone ? `Its commits, ${data.range}, are not in this repository.` : "No change has been committed."}
        </Empty>
      ) : (
        <p class="quiet">
          {formatCount(files.length, "file")}
          {data.isCut && ", and others that are too large to show"} · <code>git diff {data.range}</code>
          {commenting && " · To comment on a line, choose its number."}
        </p>
      )}
      {commenting && (
        <StrayComments
          files={files.map((file) => ({ path: getPath(file), hunks: file.hunks }))}
          commenting={commenting}
        />
      )}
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
  const path = getPath(file);
  const marked = (mark: string) => listLines(file).filter((line) => line.startsWith(mark)).length;
  const notes = Object.entries({
    new: file.isCreate,
    deleted: file.isDelete,
    binary: file.isBinary,
    [`renamed from ${dropSide(file.oldFileName)}`]: file.isRename,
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
