import type { EnvValue } from 'cdk8s-plus-27';
import { LOOPBACK } from '../envoy/common';
import { DRAINED_PATH } from '../envoy/paths';
import { Timeline } from '../timeline/timeline';
import { ServiceModel } from './model';
import { appMounts, withStandardMounts } from './mounts';
import { APP_CONTAINER, PORT_NAMES } from './names';
import { appProbes } from './probes';
import { APP_REQUESTS, requirements, withRequests } from './resources';
import { containerSecurity } from './security';
import { Container, unlessEmpty } from './wire';

export function appContainer(model: ServiceModel, timeline: Timeline): Container {
  const { props } = model;
  return {
    name: APP_CONTAINER,
    image: props.image,
    command: props.command,
    args: props.args,
    env: unlessEmpty(environment(model)),
    envFrom: unlessEmpty([
      ...(props.envFromConfigMaps ?? []).map(({ name }) => ({ configMapRef: { name } })),
      ...(props.envFromSecrets ?? []).map(({ name }) => ({ secretRef: { name } })),
    ]),
    // The names of the extra ports stand for Envoy's, which is where the Service sends their traffic.
    ports: [
      { name: PORT_NAMES.app, containerPort: props.port },
      ...model.extraPorts.map(({ appPort }) => ({ containerPort: appPort })),
    ],
    resources: withRequests(requirements(props.resources), APP_REQUESTS),
    securityContext: containerSecurity(props.readOnlyRootFilesystem),
    volumeMounts: withStandardMounts(appMounts(props.mounts)),
    // Envoy holds this request until no call is left, so the app needs no shell and no shutdown logic.
    lifecycle: { preStop: { httpGet: { path: DRAINED_PATH, port: model.ports.status } } },
    ...appProbes(model, timeline),
  };
}

function environment({ props, connections }: ServiceModel): NonNullable<Container['env']> {
  return [
    ...connections.map(({ envVar, localPort }) => ({ name: envVar, value: `${LOOPBACK}:${localPort}` })),
    ...Object.entries(props.env ?? {}).map(([name, value]) => ({ name, value: literal(value) })),
    ...Object.entries<EnvValue>(props.envValues ?? {}).map(([name, { value, valueFrom }]) => ({
      name,
      value,
      valueFrom,
    })),
  ];
}

/** The kubelet turns `$$` into `$`, and `$(NAME)` into a variable's value. Doubling the `$` stops both. */
const literal = (value: string): string =>
  /\$\$|\$\([-.\w]+\)/.test(value) ? value.replaceAll('$', () => '$$') : value;
