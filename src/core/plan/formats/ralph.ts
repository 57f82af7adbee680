import * as jsonc from "jsonc-parser";
import * as z from "zod";
import { joinParagraphs } from "../../../lib/index.ts";
import { createError, type PlanFormat } from "../model.ts";
import { chooseEntryId, type MarkableEntry, markEntriesDone, readStatusEntries } from "./entry-tasks.ts";
import { getNodeEnd, JSON_START, type JsonSource, parseJsonSource } from "./json.ts";

const PASSES = /"passes"\s*:/;
const NO_PRIORITY = Number.MAX_SAFE_INTEGER;
const LISTS = ["userStories", "user_stories", "stories", "tasks", "features"];
/** A change to these fields asks for no other work. */
const BOOKKEEPING = /^(?:branchName|status|attempts|\w*(?:At|_at))$/;

const idSchema = z.union([z.string(), z.number()]).transform(String);
const idsSchema = z.array(idSchema).optional().catch(undefined);
const storySchema = z.looseObject({
  id: idSchema.optional(),
  title: z.string().optional(),
  description: z.string().optional(),
  priority: idSchema.pipe(z.coerce.number()).optional().catch(undefined),
  passes: z.boolean("expected true or false, without quotes").optional(),
  dependsOn: idsSchema,
  dependencies: idsSchema,
});

interface Story extends MarkableEntry {
  priority: number;
}

/** Reads Ralph's prd.json: user stories, each with `passes`. The lowest `priority` comes first. */
export const ralphFormat: PlanFormat = {
  name: "ralph",
  fits: (path, text) => (path.endsWith(".json") || JSON_START.test(text)) && PASSES.test(text),
  isSure(_path, text) {
    // Stories in a second list, or nested in another, would be lost.
    const source = parseJsonSource(text);
    const marked = findStoryList(source)?.children?.filter((story) => jsonc.findNodeAtLocation(story, ["passes"]));
    return !source.root || marked?.length === text.split(PASSES).length - 1;
  },
  siblings: () => [],
  read(path, files) {
    const source = parseJsonSource(files.get(path) ?? "");
    const stories = readStories(source).sort((a, b) => a.priority - b.priority);
    const fields: Record<string, unknown> = source.root?.type === "object" ? jsonc.getNodeValue(source.root) : {};
    const title = z.string().min(1).safeParse(fields.project).data ?? path;
    const list = findStoryList(source)?.parent?.children?.[0]?.value;
    const constraints = formatFields(Object.fromEntries(Object.entries(fields).filter(([name]) => name !== list)));
    return readStatusEntries(stories, { title, constraints, problems: source.problems });
  },
  tick(path, files, tasks) {
    const text = files.get(path) ?? "";
    return new Map([[path, markEntriesDone(text, readStories(parseJsonSource(text)), tasks)]]);
  },
};

function findStoryList({ root }: JsonSource): jsonc.Node | undefined {
  const lists = root ? [root, ...LISTS.map((name) => jsonc.findNodeAtLocation(root, [name]))] : [];
  return lists.find((node) => node?.type === "array");
}

function readStories(source: JsonSource): Story[] {
  return (findStoryList(source)?.children ?? []).flatMap((node, index): Story[] => {
    const line = source.findLine(node.offset);
    const { data, error } = storySchema.safeParse(jsonc.getNodeValue(node));
    if (!data) {
      const causes = error.issues.map(({ path, message }) => [...path, message].join(": "));
      source.problems.push(createError(line, `Story ${index + 1} cannot be read: ${causes.join("; ")}.`));
      return [];
    }
    const { id, title, description, priority = NO_PRIORITY, passes, dependsOn, dependencies, ...rest } = data;
    const mark = jsonc.findNodeAtLocation(node, ["passes"]);
    const markDone = mark
      ? { start: mark.offset, end: getNodeEnd(mark), text: "true" }
      : { start: node.offset + 1, end: node.offset + 1, text: ' "passes": true,' };
    const story = {
      id: chooseEntryId(id, index),
      title: (title ?? description ?? "").split("\n")[0] ?? "",
      text: joinParagraphs(title, description, formatFields(rest)),
      dependsOn: dependsOn ?? dependencies,
    };
    return [{ ...story, line, state: passes ? "done" : "open", priority, markDone }];
  });
}

/** People add fields of their own, and each may hold something that the implementer needs. */
function formatFields(fields: Record<string, unknown>): string {
  const toText = (value: unknown) => (typeof value === "string" ? value.trim() : JSON.stringify(value ?? undefined));
  const paragraphs = Object.entries(fields).map(([name, value]) => {
    const text = Array.isArray(value) ? value.map((item) => `\n- ${toText(item)}`).join("") : toText(value);
    return text && !BOOKKEEPING.test(name) ? `${name}: ${text}` : "";
  });
  return joinParagraphs(...paragraphs);
}
