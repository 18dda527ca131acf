import { extension, LOOPBACK, NEVER, socketAddress } from './common';
import { LEAVING_HEADER, UNDELIVERED_HEADER } from './headers';
import { CLUSTER_LIMITS } from './limits';
import { httpListener, transparent } from './listener';
import { Config, Proxy, Upstream } from './model';
import { callsFilter, markOwnAnswers } from './statuses';
import { callLogs } from './telemetry';
import { clusterName } from './upstream-cluster';

/** In each of these cases, no app has seen the call. */
const SAFE_RETRIES = 'connect-failure,refused-stream,reset-before-request,retriable-headers';
const IDEMPOTENT_RETRIES = `${SAFE_RETRIES},reset,unavailable`;

/** A call can be retried only while Envoy holds all of it. gRPC's default limit on a message is 4 MiB. */
const RETRY_BUFFER_BYTES = 5 * 2 ** 20;

/** Where the app dials one upstream. It stays open through a drain. */
export function egressListener(proxy: Proxy, upstream: Upstream): Config {
  const idempotent = upstream.idempotentPaths.map((path) =>
    route(upstream, path.endsWith('/') ? { prefix: path } : { path }, IDEMPOTENT_RETRIES),
  );
  return httpListener({
    name: clusterName(upstream),
    address: socketAddress(LOOPBACK, upstream.localPort),
    routes: [...idempotent, route(upstream, { prefix: '/' }, SAFE_RETRIES)],
    listener: { traffic_direction: 'OUTBOUND', drain_type: 'MODIFY_ONLY' },
    // A peer's own Envoy does this.
    filters: upstream.peer ? [] : [callsFilter()],
    manager: {
      ...transparent({ limits: CLUSTER_LIMITS }),
      ...(!upstream.peer && markOwnAnswers()),
      access_log: callLogs(proxy, 'outbound'),
    },
  });
}

const route = (upstream: Upstream, match: Config, retryOn: string): Config => ({
  match,
  request_body_buffer_limit: RETRY_BUFFER_BYTES,
  // An app that passed these on to its own callers would have them repeat a call, or drop a sound pod.
  response_headers_to_remove: [UNDELIVERED_HEADER, LEAVING_HEADER],
  route: {
    cluster: clusterName(upstream),
    host_rewrite_literal: upstream.authority,
    timeout: NEVER,
    retry_policy: {
      retry_on: retryOn,
      retriable_headers: [{ name: UNDELIVERED_HEADER, present_match: true }],
      num_retries: 4,
      host_selection_retry_max_attempts: 5,
      retry_host_predicate: [extension('previous_hosts', 'retry.host.previous_hosts.v3.PreviousHostsPredicate')],
    },
  },
});
