import type { StructuredPatchHunk } from "diff";
import { useMemo, useRef, useState } from "preact/hooks";
import { SUBJECTS } from "../../src/commands/ui/subjects.ts";
import type { Status } from "../api.ts";
import { adviseTask } from "../controls/advice.ts";
import { DecisionForm, type FormProps as DecisionFormProps } from "../controls/form.tsx";
import { drafts, useScope } from "../controls/scope.ts";

/** `diff` names the diff, and `advisee` is who gets a comment on it. */
export interface Commenting {
  diff: string;
  advisee: string;
  status: Status;
}

interface Line {
  /** A line of no kind is git's note that the file has no last newline. */
  kind: string | undefined;
  text: string;
  before: number | undefined;
  after: number | undefined;
  isAfterGap: boolean;
}

const KINDS: Record<string, string> = { "+": "added", "-": "removed", " ": "kept" };
const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };
const MAX_QUOTE_LENGTH = 300;

function numberLines({ oldStart, newStart, lines }: StructuredPatchHunk, position: number): Line[] {
  let [before, after] = [oldStart, newStart];
  return lines.map((text, i) => {
    const kind = KINDS[text.charAt(0)];
    return {
      kind,
      text,
      before: kind && kind !== "added" ? before++ : undefined,
      after: kind && kind !== "removed" ? after++ : undefined,
      isAfterGap: position > 0 && i === 0,
    };
  });
}

const locateLine = (path: string, { before, after }: Line) =>
  after === undefined ? `${path}, removed line ${before}` : `${path}:${after}`;

/** The line is quoted, since its number may have changed by the time that the implementer reads the comment. */
const quoteLine = (path: string, line: Line) =>
  `${locateLine(path, line)}, which reads “${line.text.slice(1).trim().slice(0, MAX_QUOTE_LENGTH)}”`;

const nameDraft = ({ diff }: Commenting, quoted: string) => `${diff}, on ${quoted}`;

interface FileLines {
  path: string;
  hunks: StructuredPatchHunk[];
}

interface Props extends FileLines {
  commenting: Commenting | undefined;
}

/** Shows one file's lines. Tab reaches one line's number, and the arrows reach the others. */
export function DiffLines({ path, hunks, commenting }: Props) {
  const lines = useMemo(() => hunks.flatMap(numberLines), [hunks]);
  const table = useRef<HTMLTableElement>(null);
  const [chosen, setChosen] = useState<string>();
  const begun = drafts.use(useScope().plan);
  const listButtons = () => [...(table.current?.querySelectorAll<HTMLElement>("td > button") ?? [])];

  function move(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const step = STEPS[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const buttons = listButtons();
    buttons[buttons.indexOf(event.currentTarget) + step]?.focus();
  }

  function renderLine(line: Line, position: number) {
    const [place, quoted] = [locateLine(path, line), quoteLine(path, line)];
    const isChosen = chosen === quoted;
    const isOpen = commenting && line.kind && (isChosen || nameDraft(commenting, quoted) in begun);
    const renderNumber = (number: number | undefined) =>
      commenting && number !== undefined ? (
        <button
          type="button"
          tabIndex={position === 0 ? 0 : -1}
          aria-label={`Comment on ${place}`}
          aria-expanded={!!isOpen}
          onClick={() => setChosen(isChosen ? undefined : quoted)}
          onKeyDown={move}
        >
          {number}
        </button>
      ) : (
        number
      );
    function close() {
      setChosen(undefined);
      listButtons()
        .find(({ ariaLabel }) => ariaLabel === `Comment on ${place}`)
        ?.focus();
    }
    return [
      line.isAfterGap && (
        <tr key={`gap ${place}`} class="gap">
          <td colSpan={3} />
        </tr>
      ),
      <tr key={line.kind ? place : position} class={line.kind}>
        <td>{line.after === undefined ? renderNumber(line.before) : line.before}</td>
        <td>{renderNumber(line.after)}</td>
        <td>{line.text}</td>
      </tr>,
      isOpen && (
        <tr key={`comment ${place}`} class="comment">
          <td colSpan={3}>
            <CommentForm commenting={commenting} quoted={quoted} takesFocus={isChosen} onSent={close} />
          </td>
        </tr>
      ),
    ];
  }

  return (
    <table ref={table}>
      <tbody>{lines.flatMap(renderLine)}</tbody>
    </table>
  );
}

/** Shows the comments whose lines have changed or gone since they were begun. They can still be sent. */
export function StrayComments({ files, commenting }: { files: FileLines[]; commenting: Commenting }) {
  const prefix = nameDraft(commenting, "");
  const begun = Object.keys(drafts.use(useScope().plan)).filter((name) => name.startsWith(prefix));
  if (begun.length === 0) return null;
  const shown = new Set(
    files.flatMap(({ path, hunks }) => hunks.flatMap(numberLines).map((line) => quoteLine(path, line))),
  );
  const strays = begun.map((name) => name.slice(prefix.length)).filter((quoted) => !shown.has(quoted));
  return (
    <>
      {strays.map((quoted) => (
        <CommentForm key={quoted} commenting={commenting} quoted={quoted} isStray />
      ))}
    </>
  );
}

interface FormProps extends Pick<DecisionFormProps, "takesFocus" | "onSent"> {
  commenting: Commenting;
  quoted: string;
  isStray?: boolean;
}

function CommentForm({ commenting, quoted, isStray, takesFocus, onSent }: FormProps) {
  const { status, advisee } = commenting;
  const label = isStray ? `Your comment on ${quoted}. The diff no longer has that line.` : "Your comment";
  return (
    <DecisionForm
      subject={SUBJECTS.task(advisee)}
      field={{ label, draft: nameDraft(commenting, quoted) }}
      options={[adviseTask(status, advisee, "Send back with this", (typed) => `On ${quoted}:\n${typed}`)]}
      // The line may have gone in the middle of the typing.
      takesFocus={takesFocus ?? "if it was lost"}
      onSent={() => onSent?.()}
    />
  );
}
