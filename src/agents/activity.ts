import { z } from "zod";
import { tail } from "../process/output.ts";
import { clip, inert, oneLine } from "../text.ts";
import { acpLine } from "./activity/acp.ts";
import { claudeLine } from "./activity/claude.ts";
import { codexLine } from "./activity/codex.ts";
import { type Moment, moment } from "./activity/moment.ts";
import { parseJson } from "./json.ts";

const TAIL_BYTES = 256 * 1024;
const ACTIVITY_LENGTH = 200;
const OUTPUT_LINES = 6;
const OUTPUT_LINE_LENGTH = 300;

const telling = z.union([claudeLine, codexLine, acpLine]);
/** Any other line of the three protocols. */
const bookkeeping = z.union([z.object({ type: z.string() }), z.object({ jsonrpc: z.string() })]);

/** A `command` agent prints what it likes, and each line is something that it says. */
function momentsOf(line: string): Moment[] {
  const event = line.startsWith("{") ? parseJson(line) : undefined;
  const isEvent = event !== undefined && bookkeeping.safeParse(event).success;
  return isEvent ? (telling.safeParse(event).data ?? []) : moment("says", line);
}

/** What the agent is doing now, on one line. `transcript` is the file of its standard output, which ends in `.out`. */
export async function activityOf(transcript: string): Promise<string | undefined> {
  const end = await tail(transcript, TAIL_BYTES);
  const mayStartMidLine = Buffer.byteLength(end) > TAIL_BYTES - 4;
  // The last piece is empty, or a line that is still being written.
  const lines = end.split("\n").slice(mayStartMidLine ? 1 : 0, -1);
  let fragments = "";
  for (const line of lines.reverse()) {
    const last = momentsOf(line).findLast(
      ({ kind, text }) => kind === "fragment" || (kind !== "output" && text.trim()),
    );
    if (last?.kind === "fragment") fragments = last.text + fragments;
    else if (last) return brief(fragments.trim() ? fragments : last.text);
  }
  return brief(fragments);
}

function brief(text: string): string | undefined {
  const isReply = text.trimStart().startsWith("{");
  return isReply ? "replying" : oneLine(clip(text.trim(), ACTIVITY_LENGTH)) || undefined;
}

/** One line of a transcript for people, which may take several. Undefined where it tells them nothing. */
export function readable(line: string): string | undefined {
  return show(momentsOf(line));
}

/** The same for a whole transcript, with what the agent said in fragments put together. */
export async function* narrate(lines: AsyncIterable<string>): AsyncIterable<string> {
  let fragments = "";
  const told = (moments: Moment[]) => [show([...moment("says", fragments), ...moments]) ?? []].flat();
  for await (const line of lines) {
    const moments = momentsOf(line);
    const [first] = moments;
    if (first?.kind === "fragment") fragments += first.text;
    else if (first && first.kind !== "thinks") {
      yield* told(moments);
      fragments = "";
    }
  }
  yield* told([]);
}

function show(moments: Moment[]): string | undefined {
  const shown = moments.filter(({ kind, text }) => kind !== "thinks" && text.trim()).map(showMoment);
  return shown.length > 0 ? inert(shown.join("\n")) : undefined;
}

function showMoment({ kind, text }: Moment): string {
  if (kind === "trouble") return `! ${text.trim()}`;
  if (kind === "does") return text.startsWith("$ ") ? text.trim() : `> ${text.trim()}`;
  if (kind !== "output") return text.trimEnd();
  // A command's verdict is at the end of what it prints.
  const lines = text.trimEnd().split("\n");
  const hidden = lines.length > OUTPUT_LINES ? [`… the last ${OUTPUT_LINES} of ${lines.length} lines`] : [];
  return [...hidden, ...lines.slice(-OUTPUT_LINES)].map((line) => `  | ${clip(line, OUTPUT_LINE_LENGTH)}`).join("\n");
}
