/**
 * Keeps at most `size` of the items that it is offered: those with the lowest keys.
 * With hashes for keys, that is a fair sample which is the same on every run.
 */
export class Sample<Item> {
  readonly #size: number;
  #kept: { key: number; item: Item }[] = [];

  constructor(size: number) {
    this.#size = size;
  }

  offer(key: number, item: Item): void {
    this.#kept.push({ key, item });
    if (this.#kept.length >= 2 * this.#size) this.#trim();
  }

  /** Returns the items in the order of their keys, so that any first few of them are a fair sample too. */
  items(): Item[] {
    this.#trim();
    return this.#kept.map(({ item }) => item);
  }

  #trim(): void {
    this.#kept = this.#kept.sort((a, b) => a.key - b.key).slice(0, this.#size);
  }
}
