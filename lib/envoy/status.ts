import { healthRoutes } from './app-checks';
import { clusterOf, endpoint } from './cluster';
import { extension, LOOPBACK, pathIs } from './common';
import { healthFilter } from './health';
import { httpListener, podAddress } from './listener';
import { Config, Proxy } from './model';
import { ALIVE_PATH, CONFIG_FOLDER, HEALTH_PATH, METRICS_PATH } from './paths';

/** The names that status.lua calls. */
const ADMIN_CLUSTER = 'admin';
const STATUS_CLUSTER = 'status';
const PAUSE_PATH = '/pause';

/** Serves probes, metrics and the hooks of containers that have no shell. No request to it changes anything. */
export function statusListener(proxy: Proxy): Config {
  return httpListener({
    name: 'status',
    address: podAddress(proxy, proxy.ports.status),
    listener: { drain_type: 'MODIFY_ONLY' },
    filters: [
      extension('status', 'filters.http.lua.v3.Lua', {
        default_source_code: { filename: `${CONFIG_FOLDER}/status.lua` },
      }),
      healthFilter(HEALTH_PATH),
      // Lua cannot sleep, but it can wait for a slow answer.
      extension('pause', 'filters.http.fault.v3.HTTPFault', {
        headers: [pathIs(PAUSE_PATH)],
        delay: { fixed_delay: '0.1s', percentage: { numerator: 100 } },
      }),
    ],
    routes: [
      { match: { path: ALIVE_PATH }, direct_response: { status: 200 } },
      {
        // Matching the whole header keeps a caller's query away from the admin port.
        match: { prefix: METRICS_PATH, headers: [pathIs(METRICS_PATH)] },
        route: { cluster: ADMIN_CLUSTER, prefix_rewrite: '/stats/prometheus?usedonly' },
      },
      ...healthRoutes(proxy),
    ],
  });
}

export const statusClusters = ({ ports }: Proxy): Config[] => [
  clusterOf(ADMIN_CLUSTER, [endpoint(LOOPBACK, ports.admin)]),
  clusterOf(STATUS_CLUSTER, [endpoint(LOOPBACK, ports.status)]),
];
