import { extension, socketAddress, NEVER, seconds } from './common';
import { http2Options, Limits, WINDOW_BYTES } from './limits';
import { Config, Proxy } from './model';

/** Between the GOAWAY that warns and the final one. Envoy needs this to be under a third of its drain time. */
const GOAWAY_NOTICE_SECONDS = 1;

export interface HttpListener {
  /** Also the prefix of its stats, which the drain hook reads. */
  readonly name: string;
  readonly address: Config;
  readonly routes: readonly Config[];
  readonly filters?: readonly Config[];
  /** More fields for the listener, its filter chain and its connection manager. */
  readonly listener?: Config;
  readonly chain?: Config;
  readonly manager?: Config;
}

export function httpListener(options: HttpListener): Config {
  return { name: options.name, address: options.address, ...options.listener, filter_chains: [httpChain(options)] };
}

export function httpChain(options: Omit<HttpListener, 'address' | 'listener'>): Config {
  const { name } = options;
  const manager = {
    stat_prefix: name,
    stream_idle_timeout: NEVER,
    drain_timeout: seconds(GOAWAY_NOTICE_SECONDS),
    generate_request_id: false,
    ...options.manager,
    route_config: { virtual_hosts: [{ name, domains: ['*'], routes: options.routes }] },
    http_filters: [
      ...(options.filters ?? []),
      extension('router', 'filters.http.router.v3.Router', { suppress_envoy_headers: true }),
    ],
  };
  const filters = [extension('http', 'filters.network.http_connection_manager.v3.HttpConnectionManager', manager)];
  return { ...options.chain, filters };
}

export interface Clients {
  readonly limits: Limits;
  readonly keepalive?: Config;
  /** More fields for `common_http_protocol_options`. */
  readonly connection?: Config;
}

/** The fields of a connection manager that passes calls on as they are. docs/calls.md gives the reason for each. */
export const transparent = ({ limits, keepalive, connection }: Clients): Config => ({
  server_header_transformation: 'PASS_THROUGH',
  // .NET refuses `:scheme: https` on a plaintext connection.
  scheme_header_transformation: { match_upstream: true },
  max_request_headers_kb: limits.metadataKib,
  proxy_100_continue: true,
  upgrade_configs: [{ upgrade_type: 'websocket' }],
  // Closing an idle connection can fail the call that is just starting, and makes a balancer answer 502.
  common_http_protocol_options: { idle_timeout: NEVER, max_headers_count: limits.metadataKeys, ...connection },
  http_protocol_options: { enable_trailers: true, accept_http_10: true, default_host_for_http_10: 'localhost' },
  http2_protocol_options: {
    ...http2Options(limits, WINDOW_BYTES.towardsClients),
    stream_reset_burst: limits.cancelBurst,
    stream_reset_rate: limits.cancelsPerSecond,
    connection_keepalive: keepalive,
  },
});

/** Reachable from other pods. */
export function podAddress({ ipv6 }: Proxy, port: number): Config {
  return ipv6
    ? { socket_address: { address: '::', port_value: port, ipv4_compat: true } }
    : socketAddress('0.0.0.0', port);
}
