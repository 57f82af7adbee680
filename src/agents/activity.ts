import { stringify } from "yaml";
import * as z from "zod";
import { tail } from "../process/output.ts";
import { clip, inert, oneLine } from "../text.ts";
import { acpLine } from "./activity/acp.ts";
import { claudeLine } from "./activity/claude.ts";
import { codexLine } from "./activity/codex.ts";
import { type Moment, moment } from "./activity/moment.ts";
import { parseAs, parseJson } from "./json.ts";

const TAIL_BYTES = 256 * 1024;
const ACTIVITY_LENGTH = 400;
const OUTPUT_LINES = 6;
const OUTPUT_LINE_LENGTH = 300;

const NOTHING = ["null", "[]", '""'];
const REPLY = /^\s*(\{|```json)/;
/** Agents name files by their whole path, which would leave no room for the name. */
const WORKTREE = /(?<=^| )\/.*?\/worktrees\/\d+\//g;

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
  // A `command` agent may keep its standard output for the reply, and tell its progress on standard error.
  return (await lastActivity(transcript)) ?? lastActivity(transcript.replace(/\.out$/, ".err"));
}

async function lastActivity(file: string): Promise<string | undefined> {
  const end = await tail(file, TAIL_BYTES);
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
  if (REPLY.test(text)) return "replying";
  return oneLine(clip(text.trim(), ACTIVITY_LENGTH).replace(WORKTREE, "")) || undefined;
}

/** One line of a transcript for people, which may take several. Undefined where it tells them nothing. */
export function readable(line: string): string | undefined {
  return show(momentsOf(line));
}

/** The same for the lines of a transcript in turn, with what the agent said in fragments put together. */
export class Narrator {
  #fragments = "";

  read(line: string): string | undefined {
    const moments = momentsOf(line);
    const [first] = moments;
    if (first?.kind === "fragment") this.#fragments += first.text;
    else if (first && first.kind !== "thinks") return this.end(moments);
    return undefined;
  }

  end(after: Moment[] = []): string | undefined {
    const said = moment("says", this.#fragments);
    this.#fragments = "";
    return show([...said, ...after]);
  }
}

export async function* narrate(lines: AsyncIterable<string>): AsyncIterable<string> {
  const narrator = new Narrator();
  for await (const line of lines) {
    const told = narrator.read(line);
    if (told) yield told;
  }
  const last = narrator.end();
  if (last) yield last;
}

function show(moments: Moment[]): string | undefined {
  const shown = moments.filter(({ kind, text }) => kind !== "thinks" && text.trim()).map(showMoment);
  return shown.length > 0 ? inert(shown.join("\n")) : undefined;
}

function showMoment({ kind, text }: Moment): string {
  if (kind === "trouble") return `! ${text.trim()}`;
  if (kind === "does") return text.startsWith("$ ") ? text.trim() : `> ${text.trim()}`;
  if (kind !== "output") return showReply(text) ?? text.trimEnd();
  // A command's verdict is at the end of what it prints.
  const lines = text.trimEnd().split("\n");
  const hidden = lines.length > OUTPUT_LINES ? [`… the last ${OUTPUT_LINES} of ${lines.length} lines`] : [];
  return [...hidden, ...lines.slice(-OUTPUT_LINES)].map((line) => `  | ${clip(line, OUTPUT_LINE_LENGTH)}`).join("\n");
}

/** A reply in JSON, as one field a line. */
function showReply(text: string): string | undefined {
  const reply = parseAs(z.record(z.string(), z.unknown()), text);
  if (!reply) return undefined;
  const filled = Object.entries(reply).filter(
    ([name, value]) => name !== "usage" && !NOTHING.includes(JSON.stringify(value)),
  );
  return stringify({ reply: Object.fromEntries(filled) }, { lineWidth: 0 }).trimEnd();
}
