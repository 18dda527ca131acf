import { appEndpoint, callTransport, clusterOf, STREAMS_OF_ANY_SERVER } from './cluster';
import { isGrpc, NEVER } from './common';
import { CALLER_HEADER, UNDELIVERED_HEADER } from './headers';
import { RETRY_BUFFER_BYTES } from './limits';
import { Config, Proxy } from './model';

const APP_CLUSTER = 'app';
const HTTP2_APP_CLUSTER = 'app_http2';

/** A port of the app, over loopback. It gets no pings: gRPC servers hang up on clients that send them often. */
export const appCluster = (name: string, port: number, alwaysHttp2 = false): Config => ({
  ...clusterOf(name, [appEndpoint(port)]),
  ...callTransport({ streams: STREAMS_OF_ANY_SERVER, alwaysHttp2 }),
});

/** A user's filter, such as gRPC-Web's, may make a gRPC call of a request that came by HTTP/1.1. */
const mayConvert = ({ httpFilters }: Proxy): boolean => httpFilters.length > 0;

export const grpcClusters = (proxy: Proxy): Config[] => [
  appCluster(APP_CLUSTER, proxy.appPort),
  ...(mayConvert(proxy) ? [appCluster(HTTP2_APP_CLUSTER, proxy.appPort, true)] : []),
];

export const grpcRoutes = (proxy: Proxy): Config[] => [
  ...(mayConvert(proxy) ? [appRoute(HTTP2_APP_CLUSTER, { headers: [isGrpc()] })] : []),
  appRoute(APP_CLUSTER),
];

export const appRoute = (cluster: string, match?: Config): Config => ({
  match: { prefix: '/', ...match },
  request_body_buffer_limit: RETRY_BUFFER_BYTES,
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
