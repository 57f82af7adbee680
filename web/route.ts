import { useEffect, useState } from "preact/hooks";

export const VIEWS = ["graph", "inbox", "tasks", "timeline", "criteria", "rulings", "spec"] as const;
export type View = (typeof VIEWS)[number];

/** The address's fragment holds all of it, so the back button and a reload do what they should. */
function currentRoute(): { view: View; task: string | null } {
  const [typed, query] = location.hash.slice(1).split("?");
  return { view: VIEWS.find((view) => view === typed) ?? "graph", task: new URLSearchParams(query).get("task") };
}

export const taskLink = (task: string): string => `#${currentRoute().view}?${new URLSearchParams({ task })}`;

export function goTo(view: View): void {
  location.hash = view;
}

export function useRoute() {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = () => setRoute(currentRoute());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

/** A view's number opens it, unless something is being typed. */
export function useViewKeys(): void {
  useEffect(() => {
    function press({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent) {
      const isTaken = target instanceof Element && target.closest("input, textarea, select, dialog");
      const view = VIEWS[Number(key) - 1];
      if (view && !isTaken && !ctrlKey && !metaKey && !altKey) goTo(view);
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}
