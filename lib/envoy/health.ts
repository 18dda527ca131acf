import { checkCluster } from './app-checks';
import { extension, pathIs } from './common';
import { Config } from './model';

/** Answers `path` itself: 200 while the app passes its check and the pod is staying, and 503 otherwise. */
export const healthFilter = (path: string): Config =>
  extension('health', 'filters.http.health_check.v3.HealthCheck', {
    pass_through_mode: false,
    headers: [pathIs(path)],
    // One of the two loopback addresses is enough.
    cluster_min_healthy_percentages: { [checkCluster('ready')]: { value: 50 } },
  });
