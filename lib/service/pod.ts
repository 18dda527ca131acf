import { STOPPED_PATH } from '../envoy/paths';
import { appContainer } from './app-container';
import { certificateOf } from './config-map';
import { envoyContainer, targetedPorts } from './envoy-container';
import { ServiceModel, timelineOf } from './model';
import { userVolumes, withStandardMounts } from './mounts';
import { APP_CONTAINER, VOLUMES } from './names';
import { SIDECAR_REQUESTS, withRequests } from './resources';
import { containerSecurity, podSecurity } from './security';
import { Container, DeploymentSpec, PodSpec, unlessEmpty, Volume } from './wire';

/** Nothing here depends on the number of replicas, so scaling rolls no pod. */
export function podTemplate(model: ServiceModel, configMapName: string): DeploymentSpec['template'] {
  const { props } = model;
  const timeline = timelineOf(model);
  const volumes = volumesOf(model, configMapName);
  const spec: PodSpec = {
    ...arrange(model, appContainer(model, timeline), envoyContainer(model, timeline)),
    volumes,
    // Process 1 ignores a signal that it has no handler for. This way the app is not process 1, and Envoy sees it exit.
    shareProcessNamespace: props.shareProcessNamespace ?? true,
    terminationGracePeriodSeconds: timeline.graceSeconds,
    serviceAccountName: props.serviceAccount?.name ?? model.name,
    automountServiceAccountToken: props.mountApiToken ?? false,
    imagePullSecrets: unlessEmpty(props.imagePullSecrets?.map(({ name }) => ({ name }))),
    securityContext: podSecurity(model),
    nodeSelector: unlessEmpty(props.nodeSelector),
    tolerations: unlessEmpty(props.tolerations) as PodSpec['tolerations'],
    priorityClassName: props.priorityClassName,
    topologySpreadConstraints: ['topology.kubernetes.io/zone', 'kubernetes.io/hostname'].map((topologyKey) => ({
      topologyKey,
      maxSkew: 1,
      whenUnsatisfiable: 'ScheduleAnyway',
      labelSelector: { matchLabels: model.selector },
      // Otherwise the pods that a rollout is about to remove would count.
      matchLabelKeys: ['pod-template-hash'],
    })),
  };
  const scratch = volumes.filter((volume) => volume.emptyDir).map((volume) => volume.name);
  const annotations = {
    'cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes': scratch.join(','),
    'kubectl.kubernetes.io/default-container': APP_CONTAINER,
    ...props.podAnnotations,
  };
  return { metadata: { labels: model.podLabels, annotations }, spec: model.platform.fit(spec, timeline, model.place) };
}

/** Either way, Envoy starts first and the app last, and they stop in the opposite order. */
function arrange(
  model: ServiceModel,
  app: Container,
  envoy: Container,
): Pick<PodSpec, 'containers' | 'initContainers'> {
  const initContainers = model.initContainers.map((container) => withDefaults(model, container));
  const sidecars = model.sidecars.map((container) => withDefaults(model, container));
  if (model.nativeSidecars) {
    const native = sidecars.map((sidecar): Container => ({ ...sidecar, restartPolicy: 'Always' }));
    // Before Kubernetes 1.33, a Service does not find a port name that only a native sidecar declares.
    const ports = [...(app.ports ?? []), ...targetedPorts(model)];
    return { initContainers: [envoy, ...native, ...initContainers], containers: [{ ...app, ports }] };
  }
  const preStop = { httpGet: { path: STOPPED_PATH, port: model.ports.status } };
  const held = sidecars.map((sidecar) => ({ ...sidecar, lifecycle: { ...sidecar.lifecycle, preStop } }));
  return { initContainers: unlessEmpty(initContainers), containers: [envoy, ...held, app] };
}

const withDefaults = ({ props }: ServiceModel, container: Container): Container => ({
  ...container,
  resources: withRequests(container.resources, SIDECAR_REQUESTS),
  securityContext: {
    ...containerSecurity(props.readOnlyRootFilesystem),
    // Kubernetes refuses a privileged container that may not escalate.
    ...(container.securityContext?.privileged && { allowPrivilegeEscalation: true }),
    ...(container.securityContext?.runAsUser === 0 && { runAsNonRoot: false }),
    ...container.securityContext,
  },
  volumeMounts: withStandardMounts(container.volumeMounts),
});

function volumesOf(model: ServiceModel, configMapName: string): Volume[] {
  const { tlsSecret, mounts } = model.props;
  // In memory, so that a throwaway key never touches a disk.
  const tls = tlsSecret ? { secret: { secretName: tlsSecret.name } } : { emptyDir: { medium: 'Memory' } };
  return [
    { name: VOLUMES.unhealthy, emptyDir: {} },
    { name: VOLUMES.tmp, emptyDir: {} },
    { name: VOLUMES.config, configMap: { name: configMapName } },
    ...(certificateOf(model) ? [{ name: VOLUMES.tls, ...tls }] : []),
    ...userVolumes(mounts),
  ];
}
