import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside any component. A component that calls `use` renders again when the value is set. */
export function createSharedState<T>(first: T) {
  let value = first;
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next: T): void {
      value = next;
      for (const listener of listeners) listener();
    },
    use(): T {
      const [, setSeen] = useState({ value });
      useLayoutEffect(() => {
        const follow = () => setSeen((seen) => (seen.value === value ? seen : { value }));
        follow();
        listeners.add(follow);
        return () => void listeners.delete(follow);
      }, []);
      return value;
    },
  };
}
