/** A map that forgets its least recently used entry, so that what is heard on the air cannot fill the memory. */
export class Recent<K, V> {
  readonly #entries = new Map<K, V>();
  #newest?: K;

  /** Starts an empty map that holds at most `capacity` entries. */
  constructor(readonly capacity: number) {}

  /** Returns the value, and counts the entry as just used. */
  get(key: K): V | undefined {
    const value = this.#entries.get(key);
    if (value !== undefined && key !== this.#newest) this.set(key, value);
    return value;
  }

  /** Returns the value that had to go, if any. */
  set(key: K, value: V): V | undefined {
    this.#entries.delete(key);
    this.#entries.set(key, value);
    this.#newest = key;
    if (this.#entries.size <= this.capacity) return undefined;
    const [oldest, evicted] = this.#entries.entries().next().value!;
    this.#entries.delete(oldest);
    return evicted;
  }

  /** Forgets the entry, if there is one. */
  delete(key: K): void {
    this.#entries.delete(key);
  }

  /** Empties the map, and returns what it held, oldest first. */
  drain(): V[] {
    const values = [...this.#entries.values()];
    this.#entries.clear();
    return values;
  }
}
