import { ALIVE_PATH, CONFIG_FOLDER, probePath, TLS_FOLDER, UNHEALTHY_FOLDER } from '../envoy/paths';
import { GOAWAY_SECONDS, HOOK_SKEW_SECONDS, Timeline } from '../timeline/timeline';
import { BOOTSTRAP_FILE, certificateOf } from './config-map';
import { absolute } from './dns-names';
import { DEFAULT_ENVOY_IMAGE } from './envoy-image';
import { hostOf, ServiceModel } from './model';
import { ENVOY_CONTAINER, PORT_NAMES, VOLUMES } from './names';
import { statusProbe } from './probes';
import { ENVOY_REQUESTS, requirements, withRequests } from './resources';
import { containerSecurity } from './security';
import { Container } from './wire';

/** The official image's `envoy` user. */
const ENVOY_USER = 101;

const script = (file: string, ...args: string[]): string[] => ['bash', `${CONFIG_FOLDER}/${file}`, ...args];

export function envoyContainer(model: ServiceModel, timeline: Timeline): Container {
  const { ports, nativeSidecars } = model;
  const options = model.props.envoy ?? {};
  const hasTls = certificateOf(model) !== undefined;
  // Containers see each other's processes, and those of one user can read each other's files and keys.
  const user = model.props.runAsUser === ENVOY_USER ? ENVOY_USER + 1 : ENVOY_USER;

  return {
    name: ENVOY_CONTAINER,
    image: options.image ?? DEFAULT_ENVOY_IMAGE,
    restartPolicy: nativeSidecars ? 'Always' : undefined,
    command: script('start.sh'),
    args: [
      ...['--config-path', `${CONFIG_FOLDER}/${BOOTSTRAP_FILE}`],
      ...['--service-cluster', `${model.serviceName}.$(POD_NAMESPACE).`],
      ...['--service-node', model.name],
      // Left alone, Envoy starts a worker for each of the node's cores.
      ...['--concurrency', String(options.concurrency ?? 2)],
      ...['--drain-time-s', String(GOAWAY_SECONDS)],
      ...['--log-level', 'warn'],
      ...(options.accessLog ? ['--file-flush-interval-msec', '1000'] : []),
      '--disable-hot-restart',
    ],
    env: [
      { name: 'POD_NAMESPACE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
      { name: 'POD_IPS', valueFrom: { fieldRef: { fieldPath: 'status.podIPs' } } },
      ...Object.entries(hookSettings(model, timeline)).map(([name, value]) => ({ name, value: String(value) })),
    ],
    ports: [
      ...(nativeSidecars ? [] : targetedPorts(model)),
      { name: PORT_NAMES.headless, containerPort: ports.headless },
      { name: PORT_NAMES.status, containerPort: ports.status },
    ],
    resources: withRequests(requirements(options.resources), ENVOY_REQUESTS),
    securityContext: { ...containerSecurity(), runAsUser: user, runAsGroup: user },
    volumeMounts: [
      { name: VOLUMES.config, mountPath: CONFIG_FOLDER, readOnly: true },
      { name: VOLUMES.unhealthy, mountPath: UNHEALTHY_FOLDER },
      ...(hasTls ? [{ name: VOLUMES.tls, mountPath: TLS_FOLDER }] : []),
    ],
    lifecycle: {
      // A startup probe could hold the app back too, but only to the next whole second.
      postStart: { exec: { command: script('await-envoy.sh', String(ports.status)) } },
      preStop: { exec: { command: script('drain.sh') } },
    },
    // It passes through a drain: deletion alone makes a pod unready, and Cilium resets the connections of one that fails.
    readinessProbe: statusProbe(model, probePath('ready'), { periodSeconds: 1, failureThreshold: 3 }),
    // An Envoy that has stopped answering has nothing to drain.
    livenessProbe: statusProbe(model, ALIVE_PATH, {
      periodSeconds: 10,
      failureThreshold: 3,
      terminationGracePeriodSeconds: 5,
    }),
  };
}

/** Envoy's ports that Services refer to by name. */
export const targetedPorts = (model: ServiceModel): NonNullable<Container['ports']> => [
  { name: model.portName, containerPort: model.ports.service },
  ...(certificateOf(model) ? [{ name: PORT_NAMES.tls, containerPort: model.ports.tls }] : []),
  ...model.extraPorts.map(({ name, envoyPort }) => ({ name, containerPort: envoyPort })),
];

/** What the scripts in lib/envoy/hooks read. */
function hookSettings(model: ServiceModel, timeline: Timeline): Record<string, string | number> {
  const { nativeSidecars } = model;
  // A stopping app may still make calls, or finish what it is doing on another port.
  const forApp = model.connections.length + model.extraPorts.length > 0 ? timeline.appShutdownSeconds : 0;
  const forSidecars = model.sidecars.length > 0 ? timeline.appShutdownSeconds : 0;
  return {
    ADMIN_PORT: model.ports.admin,
    CLUSTER_IP_HOST: absolute(hostOf(model, model.serviceName)),
    CLUSTER_IP_PORT: model.ports.service,
    HOOK_SKEW_SECONDS,
    MIN_HOLD_SECONDS: timeline.minHoldSeconds,
    HEADLESS_HOLD_SECONDS: timeline.headlessHoldSeconds,
    GOAWAY_WINDOWS: timeline.goawayWindows.map((window) => window.join('-')).join(' '),
    KNOCK_SECONDS: timeline.knockSeconds,
    MAX_HOLD_SECONDS: timeline.maxHoldSeconds,
    FINISH_SECONDS: timeline.finishSeconds,
    LINGER_SECONDS: nativeSidecars ? 0 : Math.max(forApp, forSidecars),
    CUT_SECONDS: nativeSidecars ? forApp : 0,
    ...(certificateOf(model) === 'throwaway' && { THROWAWAY_CERTIFICATE: 'true' }),
  };
}
