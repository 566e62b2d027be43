import type { AddOnConfig } from "@spokewise/api";

/** A config at one content. */
export interface Pin extends AddOnConfig {
  specHash: string;
}

/** All that a cluster inherits from its addon's definition: the configs, and the version of the code. */
export type Release = readonly Pin[];
