import { Subject } from "rxjs";
import type { Campaign } from "./campaign.js";

/** What the two controllers share during one term of leadership. */
export class Campaigns {
  readonly byAddon = new Map<string, Campaign>();
  /** The name of an addon, when one of its clusters has changed phase. */
  readonly progress$ = new Subject<string>();
  /** The key of a ManagedClusterAddOn, when its campaign has news for it. */
  readonly orders$ = new Subject<string>();
}
