import type { InboxItem } from "../../src/commands/ui/inbox.ts";
import { drafts } from "../controls/scope.ts";

interface Props {
  plan: string;
  inbox: InboxItem[];
  /** The plan's title, where several are shown. */
  source?: string;
}

/** Lists what was typed and has no box in the inbox, so that it is not lost with whatever it was about. */
export function Unsent({ plan, inbox, source }: Props) {
  const hasBox = (name: string) => inbox.some((item) => item.subject === name && !(item.kind === "held" && item.hint));
  const unsent = Object.entries(drafts.use(plan)).filter(([name]) => !hasBox(name));
  if (unsent.length === 0) return null;
  return (
    <section class="card" aria-label="Not sent">
      <h2>Not sent{source && ` · ${source}`}</h2>
      {unsent.map(([name, text]) => (
        <div key={name} class="unsent">
          <p class="prose">
            <span class="quiet">For {name}:</span> {text}
          </p>
          <button type="button" onClick={() => drafts.set(plan, name, "")}>
            Discard
          </button>
        </div>
      ))}
    </section>
  );
}
