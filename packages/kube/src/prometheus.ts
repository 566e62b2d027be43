import { collectDefaultMetrics, Counter, Gauge, Histogram, type Registry } from "prom-client";
import type { Metrics } from "./metrics.js";

/** Records into `registry`, along with the usual figures of a Node process. */
export function prometheusMetrics(registry: Registry): Metrics {
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });
  const buckets = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60];
  const metric = (name: string, help: string, ...labelNames: string[]) => ({
    name: `spokewise_${name}`,
    help,
    labelNames,
    registers: [registry],
  });

  const requests = new Counter(metric("requests_total", "API requests; code 0 means no answer.", "method", "code"));
  const requestTime = new Histogram({
    ...metric("request_seconds", "Time until an API server answered.", "method"),
    buckets,
  });
  const reconciles = new Counter(metric("reconciles_total", "Finished reconciles.", "controller", "outcome"));
  const reconcileTime = new Histogram({
    ...metric("reconcile_seconds", "Duration of reconciles.", "controller"),
    buckets,
  });
  const convergeTime = new Histogram({
    ...metric("converge_seconds", "Time from a change until all that it called for was done.", "controller"),
    buckets: [...buckets, 300, 1800],
  });
  const depth = new Gauge(metric("queue_depth", "Keys that wait for a free worker.", "controller"));
  const restarts = new Counter(metric("watch_restarts_total", "Watches that broke or expired.", "resource", "cause"));

  return {
    request(method, code, seconds) {
      requests.inc({ method, code });
      requestTime.observe({ method }, seconds);
    },
    reconcile(controller, outcome, seconds) {
      reconciles.inc({ controller, outcome });
      reconcileTime.observe({ controller }, seconds);
    },
    converged: (controller, seconds) => convergeTime.observe({ controller }, seconds),
    queueDepth: (controller, value) => depth.set({ controller }, value),
    watchRestart: (resource, cause) => restarts.inc({ resource, cause }),
  };
}
