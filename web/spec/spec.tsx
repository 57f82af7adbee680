import { useLayoutEffect } from "preact/hooks";
import { SUBJECTS } from "../../src/commands/ui/subjects.ts";
import { type Overview, useRead } from "../api.ts";
import { useSeenStamp } from "../controls/scope.ts";
import { Requests } from "../inbox/requests.tsx";
import { Markdown } from "../markdown.tsx";
import { Pending } from "../parts.tsx";
import { Scores } from "./scores.tsx";

export function Spec({ overview: { inbox } }: { overview: Overview }) {
  const { data, error } = useRead("spec");
  const stamp = useSeenStamp(SUBJECTS.spec);
  useLayoutEffect(stamp.keep, [stamp.now]);
  if (!data) return <Pending error={error} />;
  return (
    <div class="spec">
      <div class="stack">
        {data.files.map(({ path, text }) => (
          <section key={path} class="card">
            <code class="quiet">{path}</code>
            {path.endsWith(".json") ? <pre>{text}</pre> : <Markdown text={text} />}
          </section>
        ))}
      </div>
      <div class="stack">
        <Requests items={inbox.filter(({ kind }) => kind === "draft")} />
        <Scores scores={data.scores} fullMarks={data.fullMarks} />
      </div>
    </div>
  );
}
