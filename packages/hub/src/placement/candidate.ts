/** A cluster that can be selected. While it stays equal, nothing about the cluster can change the decisions. */
export interface Candidate {
  name: string;
  /** The key of a NoSelectIfNew taint that is not tolerated. */
  closedBy?: string;
  /** The key of a PreferNoSelect taint that is not tolerated. */
  avoidedBy?: string;
  /** The first entry of `decisionGroups` that claims it, or their number if none does. */
  batch: number;
  /** Its value for each spread constraint. */
  domains: readonly (string | undefined)[];
  /** What it brings to each prioritizer. */
  measures: readonly (number | undefined)[];
}
