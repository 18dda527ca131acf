import { extension, seconds } from './common';
import { Config, Proxy } from './model';
import { GOAWAY_SWITCH_FILE } from './paths';

/** Keeps the GOAWAYs of different pods apart: grpc-js fails a call that meets two of them in a row. */
const AGE_JITTER_PERCENT = 50;

const TEN_YEARS_SECONDS = 10 * 365 * 86_400;

/** Only if the user asks, since a GOAWAY is not harmless to every client. Calls in flight outlive it. */
export const connectionAge = ({ connectionAgeSeconds }: Proxy): Config | undefined =>
  connectionAgeSeconds === undefined
    ? undefined
    : {
        max_connection_duration: seconds(connectionAgeSeconds),
        max_connection_duration_jitter: { value: AGE_JITTER_PERCENT },
      };

/** The headless port always has an age, if only one that is never reached, for the switch below to cut short. */
export const headlessConnectionAge = (proxy: Proxy): Config =>
  connectionAge(proxy) ?? { max_connection_duration: seconds(TEN_YEARS_SECONDS) };

const SWITCH = 'envoy.resource_monitors.injected_resource';

/**
 * While a file holds 1, every connection that has an age gets a GOAWAY, idle or not, and the port stays open.
 * drain.sh uses it to make plain headless clients look up DNS. Envoy's admin port has no such command.
 */
export const goawaySwitch = (): { monitor: Config; action: Config } => ({
  monitor: extension(SWITCH, 'resource_monitors.injected_resource.v3.InjectedResourceConfig', {
    filename: GOAWAY_SWITCH_FILE,
  }),
  action: {
    name: 'envoy.overload_actions.reduce_timeouts',
    triggers: [{ name: SWITCH, threshold: { value: 1 } }],
    typed_config: {
      '@type': 'type.googleapis.com/envoy.config.overload.v3.ScaleTimersOverloadActionConfig',
      // Spares the connections that clients make in answer.
      timer_scale_factors: [{ timer: 'HTTP_DOWNSTREAM_CONNECTION_MAX', min_timeout: '2s' }],
    },
  },
});
