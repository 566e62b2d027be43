import type { V1Container, V1PodSpec } from "@kubernetes/client-node";
import { isRecord, parseApiVersion, type Manifest, type Wire } from "@spokewise/api";

export type PodSpec = Wire<V1PodSpec>;
export type Container = Wire<V1Container>;

export interface PodSpecSite {
  workload: Manifest;
  /** The workload's plural, such as `deployments`. */
  resource: string;
  /** Part of `workload`, not a copy. */
  podSpec: PodSpec;
  /** Init containers, then the others. */
  containers: Container[];
}

const TEMPLATE = ["spec", "template", "spec"];

const PATHS = new Map([
  ["/Pod", ["spec"]],
  ["/ReplicationController", TEMPLATE],
  ["apps/ReplicaSet", TEMPLATE],
  ["apps/Deployment", TEMPLATE],
  ["apps/DaemonSet", TEMPLATE],
  ["apps/StatefulSet", TEMPLATE],
  ["batch/Job", TEMPLATE],
  ["batch/CronJob", ["spec", "jobTemplate", ...TEMPLATE]],
]);

/** The objects in a list that a template may have left null. */
export const itemsOf = <T>(list: T[] | undefined): T[] => (Array.isArray(list) ? list.filter(isRecord) : []);

/** The pod spec of each of Kubernetes' own workloads among the objects. */
export function podSpecsOf(manifests: readonly Manifest[]): PodSpecSite[] {
  return manifests.flatMap((workload) => {
    const path = PATHS.get(`${parseApiVersion(workload.apiVersion).group}/${workload.kind}`);
    const found = path?.reduce<unknown>((parent, key) => (isRecord(parent) ? parent[key] : undefined), workload);
    if (!isRecord(found)) return [];
    const podSpec = found as PodSpec;
    const containers = [...itemsOf(podSpec.initContainers), ...itemsOf(podSpec.containers)];
    return [{ workload, resource: `${workload.kind.toLowerCase()}s`, podSpec, containers }];
  });
}

/** The list with `item` in place of those that have its `key`, or else at the end. */
export function withItem<T>(list: T[] | undefined, item: T, key: keyof T): T[] {
  const items = itemsOf(list);
  const isSame = (each: T): boolean => each[key] === item[key];
  return items.some(isSame) ? items.map((each) => (isSame(each) ? item : each)) : [...items, item];
}
