import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { createSharedState } from "../shared-state.ts";

/** The plan that a control decides on, with the stamps of its subjects as they are shown. */
export interface Scope {
  plan: string;
  stamps: Record<string, string>;
}

export const PlanScope = createContext<Scope>({ plan: "", stamps: {} });

export const useScope = (): Scope => useContext(PlanScope);

const drafts = createSharedState<Record<string, string>>(JSON.parse(sessionStorage.getItem("drafts") ?? "{}"));

export const nameDraft = (plan: string, name: string): string => `${plan}\n${name}`;

export const useDrafts = drafts.use;

/** What is typed stays with the tab until it is sent, whichever view or plan is shown meanwhile. */
export function useDraft(name: string): [text: string, setText: (text: string) => void] {
  const key = nameDraft(useScope().plan, name);
  function setText(text: string) {
    const { [key]: _, ...others } = drafts.get();
    drafts.set(text === "" ? others : { ...others, [key]: text });
    sessionStorage.setItem("drafts", JSON.stringify(drafts.get()));
  }
  return [drafts.use()[key] ?? "", setText];
}

/**
 * A page that polls is up to date even when its reader is not. So a subject's stamp is kept from the moment that the
 * person began to write about it, or last read it, until they have been told the outcome of a decision on it.
 */
export function useSeenStamp(subject: string) {
  const { stamps } = useScope();
  const [seen, setSeen] = useDraft(`seen ${subject}`);
  const now = stamps[subject];
  return { now, seen: seen || now, keep: () => setSeen(now ?? ""), forget: () => setSeen("") };
}
