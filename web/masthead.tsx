import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useOutage } from "./api.ts";
import { Badge } from "./parts.tsx";

interface Props {
  title: string;
  details: ComponentChildren;
  state: [tone: string, name: string];
  children?: ComponentChildren;
}

export function Masthead({ title, details, state, children }: Props) {
  const [tone, name] = useOutage() ? ["red", "Out of date"] : state;
  return (
    <header class="masthead">
      <img src="/icon.svg" alt="Landfall" width="36" height="36" />
      <div class="names">
        <h1>{title}</h1>
        <p class="quiet one-line">{details}</p>
      </div>
      <div class="actions">
        <Badge tone={tone}>{name}</Badge>
        {children}
        <ThemeSwitch />
      </div>
    </header>
  );
}

/** The tab's title counts the decisions that wait. */
export function useTitle(title: string | undefined, waiting: number): void {
  const count = waiting > 0 ? `(${waiting}) ` : "";
  const mark = useOutage() ? "Out of date · " : count;
  useEffect(() => {
    if (title !== undefined) document.title = `${mark}${title} · Landfall`;
  }, [title, mark]);
}

/** The page follows the system's theme until this button is pressed. */
function ThemeSwitch() {
  const [theme, setTheme] = useState(() => localStorage.getItem("theme"));
  useEffect(() => {
    if (theme === null) return;
    document.documentElement.dataset.theme = theme;
    localStorage.setItem("theme", theme);
  }, [theme]);
  const isDark = () => (theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
  const label = "Switch between light and dark";
  return (
    <button type="button" aria-label={label} title={label} onClick={() => setTheme(isDark() ? "light" : "dark")}>
      ◐
    </button>
  );
}
