import type { Format } from "../format.ts";
import type { Criterion } from "../model.ts";
import type { Line } from "./markdown.ts";
import { repeats } from "./numbering.ts";
import { outlineOf } from "./outline.ts";
import { beside, globBeside } from "./paths.ts";
import { layoutOf, readingOf, tickBoxes } from "./reading.ts";
import { covered } from "./references.ts";
import { criterionAt, linesOf, type Requirements } from "./requirements.ts";

const FOLDER = /(?:^|\/)specs\/[^/]+\/tasks\.md$/;
const SIBLINGS = ["spec.md", "plan.md", "data-model.md", "research.md", "quickstart.md", "contracts/*.md"];
const CONSTITUTION = "../../.specify/memory/constitution.md";
const DEFINITION = /^[|\s*_`]{0,5}((?:N?FR|SC)-[A-Z]{0,8}-?\d{1,4}[a-z]?(?:\.\d{1,2})?)(?=[*_`]{1,2}|\s?[:：(|—–]| - )/;
const BEFORE_A_CITATION = /\b(?=(?:N?FR|SC)-)/g;
const REQUIREMENT_ID = /^(?:N?FR|SC)-/;

/** `- [ ] T001 [P] [US1] Text` under `## Phase 1: Title`. */
export const speckit: Format = {
  name: "speckit",
  fits(path, text) {
    const { grammar, entries } = outlineOf(path, text);
    if (FOLDER.test(path)) return entries.length > 0;
    return (
      grammar === "lettered" || entries.some((entry) => entry.line.heading && entry.box && entry.id.startsWith("T"))
    );
  },
  siblings: (path) => [...SIBLINGS, ...(FOLDER.test(path) ? [CONSTITUTION] : [])].map((glob) => globBeside(path, glob)),
  read(path, files) {
    const requirements = requirementsIn(files.get(beside(path, "spec.md")));
    const reading = readingOf(path, files, layoutOf(path, files, "section"), { requirements });
    // A success criterion is an outcome for the business, unless a task takes it on.
    const cited = new Set(reading.tasks.flatMap((task) => task.cites));
    return { ...reading, criteria: reading.criteria.filter(({ id }) => !id.startsWith("SC-") || cited.has(id)) };
  },
  tick: (path, files, tasks) => tickBoxes(path, files, tasks, "section"),
};

function requirementsIn(spec: string | undefined): Requirements {
  const lines = linesOf(spec);
  const found = lines.flatMap((line, index): Criterion[] => {
    const { id, words } = definitionOn(line) ?? {};
    return id ? [criterionAt(lines, index, id, words ?? "", (next) => definitionOn(next) !== undefined)] : [];
  });
  const again = new Set(repeats(found));
  const criteria = found.filter((criterion) => !again.has(criterion));
  const ids = criteria.map((criterion) => criterion.id);
  return {
    source: "spec.md",
    criteria,
    label: BEFORE_A_CITATION,
    resolve: (reference) => (REQUIREMENT_ID.test(reference.from) ? covered(reference, ids) : undefined),
  };
}

function definitionOn(line: Line): { id: string; words: string } | undefined {
  const text = line.heading?.title ?? line.bullet?.text ?? (/^[*|]/.test(line.text) ? line.text : "");
  const [lead, id] = (line.kind === "prose" && DEFINITION.exec(text)) || [];
  return lead && id ? { id, words: text.slice(lead.length).replaceAll(" | ", " ").replace(/ \|$/, "") } : undefined;
}
