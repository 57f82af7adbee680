// These keep buttons from moving under the pointer while the page changes by itself.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Keeps entries in the order in which they were first shown, so that a new one pushes no button away. */
export function useStableOrder<Entry extends { key: string }>(entries: readonly Entry[]): Entry[] {
  const { current: places } = useRef(new Map<string, number>());
  for (const { key } of entries) if (!places.has(key)) places.set(key, places.size);
  return entries.toSorted((a, b) => (places.get(a.key) ?? 0) - (places.get(b.key) ?? 0));
}

/** When this grows or shrinks above a control that is pointed at, the page scrolls by as much or leaves a gap. */
export function SteadyTop({ view, children }: { view: string; children: ComponentChildren }) {
  const top = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [box, { body }] = [top.current, document];
    if (!box) return;
    let [height, gap] = [box.offsetHeight, 0];
    const observer = new ResizeObserver(() => {
      const growth = box.offsetHeight - height;
      height = box.offsetHeight;
      if (!document.querySelector("main :is(.slot, .ruling):hover")) return;
      const wanted = scrollY + growth - gap;
      gap = Math.max(0, -wanted);
      box.style.marginBottom = `${gap}px`;
      body.style.minHeight = `${wanted + innerHeight}px`;
      scrollTo(scrollX, wanted);
    });
    observer.observe(box);
    return () => {
      observer.disconnect();
      [box.style.marginBottom, body.style.minHeight] = ["", ""];
    };
  }, [view]);
  return (
    <div class="stack" ref={top}>
      {children}
    </div>
  );
}
