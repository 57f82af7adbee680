import { stripControls } from "../../lib/index.ts";

const LINE_TIME = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z(?: \d\d[OE][ +]| )?/;
const SECTION_MARK = /section_(?:start|end):\d+:[^\r\n]*\r/g;

/** Leaves what a terminal would show, without the time that the forge puts before each line. */
export function tidyLog(log: string): string {
  const tidyLine = (line: string) => stripControls(line.replace(LINE_TIME, "").split("\r").findLast(Boolean) ?? "");
  return log.replace(SECTION_MARK, "").split("\n").map(tidyLine).join("\n").trim();
}
