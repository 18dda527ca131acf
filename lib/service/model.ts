import { ApiObjectMetadata, Chart, Duration } from 'cdk8s';
import { Construct } from 'constructs';
import { ExtraPort, Upstream } from '../envoy/model';
import { EnvoyPorts, freeStandInPort, portsAvoiding, standInPort } from '../envoy/ports';
import * as kube from '../input/kubernetes';
import { Place } from '../input/place';
import { toSeconds } from '../input/rules';
import { planShutdown, Timeline } from '../timeline/timeline';
import { assertNoConflicts } from './conflicts';
import { EdgeNeeds } from './edge-contract';
import { extraContainers } from './extra-containers';
import { identify, Identity } from './identity';
import { DEFAULT_PORT_NAME } from './names';
import { NetworkPeer } from './options';
import { Platform, PLATFORM_RULES } from './platform/platform';
import { PlatformRules } from './platform/rules';
import { GrpcEnvoyServiceProps } from './props';
import { serviceProps } from './props-rules';
import { Container } from './wire';

export const HEADLESS_SUFFIX = '-headless';
const FIRST_NATIVE_SIDECAR_MINOR = 29;

/** A service that this one calls, and how its app and NetworkPolicy refer to it. */
export interface Connection extends Upstream {
  readonly envVar: string;
}

/** What a NetworkPolicy lets the pods reach. Its ports may be names too. */
export interface Destination extends Omit<NetworkPeer, 'ports'> {
  readonly ports?: (number | string)[];
}

/** One service's checked props, and what later calls have added. Every emitted object is a function of this. */
export interface ServiceModel extends Identity {
  readonly place: Place;
  readonly props: GrpcEnvoyServiceProps;
  readonly platform: PlatformRules;
  readonly nativeSidecars: boolean;
  readonly selector: Record<string, string>;
  readonly podLabels: Record<string, string>;
  readonly serviceName: string;
  readonly servicePort: number;
  readonly headlessServiceName: string;
  /** The name of the container port behind the cluster IP. */
  readonly portName: string;
  /** Every port that the user's containers are known to listen on. */
  readonly userPorts: readonly number[];
  readonly ports: EnvoyPorts;
  readonly extraPorts: readonly ExtraPort[];
  readonly initContainers: readonly Container[];
  readonly sidecars: readonly Container[];
  readonly maxCallSeconds: number;

  readonly connections: Connection[];
  readonly edges: EdgeNeeds[];
  readonly allowedFrom: NetworkPeer[];
  readonly allowedTo: Destination[];
}

export function modelOf(scope: Construct, id: string, given: GrpcEnvoyServiceProps): ServiceModel {
  const place = Place.inside(scope, id);
  serviceProps(given, place);
  const platform = PLATFORM_RULES[given.platform ?? Platform.STANDARD];
  const props = platform.settle(given, place);
  const { adopt } = props;

  const identity = identify(scope, id, props.name, adopt?.headlessServiceName ? 0 : HEADLESS_SUFFIX.length);
  const serviceName = adopt?.serviceName ?? identity.name;
  const headlessServiceName = adopt?.headlessServiceName ?? serviceName + HEADLESS_SUFFIX;
  kube.serviceName()(headlessServiceName, place.at('adopt.headlessServiceName'));
  const selector = adopt?.selector ?? { 'app.kubernetes.io/name': identity.name };

  const sidecars = extraContainers(props.sidecars, place.at('sidecars'));
  const servicePort = props.servicePort ?? props.port;
  const userPorts = [
    props.port,
    ...Object.values(props.extraPorts ?? {}),
    ...[props.health, props.startupCheck, props.livenessCheck].flatMap((health) =>
      health && 'port' in health._check ? (health._check.port ?? []) : [],
    ),
    ...sidecars.flatMap((sidecar) => sidecar.ports ?? []).map((port) => port.containerPort),
  ];

  const model: ServiceModel = {
    name: identity.name,
    namespace: identity.namespace,
    place,
    props,
    platform,
    nativeSidecars: Number(props.kubernetesVersion?.split('.')[1]) >= FIRST_NATIVE_SIDECAR_MINOR,
    selector,
    podLabels: { ...Chart.of(scope).labels, ...props.labels, ...selector },
    serviceName,
    servicePort,
    headlessServiceName,
    portName: adopt?.portName ?? DEFAULT_PORT_NAME,
    userPorts,
    ports:
      portsAvoiding([...userPorts, servicePort]) ??
      place.at('extraPorts').reject(props.extraPorts, 'Leave ports 19000 to 19004 free for Envoy.'),
    extraPorts: extraPortsOf(props.extraPorts ?? {}, userPorts, place),
    initContainers: extraContainers(props.initContainers, place.at('initContainers')),
    sidecars,
    maxCallSeconds: secondsOr(props.maxCallDuration, 60),
    connections: [],
    edges: [],
    allowedFrom: [],
    allowedTo: [],
  };
  assertNoConflicts(model);
  return model;
}

function extraPortsOf(extraPorts: Record<string, number>, userPorts: readonly number[], place: Place): ExtraPort[] {
  const taken = new Set(userPorts);
  return Object.entries(extraPorts).map(([name, appPort]) => {
    const envoyPort =
      freeStandInPort(appPort, taken) ??
      place.at('extraPorts').at(name).reject(appPort, 'Envoy has no port left for it. List fewer ports.');
    if (envoyPort !== standInPort(appPort)) {
      place.warn(
        `extraPorts.${name} arrives on Envoy's port ${envoyPort}, because ${standInPort(appPort)} is taken. ` +
          `Another service that reaches it by allowTo must list ${envoyPort} beside ${appPort}.`,
      );
    }
    taken.add(envoyPort);
    return { name, appPort, envoyPort };
  });
}

export function timelineOf({ props, edges, maxCallSeconds }: ServiceModel): Timeline {
  return planShutdown({
    maxCallSeconds,
    appShutdownSeconds: secondsOr(props.shutdownDuration, 10),
    propagationSeconds: secondsOr(props.endpointPropagation, 5),
    dnsTtlSeconds: secondsOr(props.dnsTtl, 30),
    headlessUse: props.headlessClients === undefined ? 'detect' : props.headlessClients ? 'always' : 'never',
    edgeHoldSeconds: edges.map((edge) => toSeconds(edge.lag) + (edge.drains ? maxCallSeconds : 0)),
  });
}

export const secondsOr = (duration: Duration | undefined, fallback: number): number =>
  duration ? toSeconds(duration) : fallback;

export const metadata = ({ name, props, selector }: ServiceModel, objectName = name): ApiObjectMetadata => ({
  name: objectName,
  labels: { ...props.labels, ...selector },
  annotations: props.annotations,
});

/** Without a namespace, the short name: it resolves wherever the chart is applied. */
export const hostOf = ({ namespace, props }: ServiceModel, serviceName: string): string =>
  namespace ? `${serviceName}.${namespace}.svc.${props.clusterDomain ?? 'cluster.local'}` : serviceName;
