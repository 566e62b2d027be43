import { merge } from "rxjs";
import {
  ClusterManagementAddOn,
  controllerReference,
  isDeleting,
  keyOf,
  LIFECYCLE_ANNOTATION,
  ManagedClusterAddOn,
  parseKey,
} from "@spokewise/api";
import { ignoreNotFound, keysOf, type Controller, type Runtime } from "@spokewise/kube";

/** Makes each ManagedClusterAddOn belong to its definition, so that deleting the definition uninstalls it everywhere. */
export function addonOwnershipController({ client, informers }: Runtime): Controller {
  const definitions = informers.of(ClusterManagementAddOn);
  const addons = informers.of(ManagedClusterAddOn);
  const byName = addons.index("name", ({ metadata }) => [metadata.name]);
  return {
    name: "addon-ownership",
    keys$: merge(
      keysOf(addons),
      keysOf(definitions, ({ metadata }) => byName.get(metadata.name).map((addon) => keyOf(addon.metadata))),
    ),
    async reconcile(key, { signal }) {
      const addon = addons.get(parseKey(key));
      const definition = addon && definitions.get(addon.metadata);
      if (!addon || !definition || isDeleting(addon) || isDeleting(definition)) return;
      if ((definition.metadata.annotations?.[LIFECYCLE_ANNOTATION] ?? "addon-manager") !== "addon-manager") return;

      const owners = addon.metadata.ownerReferences ?? [];
      if (owners.some(({ uid }) => uid === definition.metadata.uid)) return;
      // An object can have only one controller.
      const owner = { ...controllerReference(definition), controller: !owners.some(({ controller }) => controller) };
      const metadata = { ...addon.metadata, ownerReferences: [...owners, owner] };
      await client.update(ManagedClusterAddOn, addon, { ...addon, metadata }, { signal }).catch(ignoreNotFound);
    },
  };
}
