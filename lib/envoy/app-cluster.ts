import {
  appEndpoint,
  callTransport,
  clusterOf,
  POOL_FOR_EACH_CLIENT,
  STREAMS_OF_ANY_SERVER,
  Transport,
} from './cluster';
import { isGrpc, NEVER } from './common';
import { CALLER_HEADER, UNDELIVERED_HEADER } from './headers';
import { WINDOW_BYTES } from './limits';
import { Config, Proxy } from './model';

const APP_CLUSTER = 'app';
const HTTP2_APP_CLUSTER = 'app_http2';

/** A port of the app, over loopback. It gets no pings: gRPC servers hang up on clients that send them often. */
export const appCluster = (
  name: string,
  port: number,
  { streams = STREAMS_OF_ANY_SERVER, alwaysHttp2 }: Pick<Transport, 'streams' | 'alwaysHttp2'> = {},
): Config => ({
  ...clusterOf(name, [appEndpoint(port)]),
  // An app that is down refuses at once. One that is slow to accept a burst of connections is only busy.
  connect_timeout: '120s',
  ...POOL_FOR_EACH_CLIENT,
  ...callTransport({ streams, alwaysHttp2 }),
});

/** A user's filter, such as gRPC-Web's, may make a gRPC call of a request that came by HTTP/1.1. */
const mayConvert = ({ httpFilters }: Proxy): boolean => httpFilters.length > 0;

export function grpcClusters(proxy: Proxy): Config[] {
  const { appPort, appStreams: streams } = proxy;
  return [
    appCluster(APP_CLUSTER, appPort, { streams }),
    ...(mayConvert(proxy) ? [appCluster(HTTP2_APP_CLUSTER, appPort, { streams, alwaysHttp2: true })] : []),
  ];
}

export const grpcRoutes = (proxy: Proxy): Config[] => [
  ...(mayConvert(proxy) ? [appRoute(HTTP2_APP_CLUSTER, { headers: [isGrpc()] })] : []),
  appRoute(APP_CLUSTER),
];

export const appRoute = (cluster: string, match?: Config): Config => ({
  match: { prefix: '/', ...match },
  // For the retry below. Envoy takes in little more than one window of a call that the app is not reading.
  request_body_buffer_limit: 2 * WINDOW_BYTES.towardsServers,
  request_headers_to_add: [
    {
      header: { key: CALLER_HEADER, value: '%DOWNSTREAM_DIRECT_REMOTE_ADDRESS_WITHOUT_PORT%' },
      append_action: 'OVERWRITE_IF_EXISTS_OR_ADD',
    },
  ],
  // An app that copied this from an answer of its own would have its caller repeat the call.
  response_headers_to_remove: [UNDELIVERED_HEADER],
  route: {
    cluster,
    timeout: NEVER,
    // A server refuses a stream, unread, when it has too many or is closing that connection.
    retry_policy: {
      retry_on: 'refused-stream',
      num_retries: 30,
      retry_back_off: { base_interval: '0.01s', max_interval: '0.2s' },
    },
  },
});
