import { useLayoutEffect } from "preact/hooks";
import { createSharedState } from "./shared-state.ts";

export const VIEWS = ["graph", "inbox", "tasks", "timeline", "criteria", "rulings", "spec"] as const;
export type View = (typeof VIEWS)[number];

/** The whole route is in the address's fragment, so that the back button and a reload work. */
interface Route {
  view: View | "plans";
  /** Without a plan, the route means the one that `landfall ui` was given. */
  plan: string | null;
  task: string | null;
}

function readRoute(): Route {
  const [typed, text] = location.hash.slice(1).split("?");
  const query = new URLSearchParams(text);
  const view = typed === "plans" ? typed : (VIEWS.find((name) => name === typed) ?? "graph");
  return { view, plan: query.get("plan"), task: query.get("task") };
}

function formatRoute({ view, plan, task }: Route): string {
  const query = new URLSearchParams({ ...(plan !== null && { plan }), ...(task !== null && { task }) });
  return query.size > 0 ? `#${view}?${query}` : `#${view}`;
}

const route = createSharedState(readRoute());

addEventListener("hashchange", () => {
  const [before, now] = [route.get(), readRoute()];
  const isOpened = before.task === null && now.task !== null && formatRoute(before) === linkBehindTask(now);
  if (isOpened) history.replaceState({ isOverView: true }, "");
  route.set(now);
});

export const useRoute = route.use;

export const ALL_PLANS = "#plans";

export const linkToView = (view: View, plan = route.get().plan): string => formatRoute({ view, plan, task: null });

/** `plan` counts only in the list of all plans, where the route does not name one. */
export function linkToTask(task: string, plan?: string): string {
  const now = route.get();
  return formatRoute({ ...now, task, ...(now.view === "plans" && plan !== undefined && { plan }) });
}

const linkBehindTask = ({ view, plan }: Route) => (view === "plans" ? ALL_PLANS : linkToView(view, plan));

/** An open task has one entry in the history, which goes when it is closed. So Back never reopens it. */
export function closeTask(): void {
  if (history.state?.isOverView) history.back();
  else replaceRoute(linkBehindTask(route.get()));
}

export function replaceRoute(link: string): void {
  history.replaceState(history.state, "", link);
  route.set(readRoute());
}

/** Pressing a view's number opens that view, and 0 all plans, unless something is being typed. */
export function useViewKeys(): void {
  useLayoutEffect(() => {
    function press({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent) {
      // A dialog loses the focus when the form that had it goes, and the rest of the typing must not close it.
      const isTaken = document.querySelector("dialog") || (target as Element).closest("input, textarea, select");
      if (isTaken || ctrlKey || metaKey || altKey) return;
      const view = VIEWS[Number(key) - 1];
      if (key === "0") location.hash = ALL_PLANS;
      else if (view) location.hash = linkToView(view);
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}
