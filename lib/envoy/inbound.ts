import { grpcRoutes } from './app-cluster';
import { connectionAge, headlessConnectionAge } from './goaway';
import { healthFilter } from './health';
import { CLUSTER_LIMITS, EDGE_LIMITS } from './limits';
import { httpListener, HttpListener, podAddress, transparent } from './listener';
import { Config, Proxy } from './model';
import { HEADLESS_NOTICE_PATH, HEALTH_PATH } from './paths';
import { callsFilter, markOwnAnswers } from './statuses';
import { callLogs } from './telemetry';
import { tlsSocket } from './tls';

/** The app's own keepalive reaches only Envoy, so Envoy must notice a client that has vanished. A busy one gets a minute. */
const PINGS = { interval: '15s', timeout: '60s' };

/** The same for peers that may not answer pings, such as an ALB. Their kernel answers these. */
export const TCP_KEEPALIVE = { tcp_keepalive: { keepalive_time: 15, keepalive_interval: 10, keepalive_probes: 6 } };

/** The listeners that carry calls to the app. */
export function inboundListeners(proxy: Proxy): Config[] {
  const { ports, certificate } = proxy;
  const limits = proxy.hasPlaintextEdge ? EDGE_LIMITS : CLUSTER_LIMITS;
  const listeners = [
    inbound(proxy, 'service', ports.service, {
      filters: [healthFilter(HEADLESS_NOTICE_PATH)],
      manager: {
        ...transparent({ limits, keepalive: PINGS, connection: connectionAge(proxy) }),
        ...markOwnAnswers({ undelivered: true }),
      },
    }),
    inbound(proxy, 'headless', ports.headless, {
      // A GOAWAY on every response would have clients with stale DNS reconnect for each call, for a minute.
      listener: { drain_type: 'MODIFY_ONLY' },
      manager: transparent({ limits: CLUSTER_LIMITS, keepalive: PINGS, connection: headlessConnectionAge(proxy) }),
    }),
  ];
  if (certificate === undefined) return listeners;

  const tls = inbound(proxy, 'tls', ports.tls, {
    filters: [healthFilter(HEALTH_PATH)],
    listener: TCP_KEEPALIVE,
    chain: { transport_socket: tlsSocket(certificate), transport_socket_connect_timeout: '60s' },
    manager: transparent({ limits: EDGE_LIMITS }),
  });
  return [...listeners, tls];
}

function inbound(proxy: Proxy, name: string, port: number, own: Partial<HttpListener>): Config {
  return httpListener({
    name,
    address: podAddress(proxy, port),
    routes: grpcRoutes(proxy),
    filters: [callsFilter(), ...(own.filters ?? []), ...proxy.httpFilters],
    listener: { traffic_direction: 'INBOUND', ...own.listener },
    chain: own.chain,
    manager: { ...markOwnAnswers(), ...own.manager, access_log: callLogs(proxy, 'inbound') },
  });
}
