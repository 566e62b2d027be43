import { Pod, type Node } from "@spokewise/api";
import { childController, statusOf, type Informer } from "@spokewise/kube";
import { watchSpoke, type ClusterContext } from "../context.js";
import { bare, isSchedulable } from "../nodes.js";
import { HISTORY_SIZE, requestsOf, resourcesIn, shareInUse, type Load, type Resources } from "./usage.js";

export interface Sample {
  source: "metrics" | "requests";
  used: Resources;
}

interface NodeMetricsList {
  items?: { metadata: { name: string }; usage?: Record<string, string> }[];
}

/** A metrics server that restarts costs a few samples. One that stays down is done without. */
const TOLERATED_FAILURES = 3;
const RUNNING_PODS = "spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed";

/** Measures the use of the schedulable nodes: by the metrics API where it is served, else by pods' requests. */
export class UsageSampler {
  #failures = 0;
  /** How many more samples to take from requests before asking the metrics API again. */
  #skip = 0;
  #pods?: { cache: Informer<Pod & { load?: Load }>; running: AbortController };

  constructor(
    private readonly context: ClusterContext,
    private readonly nodes: Informer<Node>,
  ) {}

  async sample(): Promise<Sample | undefined> {
    const nodes = this.nodes.list().filter(isSchedulable);
    if (nodes.length === 0) return undefined;
    const measured = this.#skip-- > 0 ? undefined : await this.#measure();
    if (!measured) {
      const used = shareInUse(nodes, await this.#requested());
      return used && { source: "requests", used };
    }
    this.rest();
    // A node without a measurement is not an idle one.
    const covered = new Set(measured.map(({ node }) => node));
    const used = shareInUse(
      nodes.filter(({ metadata }) => covered.has(metadata.name)),
      measured,
    );
    return used && { source: "metrics", used };
  }

  /** Stops watching pods until they are needed again. */
  rest(): void {
    this.#pods?.running.abort();
    this.#pods = undefined;
  }

  /** Undefined if the metrics API is not served. */
  async #measure(): Promise<Load[] | undefined> {
    const { spoke, signal } = this.context;
    try {
      const path = "/apis/metrics.k8s.io/v1beta1/nodes";
      const { items = [] } = await spoke.client.request<NodeMetricsList>({ method: "GET", path, signal });
      this.#failures = 0;
      return items.map(({ metadata, usage }) => ({ node: metadata.name, ...resourcesIn(usage) }));
    } catch (error) {
      const absent = [403, 404].includes(statusOf(error) ?? 0);
      if (!absent && !this.#pods && ++this.#failures < TOLERATED_FAILURES) throw error;
      this.#skip = HISTORY_SIZE;
      return undefined;
    }
  }

  async #requested(): Promise<Load[]> {
    const { spoke, signal } = this.context;
    if (!this.#pods) {
      const running = childController(signal);
      const transform = (pod: Pod) => ({ ...bare(pod), load: { node: pod.spec?.nodeName ?? "", ...requestsOf(pod) } });
      this.#pods = {
        cache: watchSpoke(spoke, Pod, { fieldSelector: RUNNING_PODS, transform }, running.signal),
        running,
      };
    }
    const { cache } = this.#pods;
    await cache.whenSynced(signal);
    return cache.list().flatMap(({ load }) => load ?? []);
  }
}
