import { Type } from "typebox";

const count = (description: string): Type.TInteger => Type.Integer({ description });

const groupProgress = Type.Object({
  index: Type.Integer(),
  name: Type.String({ description: "Empty for the clusters that no named group claims." }),
  mandatory: Type.Boolean({ description: "It goes first, and may not fail." }),
  clusters: Type.Object({
    updated: count("Healthy at the revision."),
    updating: count("Given the revision, and not yet healthy at it."),
    failed: count("Given the revision, and failed at it."),
    waiting: count("Not given the revision yet."),
    offline: count("Unreachable, whatever they last reported."),
  }),
});

const placementProgress = Type.Object({
  placement: Type.Optional(Type.String({ description: "`namespace/name`. Absent for an addon installed by hand." })),
  reason: Type.Optional(Type.String({ description: "Of the placement's Progressing condition." })),
  message: Type.Optional(Type.String()),
  groups: Type.Array(groupProgress),
});

export const rolloutProgress = Type.Object({
  revision: Type.Optional(count("Absent on a stock OCM hub, where a rollout cannot be steered.")),
  version: Type.Optional(Type.String({ description: "The version that the addon's manager runs." })),
  paused: Type.Boolean(),
  placements: Type.Array(placementProgress),
});

export type GroupProgress = Type.Static<typeof groupProgress>;
export type PlacementProgress = Type.Static<typeof placementProgress>;
export type RolloutProgress = Type.Static<typeof rolloutProgress>;
