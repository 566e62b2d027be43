import { ManifestWork, WORK_FINALIZER, WORK_GROUP } from "@spokewise/api";
import { callerIsCluster, fieldsUnchanged, forbidUnless, policy, unchanged, type PolicyObject } from "./policy.js";

/** CEL can find repeats only by comparing every pair, which for longer lists would exceed its cost limit. */
const MAX_COMPARED = 100;
/** The status has an entry for each, and past this it may no longer fit into etcd. */
const MAX_MANIFESTS = 1000;

const works = policy({
  name: "works",
  kind: ManifestWork,
  operations: ["CREATE", "UPDATE"],
  // A work from before these policies must still be able to lose its finalizer.
  when: "oldObject == null || object.metadata.generation != oldObject.metadata.generation",
  variables: {
    manifests: "object.?spec.?workload.?manifests.orValue([])",
    ids: `variables.manifests.map(m, m.?apiVersion.orValue('') + ' ' + m.?kind.orValue('') + ' ' +
      m.?metadata.?namespace.orValue('') + '/' + m.?metadata.?name.orValue(''))`,
    account: "object.?spec.?executor.?subject.?serviceAccount",
  },
  checks: [
    { holds: "size(variables.manifests) > 0", message: "A ManifestWork needs at least one manifest." },
    {
      holds: `size(variables.manifests) <= ${MAX_MANIFESTS}`,
      message: `A ManifestWork holds at most ${MAX_MANIFESTS} manifests. Divide them among several works.`,
    },
    {
      holds: `variables.manifests.all(m, m.?kind.orValue('') != '' && m.?metadata.?name.orValue('') != '' &&
        m.?metadata.?generateName.orValue('') == '')`,
      message: "Each manifest needs a kind and a metadata.name, and may not use generateName.",
    },
    {
      holds: `size(variables.manifests) > ${MAX_COMPARED} ||
        variables.ids.all(id, variables.ids.exists_one(other, other == id))`,
      message: "Two manifests have the same apiVersion, kind, namespace and name. Remove one.",
    },
    {
      holds: "object.?spec.?executor.?subject.?type.orValue('') != 'ServiceAccount' || variables.account.hasValue()",
      message: "An executor of type ServiceAccount must name one in subject.serviceAccount.",
    },
    forbidUnless(
      `!variables.account.hasValue() || (oldObject != null && ${fieldsUnchanged("spec.executor")}) ||
        authorizer.group('${WORK_GROUP}').resource('manifestworks').namespace(request.namespace)
          .name('system:serviceaccount:' + variables.account.value().namespace + ':' + variables.account.value().name)
          .check('execute-as').allowed()`,
      "Naming an executor needs execute-as on manifestworks, for system:serviceaccount:NAMESPACE:NAME.",
    ),
  ],
});

// RBAC must grant an agent the whole object for the sake of one finalizer.
const ownWorks = policy({
  name: "own-works",
  kind: ManifestWork,
  operations: ["UPDATE"],
  when: callerIsCluster("request.namespace"),
  checks: [
    forbidUnless(
      `${fieldsUnchanged("metadata.generation", "metadata.labels", "metadata.annotations", "metadata.ownerReferences")} &&
        ${unchanged((object) => `${object}.metadata.?finalizers.orValue([]).filter(f, f != '${WORK_FINALIZER}')`)}`,
      "A cluster may change only the status of its ManifestWorks, and its own finalizer.",
    ),
  ],
});

export const WORK_POLICIES: readonly PolicyObject[] = [...works, ...ownWorks];
