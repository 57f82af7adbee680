import { posix } from "node:path";
import { isMap, isScalar, isSeq, type YAMLMap } from "yaml";
import * as z from "zod";
import { joinParagraphs } from "../../../lib/index.ts";
import { detectLineEnd } from "../markdown/edits.ts";
import { findField, parseFrontMatter, readListField } from "../markdown/front-matter.ts";
import { joinLines, scanMarkdown } from "../markdown/scan.ts";
import { createError, type PlanFormat, type PlanProblem } from "../model.ts";
import { chooseEntryId, type MarkableEntry, markEntriesDone, parseStatus, readStatusEntries } from "./entry-tasks.ts";
import { createLineFinder } from "./json.ts";
import { findCheckLines } from "./task-list/certainty.ts";
import { warnOfOpenBoxes } from "./task-list/skipped-work.ts";

const wordSchema = z.union([z.string(), z.number()]).transform(String);
const todoSchema = z.object({
  id: wordSchema.optional(),
  content: z.string().trim(),
  status: z.string().trim().default("pending"),
  dependencies: z.array(wordSchema).nullish(),
});

interface Todo extends MarkableEntry {
  /** Where the status is written, without its quotes. */
  statusAt: { start: number; end: number } | undefined;
}

/** Reads the `todos` in the front matter of a Cursor plan. The text below them binds every task. */
export const cursorFormat: PlanFormat = {
  name: "cursor",
  fits: (_path, text) => findField(scanMarkdown(text).lines, "todos")?.value === "",
  isSure(_path, text) {
    // A project's plan has more todos under its phases.
    const phases = readListField(parseFrontMatter(text), "phases");
    const { todos, problems } = parseTodos(text);
    return todos.length > 0 && problems.length === 0 && phases.length === 0;
  },
  siblings: () => [],
  read(path, files) {
    const text = files.get(path) ?? "";
    const front = parseFrontMatter(text);
    const readField = (name: string) => z.string().safeParse(front.get(name)).data;
    const body = scanMarkdown(text).lines.filter(({ kind }) => kind !== "frontMatter");
    const checks = findCheckLines(body);
    const { todos, problems } = parseTodos(text);
    return readStatusEntries(todos, {
      title: readField("name") || posix.basename(path, ".plan.md"),
      constraints: joinParagraphs(readField("overview"), joinLines(body)),
      problems: [...problems, ...warnOfOpenBoxes(body.filter((line) => !checks.has(line)))],
    });
  },
  tick(path, files, tasks) {
    const text = files.get(path) ?? "";
    return new Map([[path, markEntriesDone(text, parseTodos(text).todos, tasks)]]);
  },
};

export function parseTodos(text: string): { todos: Todo[]; problems: PlanProblem[] } {
  const front = parseFrontMatter(text);
  const list = front.get("todos");
  const findLine = createLineFinder(text);
  const problems = front.errors.slice(0, 1).map(({ pos: [start] }) => {
    return createError(findLine(start), "This is not valid YAML. Put a text that has a colon in quotes.");
  });
  if (!isSeq(list) || problems.length > 0) return { todos: [], problems };
  const todos = list.items.flatMap((node, index): Todo[] => {
    const line = findLine((isMap(node) ? node : list).range?.[0] ?? 0);
    const todo = isMap(node) && todoSchema.safeParse(node.toJSON()).data;
    if (!todo) {
      problems.push(createError(line, `Todo ${index + 1} cannot be read. Give it a content and a status.`));
      return [];
    }
    // Cursor leaves an empty todo where a person added a row and typed nothing.
    if (todo.content === "") return [];
    const state = parseStatus(todo.status);
    const [title = ""] = todo.content.split("\n");
    const id = chooseEntryId(todo.id, index);
    return [
      { id, title, text: todo.content, line, state, dependsOn: todo.dependencies ?? [], ...locateStatus(node, text) },
    ];
  });
  return { todos, problems };
}

function locateStatus(todo: YAMLMap, text: string): Pick<Todo, "statusAt" | "markDone"> {
  const status = todo.get("status", true);
  if (isScalar(status) && status.range) {
    const quote = status.type?.startsWith("QUOTE") ? 1 : 0;
    const statusAt = { start: status.range[0] + quote, end: status.range[1] - quote };
    return { statusAt, markDone: { ...statusAt, text: "completed" } };
  }
  const start = (todo.range?.[0] ?? 0) + (todo.flow ? 1 : 0);
  const indent = " ".repeat(start - text.lastIndexOf("\n", start) - 1);
  const separator = todo.flow ? ", " : detectLineEnd(text) + indent;
  return { statusAt: undefined, markDone: { start, end: start, text: `status: completed${separator}` } };
}
