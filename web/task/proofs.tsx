import { useState } from "preact/hooks";
import type { Detail, Status } from "../api.ts";
import { Mutants, RedProof, Tests } from "../criteria.tsx";
import { formatMutantCount } from "../format.ts";
import { Badge } from "../parts.tsx";
import { Diff } from "./diff.tsx";

type Proof = Detail["proofs"][number];

/** Shows a task's criteria, each with a proof only if its tests have been tried on these very words. */
export const Proofs = ({ criteria, proofs }: { criteria: Status["criteria"]; proofs: Proof[] }) => (
  <>
    {criteria.map(({ id, text, state, tests }) => {
      const proof = proofs.find((candidate) => candidate.id === id);
      return (
        <article key={id} class="card" aria-label={id}>
          <p>
            <span class="id">{id}</span> {text}{" "}
            {proof ? (
              <ProofBadges proof={proof} />
            ) : (
              <Badge tone={state === "proven" ? "landed" : "waiting"}>{state}</Badge>
            )}{" "}
            {proof && state === "unproven" && <Badge tone="waiting">not landed</Badge>}
          </p>
          <Tests tests={proof?.tests ?? (state === "proven" ? tests : [])} />
        </article>
      );
    })}
  </>
);

const ProofBadges = ({ proof }: { proof: Proof }) => (
  <>
    <RedProof red={proof.red} /> <Mutants mutants={proof.mutants ?? null} />
  </>
);

/** The survivors come first, since they are what a person may want to act on. */
export function MutantList({ mutants }: Pick<Detail, "mutants">) {
  if (mutants.length === 0) return null;
  const caught = mutants.filter(({ isCaught }) => isCaught);
  const survivors = mutants.filter(({ isCaught }) => !isCaught);
  return (
    <details open={survivors.length > 0}>
      <summary>Its tests {formatMutantCount({ caught: caught.length, tried: mutants.length })}</summary>
      <ul class="card flush mutants">
        {[...survivors, ...caught].map(({ path, line, before, after, isCaught }) => (
          <li key={`${path} ${line} ${after}`}>
            <p>
              <Badge tone={isCaught ? "landed" : "held"}>{isCaught ? "caught" : "survived"}</Badge>{" "}
              <code>
                {path}:{line}
              </code>
            </p>
            <del>{before}</del>
            <ins>{after}</ins>
          </li>
        ))}
      </ul>
    </details>
  );
}

/** Shows what the task landed before, beside the words that it was built and proven for then. */
export const EarlierWork = ({ id, detail, status }: { id: string; detail: Detail; status: Status }) => (
  <>
    {detail.earlierWork.map((work, i) => (
      <LandedWork key={work.generation} id={id} work={work} number={i + 1} status={status} />
    ))}
  </>
);

interface LandedProps {
  id: string;
  work: Detail["earlierWork"][number];
  number: number;
  status: Status;
}

function LandedWork({ id, work, number, status }: LandedProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="earlier" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{number === 1 ? "What it first landed" : `What rework ${number - 1} landed`}</summary>
      {isOpen && (
        <div class="stack">
          {work.proofs.map((proof) => (
            <article key={proof.id} class="card">
              <p>
                <span class="id">{proof.id}</span> <span class="quiet">as it read then:</span>{" "}
                {proof.words || "its words were not kept."} <ProofBadges proof={proof} />
              </p>
              <Tests tests={proof.tests} />
            </article>
          ))}
          <Diff id={id} status={status} generation={work.generation} />
        </div>
      )}
    </details>
  );
}
