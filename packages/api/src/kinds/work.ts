import { defineKind, type Kind } from "../kind.js";
import { WORK_GROUP } from "../names/work.js";
import type { appliedManifestWork, manifestWork } from "../schemas/manifest-work.js";
import type { manifestWorkReplicaSet } from "../schemas/manifest-work-replica-set.js";
import type { Field, Item, Resource } from "./derive.js";

export type ManifestWork = Resource<typeof manifestWork>;
export const ManifestWork: Kind<ManifestWork> = defineKind({
  apiVersion: `${WORK_GROUP}/v1`,
  kind: "ManifestWork",
  plural: "manifestworks",
  namespaced: true,
});

export type ManifestWorkSpec = Field<ManifestWork, "spec">;
export type ManifestConfig = Item<ManifestWorkSpec, "manifestConfigs">;
export type ResourceIdentifier = Field<ManifestConfig, "resourceIdentifier">;
export type UpdateStrategy = Field<ManifestConfig, "updateStrategy">;
export type ServerSideApplyConfig = Field<UpdateStrategy, "serverSideApply">;
export type IgnoreField = Item<ServerSideApplyConfig, "ignoreFields">;
export type FeedbackRule = Item<ManifestConfig, "feedbackRules">;
export type FeedbackPath = Item<FeedbackRule, "jsonPaths">;
export type ConditionRule = Item<ManifestConfig, "conditionRules">;
export type DeleteOption = Field<ManifestWorkSpec, "deleteOption">;
export type Executor = Field<ManifestWorkSpec, "executor">;

export type ManifestWorkStatus = Field<ManifestWork, "status">;
export type ManifestStatus = Item<Field<ManifestWorkStatus, "resourceStatus">, "manifests">;
export type ResourceMeta = Field<ManifestStatus, "resourceMeta">;
export type FeedbackValue = Item<Field<ManifestStatus, "statusFeedback">, "values">;
export type FieldValue = Field<FeedbackValue, "fieldValue">;

export type AppliedManifestWork = Resource<typeof appliedManifestWork>;
export const AppliedManifestWork: Kind<AppliedManifestWork> = defineKind({
  apiVersion: `${WORK_GROUP}/v1`,
  kind: "AppliedManifestWork",
  plural: "appliedmanifestworks",
  namespaced: false,
});

export type AppliedManifestWorkStatus = Field<AppliedManifestWork, "status">;
export type AppliedResource = Item<AppliedManifestWorkStatus, "appliedResources">;

export type ManifestWorkReplicaSet = Resource<typeof manifestWorkReplicaSet>;
export const ManifestWorkReplicaSet: Kind<ManifestWorkReplicaSet> = defineKind({
  apiVersion: `${WORK_GROUP}/v1alpha1`,
  kind: "ManifestWorkReplicaSet",
  plural: "manifestworkreplicasets",
  namespaced: true,
});

export type ManifestWorkReplicaSetStatus = Field<ManifestWorkReplicaSet, "status">;
