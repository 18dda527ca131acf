import { extension, isGrpc } from './common';
import { Config, Proxy } from './model';

/** Callers choose the method's name, so each listener's series need a ceiling. */
const MAX_METHOD_SERIES = 2000;

const METHOD = '%REQ(:PATH)%';
const STATUS = '%GRPC_STATUS(SNAKE_STRING)%';

/** What Envoy records about each finished call, if anything. */
export function callLogs(proxy: Proxy, direction: 'inbound' | 'outbound'): Config[] | undefined {
  const logs = [
    ...(proxy.methodMetrics ? [methodMetrics(direction)] : []),
    ...(proxy.accessLog ? [json(direction)] : []),
  ];
  return logs.length > 0 ? logs.map((log) => ({ ...log, filter: { header_filter: { header: isGrpc() } } })) : undefined;
}

const methodMetrics = (direction: string): Config =>
  extension('method_metrics', 'access_loggers.stats.v3.Config', {
    // Not shared among listeners: with a `sharing_name`, Envoy 1.40 crashes at the end of `--mode validate`.
    stats_scope: { prefix: 'grpc', max_counters: MAX_METHOD_SERIES },
    counters: [
      {
        stat: {
          name: `${direction}_calls`,
          tags: [
            { name: 'grpc_method', value_format: METHOD },
            { name: 'grpc_status', value_format: STATUS },
          ],
        },
        value_fixed: 1,
      },
    ],
  });

const json = (direction: string): Config =>
  extension('stdout', 'access_loggers.stream.v3.StdoutAccessLog', {
    log_format: {
      json_format: {
        time: '%START_TIME%',
        direction,
        method: METHOD,
        status: STATUS,
        duration_ms: '%DURATION%',
        from: '%DOWNSTREAM_REMOTE_ADDRESS%',
        to: '%UPSTREAM_HOST%',
        attempts: '%UPSTREAM_REQUEST_ATTEMPT_COUNT%',
        envoy_flags: '%RESPONSE_FLAGS%',
      },
    },
  });
