// Search, state filter and pages around a list. All three live in the address.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { STATES } from "@spokewise/fleet/model/states";
import type { Listing } from "../api.js";
import { useResource, type Refresh } from "../resource.js";
import { setQuery, useAddress } from "../router.js";
import { Empty, Loaded } from "./page.js";
import { number, StateIcon } from "./state.js";

const PAGE_SIZE = 100;

function Search({ value, noun }: { value: string; noun: string }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== "/" || (event.target as Element).closest("input, textarea, select, dialog")) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <input
      ref={input}
      type="search"
      maxLength={200}
      aria-label={`Search ${noun}`}
      aria-keyshortcuts="/"
      placeholder={`Search ${noun} by name, message or label=value`}
      value={value}
      onInput={(event) => setQuery({ search: event.currentTarget.value })}
    />
  );
}

function Pager({ page, total }: { page: number; total: number }): JSX.Element {
  const turn = (to: number): void => {
    setQuery({ page: to > 1 ? String(to) : undefined });
    scrollTo(0, 0);
  };
  return (
    <nav class="pager" aria-label="Pages">
      <span>
        {number(Math.min((page - 1) * PAGE_SIZE + 1, total))}–{number(Math.min(page * PAGE_SIZE, total))} of{" "}
        {number(total)}
      </span>
      <button disabled={page <= 1} onClick={() => turn(Math.min(page - 1, Math.ceil(total / PAGE_SIZE)))}>
        Previous
      </button>
      <button disabled={page * PAGE_SIZE >= total} onClick={() => turn(page + 1)}>
        Next
      </button>
    </nav>
  );
}

interface ListProps<L> {
  route: string;
  noun: string;
  /** Filters that the page sets itself. */
  fixed?: Record<string, string>;
  /** Further filters that the address may hold. */
  filters?: string[];
  refresh?: Refresh;
  /** What to say when there is nothing at all. */
  empty: ComponentChildren;
  children: (listing: L) => ComponentChildren;
}

export function List<L extends Listing<unknown>>({
  route,
  noun,
  fixed,
  filters = [],
  refresh,
  empty,
  children,
}: ListProps<L>): JSX.Element {
  const { searchParams } = useAddress();
  const chosen = ["search", "state", ...filters].flatMap((name): [string, string][] =>
    searchParams.get(name) ? [[name, searchParams.get(name) ?? ""]] : [],
  );
  const page = Math.max(1, parseInt(searchParams.get("page") ?? "") || 1);
  const query = new URLSearchParams({
    ...Object.fromEntries(chosen),
    ...fixed,
    offset: String((page - 1) * PAGE_SIZE),
    limit: String(PAGE_SIZE),
  });
  const listing = useResource<L>(`${route}?${query}`, refresh);
  const state = searchParams.get("state");
  const clear = (
    <button onClick={() => setQuery(Object.fromEntries(chosen.map(([name]) => [name, undefined])))}>
      Clear filters
    </button>
  );

  return (
    <section class="card" aria-label={`List of ${noun}`}>
      <div class="filters" role="search">
        <Search value={searchParams.get("search") ?? ""} noun={noun} />
        {chosen
          .filter(([name]) => filters.includes(name))
          .map(([name, value]) => (
            <button key={name} class="chip" aria-pressed="true" onClick={() => setQuery({ [name]: undefined })}>
              {name}: {value} ✕
            </button>
          ))}
        {STATES.filter((each) => each === state || listing.data?.counts[each]).map((each) => (
          <button
            key={each}
            class="chip"
            aria-pressed={each === state}
            onClick={() => setQuery({ state: each === state ? undefined : each })}
          >
            <StateIcon state={each} /> {number(listing.data?.counts[each] ?? 0)} {each}
          </button>
        ))}
      </div>
      <Loaded from={listing}>
        {(data) =>
          data.total === 0 ? (
            <Empty>
              {chosen.length > 0 ? (
                <>
                  No {noun} match. {clear}
                </>
              ) : (
                empty
              )}
            </Empty>
          ) : (
            <>
              {children(data)}
              {(data.total > PAGE_SIZE || page > 1) && <Pager page={page} total={data.total} />}
            </>
          )
        }
      </Loaded>
    </section>
  );
}
