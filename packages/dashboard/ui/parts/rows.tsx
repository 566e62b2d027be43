import type { JSX } from "preact";
import type { AddonRow, DefinitionRow, WorkRow } from "@spokewise/fleet/model/views";
import { path, type Listing } from "../api.js";
import { useResource } from "../resource.js";
import { pageOf } from "../router.js";
import { Card, Empty, Loaded, Table } from "./page.js";
import { Age, Badge, number, StateBar, Summary, totalOf } from "./state.js";

interface RowsProps {
  kind: "addon" | "work";
  rows: (AddonRow | WorkRow)[];
  /** The column that would say the same in every row. */
  without?: "name" | "cluster";
}

/** Addons or works, each with its state and the reason beside it. */
export function Rows({ kind, rows, without }: RowsProps): JSX.Element {
  const both = without === undefined;
  const first = without === "name" ? "Cluster" : kind === "work" ? "Work" : "Addon";
  return (
    <Table label={`${kind}s`} head={[first, ...(both ? ["Cluster", "Addon"] : []), "State", "Why", "Age"]}>
      {rows.map((row) => (
        <tr key={`${row.cluster}/${row.name}`}>
          <th scope="row">
            <a href={pageOf({ kind, ...row })}>{without === "name" ? row.cluster : row.name}</a>
          </th>
          {both && (
            <>
              <td>
                <a href={path`/clusters/${row.cluster}`}>{row.cluster}</a>
              </td>
              <td>{"addon" in row && row.addon && <a href={path`/works?addon=${row.addon}`}>{row.addon}</a>}</td>
            </>
          )}
          <td>
            <Badge state={row.state} />
          </td>
          <td class="wide clamp">
            <Summary of={row} />
          </td>
          <td class="muted">
            <Age of={row.createdAt} />
          </td>
        </tr>
      ))}
    </Table>
  );
}

/** The works of a cluster, or of one addon on it. */
export function WorksCard({ query }: { query: string }): JSX.Element {
  const works = useResource<Listing<WorkRow>>(`/works?${query}&limit=25`);
  const total = works.data?.total ?? 0;
  return (
    <Card title="Works" aside={total > 25 && <a href={`/works?${query}`}>All {number(total)}</a>}>
      <Loaded from={works}>
        {({ items }) =>
          items.length > 0 ? (
            <Rows kind="work" rows={items} without="cluster" />
          ) : (
            <Empty>No ManifestWork has been written.</Empty>
          )
        }
      </Loaded>
    </Card>
  );
}

export function Definitions({ of }: { of: DefinitionRow[] }): JSX.Element {
  if (of.length === 0) {
    return (
      <Empty>
        This hub has no addons yet. Run one with <code>spokewise manager addon.ts</code>.
      </Empty>
    );
  }
  return (
    <ul class="definitions">
      {of.map(({ name, displayName, counts }) => (
        <li key={name}>
          <div class="line">
            <a href={path`/addons/${name}`}>{name}</a>
            <span class="muted">{displayName !== name && displayName}</span>
            <span class="muted end">
              {totalOf(counts) > 0
                ? `${number(counts.healthy)} of ${number(totalOf(counts))} healthy`
                : "not enabled anywhere"}
            </span>
          </div>
          <StateBar counts={counts} list={path`/addons/${name}`} />
        </li>
      ))}
    </ul>
  );
}
