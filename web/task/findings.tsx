import { groupBy } from "../../src/lib/collections.ts";
import type { Detail } from "../api.ts";
import { Badge, Empty } from "../parts.tsx";
import { nameClosingRound, nameOpeningRound } from "./rounds.ts";

const TONES = { open: "red", addressed: "landed", parked: "held", deferred: "waiting" };

export function Findings({ detail: { findings, attempts } }: { detail: Detail }) {
  if (findings.length === 0) return <Empty>Nothing has been found.</Empty>;
  return (
    <div class="stack">
      {[...groupBy(findings, (finding) => nameOpeningRound(finding, attempts))].map(([name, raised]) => (
        <section key={name} class="stack" aria-label={`Found in ${name}`}>
          <h3>Found in {name}</h3>
          {raised.map((finding) => {
            const { id, gate, state, text, whyOpen, dispute, ruling } = finding;
            const closed = nameClosingRound(finding, attempts);
            return (
              <article key={id} class="card">
                <p class="quiet">
                  <span class="id">{id}</span> {gate}{" "}
                  <Badge tone={TONES[state]}>
                    {state}
                    {closed && ` in ${closed}`}
                  </Badge>
                </p>
                <p class="prose">{text}</p>
                {whyOpen && <p class="prose quiet">Still open because: {whyOpen}</p>}
                {dispute && <p class="prose quiet">The implementer disputes it: {dispute}</p>}
                {ruling && <p class="prose quiet">Parked because: {ruling}</p>}
              </article>
            );
          })}
        </section>
      ))}
    </div>
  );
}
