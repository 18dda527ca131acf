import { appCluster, appRoute } from './app-cluster';
import { extension, NEVER } from './common';
import { TCP_KEEPALIVE } from './inbound';
import { CLUSTER_LIMITS } from './limits';
import { httpChain, podAddress, transparent } from './listener';
import { Config, ExtraPort, Proxy } from './model';

const nameOf = ({ appPort }: ExtraPort): string => `extra_${appPort}`;

/** A name that suggests HTTP, in which the client speaks first. */
const HTTP_PORT_NAME = /\b(https?|http2|h2c|grpc|web|rest|api|metrics)\b/;

/**
 * How long a new connection may be silent before it passes as bytes, in case its server is to speak first.
 * HTTP clients open spare connections and use them later. As bytes, those could not be told to leave.
 */
const patience = ({ name }: ExtraPort): string => (HTTP_PORT_NAME.test(name) ? NEVER : '0.25s');

/**
 * Only a proxy can tell an HTTP client to leave between two of its requests.
 * Any other protocol, TLS included, passes through as bytes.
 */
export function extraListener(proxy: Proxy, port: ExtraPort): Config {
  const name = nameOf(port);
  const bytes = extension('tcp', 'filters.network.tcp_proxy.v3.TcpProxy', {
    stat_prefix: name,
    cluster: name,
    idle_timeout: NEVER,
  });
  return {
    name,
    address: podAddress(proxy, port.envoyPort),
    traffic_direction: 'INBOUND',
    ...TCP_KEEPALIVE,
    listener_filters: [extension('inspector', 'filters.listener.http_inspector.v3.HttpInspector')],
    listener_filters_timeout: patience(port),
    continue_on_listener_filters_timeout: true,
    filter_chains: [
      httpChain({
        name,
        routes: [appRoute(name)],
        chain: { filter_chain_match: { application_protocols: ['http/1.1', 'h2c'] } },
        // By default Envoy stops reading a second before it closes, and an idle HTTP/1.1 client's next request is lost.
        manager: { ...transparent({ limits: CLUSTER_LIMITS }), delayed_close_timeout: NEVER },
      }),
    ],
    default_filter_chain: { filters: [bytes] },
  };
}

export const extraCluster = (port: ExtraPort): Config => appCluster(nameOf(port), port.appPort);
