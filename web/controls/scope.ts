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

/** Keeps texts by plan and name for as long as the tab is open, whichever view or plan is shown meanwhile. */
function createTabStore(item: string) {
  const plans = createSharedState<Record<string, Record<string, string>>>(
    JSON.parse(sessionStorage.getItem(item) ?? "{}"),
  );
  function set(plan: string, name: string, text: string): void {
    const { [name]: _, ...others } = plans.get()[plan] ?? {};
    plans.set({ ...plans.get(), [plan]: text === "" ? others : { ...others, [name]: text } });
    sessionStorage.setItem(item, JSON.stringify(plans.get()));
  }
  return { set, use: (plan: string) => plans.use()[plan] ?? {} };
}

/** What has been typed and not sent. A draft's name says what it is about, and is shown once its form has gone. */
export const drafts = createTabStore("drafts");
const seenStamps = createTabStore("stamps");

export function useDraft(name: string): [text: string, setText: (text: string) => void] {
  const { plan } = useScope();
  return [drafts.use(plan)[name] ?? "", (text) => drafts.set(plan, name, text)];
}

/**
 * A page that polls is up to date even when its reader is not. So a subject's stamp is kept from the moment that the
 * person began to write about it, or last read it, until they have been told the outcome of a decision on it.
 */
export function useSeenStamp(subject: string) {
  const { plan, stamps } = useScope();
  const now = stamps[subject];
  return {
    now,
    seen: seenStamps.use(plan)[subject] ?? now,
    keep: () => seenStamps.set(plan, subject, now ?? ""),
    forget: () => seenStamps.set(plan, subject, ""),
  };
}
