import { groupBy } from "../../../../lib/index.ts";
import { fingerprintText } from "../../fingerprint.ts";
import { isBlank, type Line, scanMarkdown } from "../../markdown/scan.ts";
import type { PlanSplit } from "../../model.ts";
import { type TracedLine, traceWords } from "./tracing.ts";

/** One range of a task, or one section of the context, as the document has it now. */
export interface Part {
  /** Undefined for the context. */
  task: string | undefined;
  /** The part's lines when the document was split. */
  before: Line[];
  /** The part's lines now. Where a formatter has joined two parts in one line, each has its own piece of the line. */
  now: Line[];
}

interface DividedDocument {
  /** The tasks' parts come first, each task's in the order of its ranges. */
  parts: Part[];
  /** What belongs to no task, new text included, in the document's order. */
  context: Line[];
  /** Whether anything has changed that is no edit inside a task's lines. */
  hasOtherEdit: boolean;
}

const TICK = /[✓✔✅☑☐⬜]\uFE0F?/gu;
const STATUS_FIELD = /^status\s*:/i;

/** The fingerprint of some passages. Ticks of any kind do not change it. */
export function fingerprintLines(passages: Line[][]): string {
  const texts = passages.map((lines) => lines.map(({ text }) => text.replace(TICK, "")).join("\n"));
  return fingerprintText(texts.join("\n\n"));
}

/** Divides a document among the tasks of a split, which may have been made for an earlier version. */
export function divideDocument(split: PlanSplit, text: string): DividedDocument {
  const [before, now] = [readLines(split.document), readLines(text)];
  const parts = listParts(split, before);
  const owners = new Map(parts.flatMap((part) => part.before.map((line) => [line.number, part] as const)));
  const findPart = (line: Line | undefined) => line && owners.get(line.number);
  const pieces =
    text === split.document
      ? now.map((line) => ({ line, part: findPart(line) }))
      : cutLines(
          traceWords(before, now, (a, b) => findPart(a) === findPart(b)),
          findPart,
          (line) => owners.get(line.number + 1) === findPart(line),
        );
  for (const { line, part } of pieces) part?.now.push(line);

  const written = pieces.filter(({ line }) => hasWords(line));
  const starts = written.filter(({ part }, index) => index === 0 || part !== written[index - 1]?.part);
  // Text that has moved into or out of a part may mean something else there.
  const isScattered = [...groupBy(starts, ({ part }) => part)].some(([part, runs]) => !part || runs.length > 1);
  const isChanged = (part: Part) => fingerprintLines([part.before]) !== fingerprintLines([part.now]);
  const hasNewContext = text !== split.document && parts.some((part) => !part.task && isChanged(part));
  const context = pieces.filter(({ part }) => !part?.task).map(({ line }) => line);
  return { parts, context, hasOtherEdit: isScattered || hasNewContext };
}

export const hasWords = ({ text }: Pick<Line, "text">): boolean => /[\p{L}\p{N}]/u.test(text);

/** The status is left out, since a change to it asks for no work. */
function readLines(text: string): Line[] {
  const isStatus = (line: Line) => line.kind === "frontMatter" && STATUS_FIELD.test(line.text);
  return scanMarkdown(text).lines.map((line) => (isStatus(line) ? { ...line, text: "" } : line));
}

function listParts({ tasks }: PlanSplit, lines: Line[]): Part[] {
  const parts: Part[] = tasks.flatMap(({ id, lines: ranges }) =>
    ranges.map(([first, last]) => ({ task: id, before: lines.slice(first - 1, last), now: [] })),
  );
  const inTasks = new Set(parts.flatMap(({ before }) => before));
  for (const line of lines.filter((candidate) => !inTasks.has(candidate))) {
    const last = parts.at(-1);
    const continues = last && !last.task && !line.heading && last.before.at(-1)?.number === line.number - 1;
    if (continues) last.before.push(line);
    else parts.push({ task: undefined, before: [line], now: [] });
  }
  return parts;
}

type Piece = { line: Line; part: Part | undefined };

/** Gives each line to the part that its words come from. `goesOn` says whether a part went on after an old line. */
function cutLines(
  traced: TracedLine[],
  findPart: (origin: Line | undefined) => Part | undefined,
  goesOn: (origin: Line) => boolean,
): Piece[] {
  const pieces: Piece[] = [];
  let above: Line | undefined;
  for (const [index, { line, words }] of traced.entries()) {
    const isAttached = index > 0 && !isBlank(pieces.at(-1)?.line ?? line);
    const adopter = isAttached && above && goesOn(above) && !line.heading ? findPart(above) : undefined;
    if (words.length === 0) {
      // A fence or a rule has no words to follow, so it stays with the text that it touches.
      const below = isBlank(line) ? undefined : traced[index + 1]?.words[0]?.origin;
      pieces.push({ line, part: adopter ?? findPart(below ?? above) });
      continue;
    }
    const starts = words.filter((word, at) => at === 0 || findPart(word.origin) !== findPart(words[at - 1]?.origin));
    const columns = starts.map(({ column }, at) => (at === 0 ? 0 : findCut(line.text, column)));
    for (const [at, { origin }] of starts.entries()) {
      const text = line.text.slice(columns[at], columns[at + 1]);
      pieces.push({ line: at === 0 ? { ...line, text } : toPlainLine(line, text), part: findPart(origin) ?? adopter });
    }
    above = words.at(-1)?.origin ?? (adopter && above);
  }
  return pieces;
}

/** The marks that open a word, such as a backtick, go with the word. */
const findCut = (text: string, column: number) => text.slice(0, column).replace(/(?<=\s)\S+$/, "").length;

const toPlainLine = ({ number, offset, kind }: Line, text: string): Line => ({ number, offset, kind, text });
