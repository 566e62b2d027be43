import type { JSX } from "preact";
import type { EnvironmentRow } from "@spokewise/fleet/environments/schemas";
import { sshCommand, timeLeft } from "@spokewise/fleet/environments/wording";
import { path, post, type Listing } from "../api.js";
import { now } from "../live.js";
import { Action } from "../parts/action.js";
import { List } from "../parts/list.js";
import { Table, Title } from "../parts/page.js";
import { Badge, Summary } from "../parts/state.js";
import { useStore } from "../store.js";

type Environments = Listing<EnvironmentRow> & { gateway?: { host: string; port: number } };

function Actions({ of: { name, uid, cluster } }: { of: EnvironmentRow }): JSX.Element {
  // The list is read on each tick, and this brings the next one forward.
  const act = (verb: string) => () =>
    post(path`/environments/${name}/${verb}`, { uid }).then(() => now.set(now.value + 1));
  return (
    <div class="actions">
      {cluster && (
        <Action label="Reset" question={`Reset ${name}?`} danger act={act("reset")}>
          <p>Everything in it is destroyed, and deployed afresh on {cluster}. Its keys and password stay.</p>
        </Action>
      )}
      <Action label="Delete" question={`Delete ${name}?`} danger act={act("delete")}>
        <p>Everything in it is destroyed, and whoever is logged in is disconnected.</p>
      </Action>
    </div>
  );
}

function Row({ of: row, gateway }: { of: EnvironmentRow; gateway: Environments["gateway"] }): JSX.Element {
  const { name, template, cluster, state, nodes, expiresAt } = row;
  return (
    <tr>
      <th scope="row">
        {name}
        {gateway && (
          <div class="muted">
            <code>{sshCommand(name, gateway)}</code>
          </div>
        )}
      </th>
      <td>{template}</td>
      <td>{cluster && <a href={path`/clusters/${cluster}`}>{cluster}</a>}</td>
      <td>
        <Badge state={state} />
      </td>
      <td class="wide clamp">
        <Summary of={row} />
      </td>
      <td>
        {nodes.map(({ name, ready, adminOnly }) => (
          <div key={name}>
            {name}{" "}
            <span class="muted">{[adminOnly && "admins only", !ready && "not ready"].filter(Boolean).join(", ")}</span>
          </div>
        ))}
      </td>
      <td class="muted">
        <time dateTime={expiresAt} title={expiresAt}>
          {timeLeft(expiresAt, useStore(now))}
        </time>
      </td>
      <td>{state !== "deleting" && <Actions of={row} />}</td>
    </tr>
  );
}

export const EnvironmentsPage = (): JSX.Element => (
  <>
    <Title>Environments</Title>
    <List<Environments>
      route="/environments"
      noun="environments"
      refresh="ticks"
      empty={
        <>
          There is no environment. After <code>spokewise env install</code>, make one with{" "}
          <code>spokewise env create</code>.
        </>
      }
    >
      {({ items, gateway }) => (
        <Table
          label="environments"
          head={["Environment", "Template", "Cluster", "State", "Why", "Nodes", "Time left", "Actions"]}
        >
          {items.map((row) => (
            <Row key={row.uid} of={row} gateway={gateway} />
          ))}
        </Table>
      )}
    </List>
  </>
);
