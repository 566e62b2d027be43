// An addon whose objects are whatever an annotation on the cluster says, so that the run can edit them.
export const CONTENT = "chaos.spokewise.io/content";

export default {
  name: "scripted",
  health: "Work",
  manifests: ({ cluster }) => JSON.parse(cluster.metadata.annotations?.[CONTENT] ?? "[]"),
};
