import type { JSX } from "preact";
import type { AddonRow, DefinitionRow } from "@spokewise/fleet/model/views";
import { path, type Listing } from "../api.js";
import { Enable } from "../parts/addon-actions.js";
import { List } from "../parts/list.js";
import { Loaded, Title } from "../parts/page.js";
import { RolloutCard } from "../parts/rollout.js";
import { Rows } from "../parts/rows.js";
import { useResource } from "../resource.js";

export function AddonPage({ name }: { name: string }): JSX.Element {
  const addon = useResource<DefinitionRow>(path`/addons/${name}`);
  return (
    <>
      <Title trail={[["Addons", "/addons"]]} actions={addon.data && <Enable addon={name} />}>
        {name}
      </Title>
      <Loaded from={addon}>
        {({ description }) => (
          <>
            {description && <p class="muted">{description}</p>}
            <RolloutCard addon={name} />
            <List<Listing<AddonRow>>
              route="/installations"
              noun="clusters"
              fixed={{ addon: name }}
              empty="It is not enabled on any cluster."
            >
              {({ items }) => <Rows kind="addon" rows={items} without="name" />}
            </List>
          </>
        )}
      </Loaded>
    </>
  );
}
