interface Fenced {
  /** Indexes of the first and the last line. */
  blocks: { kind: "code" | "comment"; start: number; end: number }[];
  unclosed: number[];
}

const FENCE = /^\s*(`{3,}|~{3,})([^`]*)$/;

export function findFences(lines: readonly string[]): Fenced {
  const found: Fenced = { blocks: [], unclosed: [] };
  for (let start = 0; start < lines.length; start++) {
    const text = lines[start] ?? "";
    const run = FENCE.exec(text)?.[1];
    const comment = text.trimStart().startsWith("<!--");
    if (!run && !comment) continue;
    const end = lines.findIndex((line, index) =>
      run ? index > start && FENCE.exec(line)?.[1]?.startsWith(run) : index >= start && line.includes("-->"),
    );
    if (end < 0) found.unclosed.push(start);
    else found.blocks.push({ kind: run ? "code" : "comment", start, end });
    start = Math.max(start, end);
  }
  return found;
}
