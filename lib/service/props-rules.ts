import type { k8s } from 'cdk8s-plus-27';
import * as kube from '../input/kubernetes';
import { amount, bytes, cpu } from '../input/quantity';
import {
  allOf,
  duration,
  flag,
  isPlainObject,
  listOf,
  mapOf,
  matching,
  oneOf,
  Rule,
  satisfying,
  shape,
  text,
  wholeNumber,
} from '../input/rules';
import { envoyImage } from './envoy-image';
import { HealthCheck } from './health-check';
import { Adoption, Autoscaling, EnvoyOptions, Monitor, Mount, NetworkPeer, Resources } from './options';
import { Platform } from './platform/platform';
import { GrpcEnvoyServiceProps } from './props';

const HOUR = 3600;

const autoscaling = allOf(
  shape<Autoscaling>({ minReplicas: wholeNumber(1), maxReplicas: wholeNumber(1), cpuPercent: wholeNumber(1) }, [
    'minReplicas',
    'maxReplicas',
  ]),
  (value, place) => {
    const { minReplicas, maxReplicas } = value as Autoscaling;
    if (maxReplicas < minReplicas)
      place.at('maxReplicas').reject(maxReplicas, `Raise it to minReplicas, ${minReplicas}, or more.`);
  },
);

const resources = allOf(shape<Resources>({ cpu, memory: bytes, cpuLimit: cpu, memoryLimit: bytes }), (value, place) => {
  for (const name of ['cpu', 'memory'] as const) {
    const { [name]: request, [`${name}Limit` as const]: limit } = value as Resources;
    if (request && limit && amount(limit) < amount(request)) {
      place.at(`${name}Limit`).reject(limit, `Raise it to the request, ${request}, or more.`);
    }
  }
});

const envValue: Rule = (value, place) => {
  const given = value as { value?: unknown; valueFrom?: unknown } | null;
  if (given?.value !== undefined) text(given.value, place);
  else if (!given?.valueFrom)
    place.reject(value, 'Use a cdk8s-plus EnvValue, such as secret.envValue(key). Plain strings go in env.');
};

const mount = allOf(
  shape<Mount>(
    {
      path: matching(/^(\/[^/:]+)+\/?$/, "Use an absolute path with no colon, such as '/etc/app'."),
      secret: kube.secret,
      configMap: kube.configMap,
      sizeLimit: bytes,
      name: kube.dnsLabel,
    },
    ['path'],
  ),
  satisfying((value) => {
    const { secret, configMap, sizeLimit } = value as Mount;
    return [secret, configMap, sizeLimit].filter(Boolean).length <= 1;
  }, 'Give only one of secret, configMap and sizeLimit.'),
);

const healthCheck: Rule = (value, place) => {
  if (!(value instanceof HealthCheck))
    return place.reject(value, 'Use HealthCheck.grpc(), .http(), .tcp() or .exec().');
  const check = value._check;
  const rule = shape<Record<string, unknown>>(
    {
      kind: text,
      port: kube.port,
      service: matching(/^[!-~]*$/, "Use the name that the app's health service knows, such as 'shop.Cart'."),
      path: matching(/^\/[!-~]*$/, "Use a path with no spaces, such as '/healthz'."),
      command: listOf(text, 1),
    },
    { grpc: [], tcp: [], http: ['path', 'port'], exec: ['command'] }[check.kind],
  );
  rule(check, place);
};

const toleration = allOf(
  shape<k8s.Toleration>({
    key: kube.labelKey,
    operator: oneOf(['Equal', 'Exists']),
    value: kube.labelValue,
    effect: oneOf(['NoSchedule', 'PreferNoSchedule', 'NoExecute']),
    tolerationSeconds: wholeNumber(0),
  }),
  (given, place) => {
    const { key, operator, value, effect, tolerationSeconds } = given as k8s.Toleration;
    if (operator === 'Exists' ? value : !key)
      place.reject(given, "Give a key and a value, or operator 'Exists' and no value.");
    if (tolerationSeconds !== undefined && effect !== 'NoExecute')
      place.reject(given, "Set effect to 'NoExecute', or drop tolerationSeconds.");
  },
);

const httpFilter = satisfying((value) => {
  const config = isPlainObject(value) && typeof value.name === 'string' ? value.typed_config : undefined;
  return isPlainObject(config) && typeof config['@type'] === 'string' && !config['@type'].endsWith('.Router');
}, "Give a name and a typed_config with its '@type'. Leave out the router, which is already last.");

const envoy = shape<EnvoyOptions>({
  image: envoyImage,
  resources,
  concurrency: wholeNumber(1, 256),
  streamsPerConnection: wholeNumber(1),
  accessLog: flag,
  methodMetrics: flag,
  httpFilters: listOf(httpFilter),
});

const adopt = shape<Adoption>(
  {
    selector: allOf(
      kube.labels,
      satisfying((value) => Object.keys(value as object).length > 0, "Copy the live Deployment's matchLabels."),
    ),
    portName: kube.portName,
    serviceName: kube.serviceName(),
    headlessServiceName: kube.serviceName(),
  },
  ['selector'],
);

/** The fields of a container are checked as they are converted: see extra-containers.ts. */
const container = satisfying(isPlainObject, 'Use an object with a name and an image.');

export const serviceProps = shape<GrpcEnvoyServiceProps>(
  {
    image: kube.image,
    port: kube.port,
    name: text,
    servicePort: kube.port,
    replicas: wholeNumber(0),
    autoscaling,
    surgePercent: wholeNumber(1, 100),
    minReadyDuration: duration(0, HOUR),
    maxConnectionAge: duration(5, 24 * HOUR),
    shareProcessNamespace: flag,
    command: listOf(text, 1),
    args: listOf(text),
    env: mapOf(kube.envName, text),
    envValues: mapOf(kube.envName, envValue),
    envFromSecrets: listOf(kube.secret),
    envFromConfigMaps: listOf(kube.configMap),
    mounts: listOf(mount),
    imagePullSecrets: listOf(kube.secret),
    extraPorts: mapOf(kube.portName, kube.port),
    resources,
    health: healthCheck,
    startupCheck: healthCheck,
    livenessCheck: healthCheck,
    startupDuration: duration(1, 24 * HOUR),
    maxCallDuration: duration(1, 24 * HOUR),
    shutdownDuration: duration(0, HOUR),
    endpointPropagation: duration(1, HOUR),
    dnsTtl: duration(0, HOUR),
    headlessClients: flag,
    initContainers: listOf(container),
    sidecars: listOf(container),
    serviceAccount: kube.serviceAccount,
    gcpServiceAccount: matching(
      /^[-a-z0-9]+@[-a-z0-9.]+\.gserviceaccount\.com$/,
      "Use an address such as 'orders@my-project.iam.gserviceaccount.com'.",
    ),
    awsRoleArn: matching(
      /^arn:aws[-a-z]*:iam::\d{12}:role\/[!-~]+$/,
      "Use an ARN such as 'arn:aws:iam::111122223333:role/orders'.",
    ),
    mountApiToken: flag,
    runAsUser: wholeNumber(0),
    readOnlyRootFilesystem: flag,
    networkPolicy: flag,
    nodeSelector: kube.labels,
    tolerations: listOf(toleration),
    priorityClassName: kube.objectName,
    labels: kube.labels,
    annotations: kube.annotations,
    podAnnotations: kube.annotations,
    monitor: oneOf(Object.values(Monitor)),
    envoy,
    tlsSecret: kube.secret,
    adopt,
    kubernetesVersion: matching(/^v?1\.(2[7-9]|[3-9]\d|\d{3})(\.\d+([-+]\S+)?)?$/, "Use '1.27' or later, as a string."),
    platform: oneOf(Object.values(Platform)),
    clusterDomain: kube.objectName,
    ipv6: flag,
  },
  ['image', 'port'],
);

export const networkPeer = allOf(
  shape<NetworkPeer>({
    namespaceName: kube.dnsLabel,
    podLabels: kube.labels,
    cidr: kube.cidr,
    ports: listOf(kube.port, 1),
  }),
  satisfying((value) => {
    const { cidr, namespaceName, podLabels } = value as NetworkPeer;
    return !cidr || !(namespaceName ?? podLabels);
  }, 'Give either cidr, or namespaceName and podLabels.'),
);
