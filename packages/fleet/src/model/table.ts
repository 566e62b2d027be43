import { jsonEqual } from "@spokewise/api";

const collator = new Intl.Collator("en", { numeric: true });

/** As people count: `edge-9` before `edge-10`. */
export const byName = (a: string, b: string): number => collator.compare(a, b);

/** Rows by key. They are sorted only when they are asked for, and again only after one has come or gone. */
export class Table<Row> {
  readonly #rows = new Map<string, Row>();
  #order: string[] = [];
  readonly #added = new Set<string>();
  #sorted?: Row[];

  get(key: string): Row | undefined {
    return this.#rows.get(key);
  }

  list(): readonly Row[] {
    if (this.#sorted) return this.#sorted;
    const kept = this.#order.filter((key) => this.#rows.has(key) && !this.#added.has(key));
    // Sorting what is nearly in order takes about one pass.
    this.#order = this.#added.size > 0 ? [...kept, ...this.#added].sort(byName) : kept;
    this.#added.clear();
    return (this.#sorted = this.#order.map((key) => this.#rows.get(key) as Row));
  }

  /** Stores or removes a row, and says whether that changed anything. */
  put(key: string, row: Row | undefined): boolean {
    const before = this.#rows.get(key);
    if (jsonEqual(before, row)) return false;
    if (row === undefined) {
      this.#rows.delete(key);
      this.#added.delete(key);
    } else {
      this.#rows.set(key, row);
      if (before === undefined) this.#added.add(key);
    }
    this.#sorted = undefined;
    return true;
  }
}
