import type { Criterion } from "../model.ts";
import type { Line } from "./markdown.ts";
import { covered, type Reference } from "./references.ts";
import { criterionAt, linesOf, type Requirements } from "./requirements.ts";

const WORD = "(?:Requirements?|Requisitos?|Exigences?|Anforderung(?:en)?|需求|要件|요구 ?사항)";
const LABEL = new RegExp(String.raw`(?:^|[_*(:：]\s?)${WORD}[*_]{0,2}[:：]?[*_]{0,2}`, "giu");
const NUMBER = String.raw`((?:[A-Z]{1,4}-?)?\d{1,3}(?:\.\d{1,3})*)`;
const NAMED_HEADING = new RegExp(String.raw`^\W{0,4}(?:${WORD}\s?${NUMBER}|(?=[A-Z])${NUMBER})(?!\w)`, "u");
const NUMBERED_HEADING = /^(\d{1,3}(?:\.\d{1,3})*)(?!\w)/;
const OWN_ID = /^\**((?:[A-Z]{1,4}-?)?\d{1,3}(?:\.\d{1,3})+)(?!\w)/;
const CRITERIA_LABEL =
  /^\W*(?:acceptance criteria|criterios de aceptaci|验收标准|受け?入れ?基準|(?:인수|수용|승인) 기준)/iu;

/** Criterion 2 under "Requirement 1" is REQ-1.2. Under "NFR-1" it is NFR-1.2. */
export function kiroRequirements(text: string | undefined): Requirements {
  const criteria = criteriaIn(linesOf(text));
  const ids = criteria.map((criterion) => criterion.id);
  const resolve = ({ from, to, phase }: Reference) => covered({ from: idOf(from), to: to && idOf(to), phase }, ids);
  return { source: "requirements.md", criteria, label: LABEL, resolve };
}

function idOf(written: string): string {
  return written.replace(/^(?:REQ-?|R-?)?(?=\d)/, "REQ-");
}

function criteriaIn(lines: readonly Line[]): Criterion[] {
  const named = lines.some((line) => NAMED_HEADING.test(line.heading?.title ?? ""));
  const headings = lines.flatMap(({ heading }, index) => {
    const [, worded, lettered] = NAMED_HEADING.exec(heading?.title ?? "") ?? [];
    const number = named ? (worded ?? lettered) : NUMBERED_HEADING.exec(heading?.title ?? "")?.[1];
    return heading && number ? [{ number, level: heading.level, index }] : [];
  });
  const found = headings.flatMap(({ number, level, index }, position) => {
    const next = headings[position + 1];
    const rest = lines.slice(index, next?.index);
    const end = rest.findIndex((line, offset) => offset > 0 && (line.heading?.level ?? 7) <= level);
    const section = end < 0 ? rest : rest.slice(0, end);
    const listed = listedIn(section, number);
    const isGroup = end < 0 && next !== undefined && next.level > level;
    return listed.length > 0 || isGroup || !named ? listed : [wholeOf(section, number)];
  });
  return [...new Map(found.toReversed().map((criterion) => [criterion.id, criterion])).values()].reverse();
}

function listedIn(section: readonly Line[], requirement: string): Criterion[] {
  const label = section.findIndex((line) => CRITERIA_LABEL.test(line.text));
  const lines = section.slice(Math.max(label, 0));
  const indent = lines.find((line) => line.bullet)?.bullet?.indent ?? 0;
  const numberOn = (line: Line) => {
    const [lead, own] = (line.kind === "prose" && OWN_ID.exec(line.bullet?.text ?? line.text)) || [];
    if (lead && own) return { id: idOf(own), words: (line.bullet?.text ?? line.text).slice(lead.length) };
    const place = Number.parseInt(line.bullet?.marker ?? "", 10);
    if (!line.bullet || line.bullet.indent > indent + 1 || Number.isNaN(place)) return undefined;
    return { place, words: line.bullet.text };
  };
  let last = 0;
  return lines.flatMap((line, index) => {
    const found = numberOn(line);
    if (!found) return [];
    // Markdown shows a list written 1, 1, 1 as 1, 2, 3.
    last = Math.max(last + 1, found.place ?? 0);
    const id = found.id ?? `${idOf(requirement)}.${last}`;
    return [criterionAt(lines, index, id, found.words, (next) => numberOn(next) !== undefined)];
  });
}

/** A requirement with no numbered criteria is one criterion. */
function wholeOf(section: readonly Line[], requirement: string): Criterion {
  const title = (section[0]?.heading?.title ?? "").replace(NAMED_HEADING, "");
  const body = section.filter((line, index) => index === 0 || !line.heading);
  return criterionAt(body, 0, idOf(requirement), title, () => false);
}
