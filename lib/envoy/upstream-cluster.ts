import {
  activeCheck,
  callTransport,
  clusterOf,
  endpoint,
  POOL_FOR_EACH_CLIENT,
  STREAMS_OF_ANY_SERVER,
  uncapped,
} from './cluster';
import { extension } from './common';
import { Config, Peer, Proxy, Upstream } from './model';
import { HEALTH_PATH } from './paths';

/** These cannot clash with the pod's own clusters, or with each other, whatever the upstream is called. */
export const clusterName = ({ name }: Upstream): string => `to_${name}`;
const podsName = ({ name }: Upstream): string => `pods_of_${name}`;
const fallbackName = ({ name }: Upstream): string => `cluster_ip_of_${name}`;

const PEER_PINGS = { interval: '10s', timeout: '10s' };

/** The clusters behind one `connectTo`. The first is the one to route to. */
export function upstreamClusters(proxy: Proxy, upstream: Upstream): Config[] {
  const { peer } = upstream;
  if (!peer) return [anyServer(proxy, upstream)];
  const either = {
    name: clusterName(upstream),
    lb_policy: 'CLUSTER_PROVIDED',
    cluster_type: extension('envoy.clusters.aggregate', 'clusters.aggregate.v3.ClusterConfig', {
      clusters: [podsName(upstream), fallbackName(upstream)],
    }),
    ...POOL_FOR_EACH_CLIENT,
    ...uncapped(),
  };
  return [either, peerPods(proxy, upstream, peer), peerClusterIp(proxy, upstream, peer)];
}

const peerPods = (proxy: Proxy, upstream: Upstream, { ports, identity }: Peer): Config => ({
  ...clusterOf(
    podsName(upstream),
    upstream.hosts.map((host) => endpoint(host, ports.service, { health_check_config: { port_value: ports.status } })),
    // All of a leaving pod's share goes to the cluster IP. By default the other old pods would take 40% more first.
    { overprovisioning_factor: 100 },
  ),
  ...byDns(proxy),
  ...callByCall(),
  // The name guards against a stale address that now belongs to another service's pod.
  health_checks: [
    activeCheck({ http_health_check: { path: HEALTH_PATH, service_name_matcher: { prefix: identity } } }),
  ],
  ...callTransport({ keepalive: PEER_PINGS }),
});

/**
 * A rollout can replace every pod before cached DNS names a new one. The cluster IP is never stale, but it picks a pod
 * only for each connection. So a connection takes new calls for a moment, and the next goes elsewhere.
 */
const peerClusterIp = (proxy: Proxy, upstream: Upstream, { ports, clusterIpHost }: Peer): Config => ({
  ...clusterOf(fallbackName(upstream), [endpoint(clusterIpHost, ports.service)]),
  ...byDns(proxy),
  // If a firewall blocks this way, the pods that are left take its share.
  health_checks: [activeCheck({ tcp_health_check: {} })],
  ...callTransport({ keepalive: PEER_PINGS, connection: { max_connection_duration: '0.01s' } }),
});

function anyServer(proxy: Proxy, upstream: Upstream): Config {
  return {
    ...clusterOf(
      clusterName(upstream),
      upstream.hosts.map((host) => endpoint(host, upstream.headlessPort)),
    ),
    ...byDns(proxy),
    ...callByCall(),
    health_checks: [activeCheck({ grpc_health_check: {} })],
    // Such a server may pass its checks to the very end, so leaving DNS has to count.
    ignore_health_on_host_removal: true,
    upstream_connection_options: { tcp_keepalive: { keepalive_time: 10, keepalive_interval: 5, keepalive_probes: 3 } },
    ...POOL_FOR_EACH_CLIENT,
    ...callTransport({ streams: STREAMS_OF_ANY_SERVER }),
  };
}

const byDns = ({ ipv6 }: Proxy): Config => ({
  cluster_type: extension('envoy.clusters.dns', 'clusters.dns.v3.DnsCluster', {
    dns_refresh_rate: '2s',
    dns_lookup_family: ipv6 ? 'V6_ONLY' : 'V4_ONLY',
  }),
  connect_timeout: '1s',
});

/** Only health checks take a pod out. Counting failed calls would let callers' own mistakes eject a sound one. */
const callByCall = (): Config => ({
  lb_policy: 'LEAST_REQUEST',
  // Unhealthy pods are tried only when there is no other, and changes of health apply at once.
  common_lb_config: { healthy_panic_threshold: { value: 1 }, update_merge_window: '0s' },
});
