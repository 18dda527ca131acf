import { checkClusters } from './app-checks';
import { grpcClusters } from './app-cluster';
import { extension, LOOPBACK, socketAddress, UNLIMITED } from './common';
import { egressListener } from './egress';
import { extraCluster, extraListener } from './extra-ports';
import { goawaySwitch } from './goaway';
import { inboundListeners } from './inbound';
import { allowEarlyEnds } from './limits';
import { Config, Proxy } from './model';
import { statusClusters, statusListener } from './status';
import { upstreamClusters } from './upstream-cluster';

export function bootstrap(proxy: Proxy): Config {
  const { upstreams, extraPorts } = proxy;
  const goaway = goawaySwitch();
  return {
    admin: { address: socketAddress(LOOPBACK, proxy.ports.admin) },
    layered_runtime: allowEarlyEnds(),
    overload_manager: {
      refresh_interval: '0.25s',
      actions: [goaway.action],
      resource_monitors: [
        goaway.monitor,
        // Unlimited is the default too, but Envoy warns unless it is spelled out.
        extension(
          'envoy.resource_monitors.global_downstream_max_connections',
          'resource_monitors.downstream_connections.v3.DownstreamConnectionsConfig',
          { max_active_downstream_connections: UNLIMITED },
        ),
      ],
    },
    static_resources: {
      listeners: [
        ...inboundListeners(proxy),
        ...extraPorts.map((port) => extraListener(proxy, port)),
        ...upstreams.map((upstream) => egressListener(proxy, upstream)),
        statusListener(proxy),
      ],
      clusters: [
        ...grpcClusters(proxy),
        ...extraPorts.map(extraCluster),
        ...upstreams.flatMap((upstream) => upstreamClusters(proxy, upstream)),
        ...checkClusters(proxy),
        ...statusClusters(proxy),
      ],
    },
  };
}
