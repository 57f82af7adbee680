import type { StructuredPatchHunk } from "diff";
import { useMemo, useRef, useState } from "preact/hooks";
import { SUBJECTS } from "../../src/commands/ui/subjects.ts";
import type { Status } from "../api.ts";
import { adviseTask } from "../controls/advice.ts";
import { DecisionForm } from "../controls/form.tsx";
import { nameDraft, useDrafts, useScope } from "../controls/scope.ts";

/** `id` is whose diff this is, and `advisee` is who gets a comment on it. */
export interface Commenting {
  id: string;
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

interface Props {
  path: string;
  hunks: StructuredPatchHunk[];
  commenting: Commenting | undefined;
}

/** Shows one file's lines. Tab reaches one line's number, and the arrows reach the others. */
export function DiffLines({ path, hunks, commenting }: Props) {
  const lines = useMemo(() => hunks.flatMap(numberLines), [hunks]);
  const table = useRef<HTMLTableElement>(null);
  /** The line is kept as it was when it was chosen, since the diff may change while the comment is typed. */
  const [opened, setOpened] = useState<Line>();
  const [drafts, { plan }] = [useDrafts(), useScope()];
  const listButtons = () => [...(table.current?.querySelectorAll<HTMLElement>("td > button") ?? [])];

  function move(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const step = STEPS[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const buttons = listButtons();
    buttons[buttons.indexOf(event.currentTarget) + step]?.focus();
  }

  function renderLine(line: Line, position: number) {
    const place = locateLine(path, line);
    const draft = `comment ${commenting?.id} ${place}`;
    const isChosen = opened !== undefined && locateLine(path, opened) === place;
    const isOpen = commenting && line.kind && (isChosen || nameDraft(plan, draft) in drafts);
    const renderNumber = (number: number | undefined) =>
      commenting && number !== undefined ? (
        <button
          type="button"
          tabIndex={position === 0 ? 0 : -1}
          aria-label={`Comment on ${place}`}
          aria-expanded={!!isOpen}
          onClick={() => setOpened(isChosen ? undefined : line)}
          onKeyDown={move}
        >
          {number}
        </button>
      ) : (
        number
      );
    function close() {
      setOpened(undefined);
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
            <DecisionForm
              subject={SUBJECTS.task(commenting.advisee)}
              field={{ label: `Your comment on ${place}`, draft }}
              options={[createCommentOption(commenting, place, isChosen ? opened : line)]}
              takesFocus={isChosen}
              onSent={close}
            />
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

/** The line is quoted, since its number may have changed by the time that the implementer reads the comment. */
function createCommentOption({ status, advisee }: Commenting, place: string, { text }: Line) {
  const quote = text.slice(1).trim().slice(0, MAX_QUOTE_LENGTH);
  return adviseTask(
    status,
    advisee,
    "Send back with this",
    (typed) => `On ${place}, which reads “${quote}”:\n${typed}`,
  );
}
