import { jsonEqual, type FeedbackRule, type ManifestConfig, type ResourceIdentifier } from "@spokewise/api";
import { selects } from "../manifests/identity.js";

/** Feedback names must be unique for an object, so the first path of each name wins. */
function mergeFeedback(rules: readonly FeedbackRule[]): FeedbackRule[] {
  const paths = rules.flatMap(({ jsonPaths = [] }) => jsonPaths);
  const jsonPaths = paths.filter((path, index) => paths.findIndex(({ name }) => name === path.name) === index);
  return [
    ...(rules.some(({ type }) => type === "WellKnownStatus") ? [{ type: "WellKnownStatus" as const }] : []),
    ...(jsonPaths.length > 0 ? [{ type: "JSONPaths" as const, jsonPaths }] : []),
  ];
}

const covers = (a: ManifestConfig, b: ManifestConfig): boolean => selects(a.resourceIdentifier, b.resourceIdentifier);

/** The strategy that an agent will use for an object. */
export const strategyFor = (configs: readonly ManifestConfig[], object: ResourceIdentifier): string =>
  configs.find(({ resourceIdentifier, updateStrategy }) => updateStrategy && selects(resourceIdentifier, object))
    ?.updateStrategy?.type ?? "Update";

/**
 * An agent takes an object's feedback rules from the first entry that has some, and ignores the rest. So each of our
 * `probes` also carries the rules of the entries that it hides.
 */
export function mergeManifestConfigs(
  probes: readonly ManifestConfig[],
  authors: readonly ManifestConfig[],
): ManifestConfig[] {
  const all = [...probes, ...authors];
  const merged = probes.map((probe) => ({
    ...probe,
    feedbackRules: mergeFeedback(
      [probe, ...all.filter((other) => covers(other, probe))].flatMap(({ feedbackRules = [] }) => feedbackRules),
    ),
  }));
  // An author's entry for fewer objects than a probe with wildcards would be hidden by it, so it goes first.
  const narrower = authors
    .filter((entry) => entry.feedbackRules && probes.some((probe) => covers(probe, entry)))
    .filter((entry) => !probes.some((probe) => covers(entry, probe)))
    .map((entry) => ({
      resourceIdentifier: entry.resourceIdentifier,
      feedbackRules: mergeFeedback(
        all.filter((other) => covers(other, entry)).flatMap(({ feedbackRules = [] }) => feedbackRules),
      ),
    }));
  return [...narrower, ...merged, ...authors]
    .map((entry): ManifestConfig => ({ feedbackScrapeType: "Watch", ...entry }))
    .filter((entry, index, entries) => !entries.slice(0, index).some((earlier) => jsonEqual(earlier, entry)));
}
