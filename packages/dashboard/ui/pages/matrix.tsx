import type { JSX } from "preact";
import type { AddonRow, MatrixRow } from "@spokewise/fleet/model/views";
import { path, type Listing } from "../api.js";
import { List } from "../parts/list.js";
import { Table, Title } from "../parts/page.js";
import { Age, Badge } from "../parts/state.js";
import { pageOf } from "../router.js";

function Cell({ addon }: { addon: AddonRow | undefined }): JSX.Element {
  if (!addon) return <td class="muted">–</td>;
  const { name, cluster, state, summary } = addon;
  return (
    <td>
      <a
        class={`cell ${state}`}
        href={pageOf({ kind: "addon", cluster, name })}
        title={summary}
        aria-label={`${name} on ${cluster}: ${state}`}
      >
        <Badge state={state} />
      </a>
    </td>
  );
}

export function MatrixPage(): JSX.Element {
  return (
    <>
      <Title>Clusters</Title>
      <List<Listing<MatrixRow> & { columns: string[] }>
        route="/matrix"
        noun="clusters"
        empty="No cluster has asked to join this hub, or you may see none."
      >
        {({ items, columns }) => (
          <Table
            label="Clusters by addons"
            head={[
              "Cluster",
              "State",
              "Kubernetes",
              ...columns.map((name) => (
                <a key={name} href={path`/addons/${name}`}>
                  {name}
                </a>
              )),
            ]}
          >
            {items.map(({ name, clusterState, summary, lastReport, version, addons }) => (
              <tr key={name}>
                <th scope="row">
                  <a href={path`/clusters/${name}`}>{name}</a>
                </th>
                <td title={summary}>
                  <span class={`cell ${clusterState}`}>
                    <Badge state={clusterState} />
                  </span>{" "}
                  {lastReport && (
                    <span class="muted">
                      for <Age of={lastReport} />
                    </span>
                  )}
                </td>
                <td class="muted">{version}</td>
                {columns.map((column) => (
                  <Cell key={column} addon={addons.find((addon) => addon.name === column)} />
                ))}
              </tr>
            ))}
          </Table>
        )}
      </List>
    </>
  );
}
