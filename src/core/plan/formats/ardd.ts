import { posix } from "node:path";
import { unique } from "../../../lib/index.ts";
import { applyEdits } from "../markdown/edits.ts";
import { findField, parseFrontMatter, readListField } from "../markdown/front-matter.ts";
import { scanMarkdown } from "../markdown/scan.ts";
import type { PlanFiles, PlanFormat } from "../model.ts";
import { globBesidePlan, listSiblingDocuments, resolveBesidePlan } from "./paths.ts";
import { holdAsDraft, readTaskList, tickTaskList } from "./task-list/read.ts";
import { parseEntryList, parseTaskList } from "./task-list/task-list.ts";

const FOLDER = /(?:^|\/)\.project\/tasks\//;
const ARTIFACTS = /\[artifacts[:：]([^[\]]*)\]/g;

/** Reads `- [ ] T001 [artifacts: ui] Text` under `## Phase 1: Title`, with a plan and a status in the front matter. */
export const arddFormat: PlanFormat = {
  name: "ardd",
  fits(path, text) {
    const placed = FOLDER.test(path) || ["plan", "status", "generated"].every((name) => readField(text, name));
    return placed && parseEntryList(path, text).entries.length > 0;
  },
  siblings: (path) => ["tasks-*.md", "../{artifacts,features,plans}/*.md"].map((glob) => globBesidePlan(path, glob)),
  read(path, files) {
    const reading = readTaskList(path, files, parseTaskList(path, files, "section"));
    const keepExisting = (paths: string[]) => unique(paths).filter((document) => files.has(document));
    const getArtifactPath = (name: string) =>
      resolveBesidePlan(path, `../artifacts/${posix.basename(name.trim(), ".md")}.md`);
    const tasks = reading.tasks.map((task) => {
      const names = [...task.text.matchAll(ARTIFACTS)].flatMap(([, list = ""]) => list.split(","));
      return { ...task, documents: keepExisting(names.map(getArtifactPath)) };
    });
    const documents = keepExisting([getArddPlanPath(path, files), getArtifactPath("constitution")]);
    return holdAsDraft({ ...reading, tasks, documents }, explainUnapproved(path, files));
  },
  tick(path, files, tasks) {
    const ticked = tickTaskList(path, files, tasks, parseTaskList(path, files, "section")).get(path);
    if (ticked === undefined) return new Map();
    const finished = parseEntryList(path, ticked).entries.every((entry) => entry.box?.ticked);
    const text = replaceStatus(ticked, ["ready", "in-progress"], finished ? "completed" : "in-progress");
    return new Map([[path, text], ...markFeaturesImplemented(path, new Map([...files, [path, text]]))]);
  },
};

function readField(text: string | undefined, name: string): string {
  return findField(scanMarkdown(text ?? "").lines, name)?.value ?? "";
}

function getArddPlanPath(path: string, files: PlanFiles, from = path): string {
  return resolveBesidePlan(path, `../plans/${posix.basename(readField(files.get(from), "plan"))}`);
}

function explainUnapproved(path: string, files: PlanFiles): string | undefined {
  const status = readField(files.get(path), "status");
  if (status === "generating") return "The status is generating: ArDD has not finished writing these tasks.";
  if (status === "abandoned") return "The status is abandoned. Set it to ready to run these tasks after all.";
  const plan = getArddPlanPath(path, files);
  const planStatus = readField(files.get(plan), "status");
  if (status === "completed" || (planStatus !== "draft" && planStatus !== "superseded")) return undefined;
  return `The status of ${plan} is ${planStatus}. Set it to approved to run these tasks.`;
}

/** A feature is implemented once every tasks file of its plan is completed. */
function markFeaturesImplemented(path: string, files: PlanFiles): [string, string][] {
  const plan = getArddPlanPath(path, files);
  const all = [path, ...listSiblingDocuments(path, files)];
  const listFolder = (folder: string) => all.filter((file) => posix.dirname(file) === resolveBesidePlan(path, folder));
  const belongsToPlan = (file: string) =>
    readField(files.get(file), "plan") !== "" && getArddPlanPath(path, files, file) === plan;
  const hasStatus = (status: string) => (file: string) => readField(files.get(file), "status") === status;
  const tasksFiles = listFolder(".").filter(belongsToPlan);
  if (tasksFiles.length === 0 || !tasksFiles.every(hasStatus("completed"))) return [];
  const features = readListField(parseFrontMatter(files.get(plan) ?? ""), "features");
  return listFolder("../features")
    .filter((file) => belongsToPlan(file) || features.includes(posix.basename(file, ".md")))
    .filter(hasStatus("tasked"))
    .map((file) => [file, replaceStatus(files.get(file) ?? "", ["tasked"], "implemented")]);
}

function replaceStatus(text: string, from: string[], to: string): string {
  const status = findField(scanMarkdown(text).lines, "status");
  if (!status || !from.includes(status.value)) return text;
  return applyEdits(text, [{ start: status.offset, end: status.offset + status.value.length, text: to }]);
}
