/** Remembers the most recently used results of slow work whose answer never changes. A failure is not remembered. */
export class Memo<T> {
  readonly #results = new Map<string, Promise<T>>();
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get(key: string, compute: () => Promise<T>): Promise<T> {
    let result = this.#results.get(key);
    this.#results.delete(key);
    if (!result) {
      result = compute();
      result.catch(() => this.forget(key));
    }
    this.#results.set(key, result);
    const [oldest] = this.#results.keys();
    if (oldest !== undefined && this.#results.size > this.#limit) this.forget(oldest);
    return result;
  }

  forget(key: string): void {
    this.#results.delete(key);
  }
}
