import { ApiObject, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { atSynth, Emitted, Json } from './emitted';
import { metadata, secondsOr, ServiceModel } from './model';
import { assertShutdownIntact, containersOf } from './patch-guard';
import { podTemplate } from './pod';
import { Container, DeploymentSpec } from './wire';

export const DEFAULT_REPLICAS = 2;

/** A service of at most this many pods is replaced in one wave. A larger one would need too much room for that. */
const ONE_WAVE_REPLICAS = 4;

/**
 * Catches a version that dies in its first 10 s. Kubernetes rounds the time at which a pod became ready down to a whole
 * second, and takes up to another second to notice a crash.
 */
const DEFAULT_MIN_READY_SECONDS = 12;

/** Kubernetes' default time for a rollout to make progress. It refuses one that is not above `minReadySeconds`. */
const PROGRESS_SECONDS = 600;

/** Patches whose paths start at a container, by the container's name. */
export type ContainerPatches = readonly { readonly container: string; readonly patches: JsonPatch[] }[];

export function deployment(
  scope: Construct,
  model: ServiceModel,
  configMap: ApiObject,
  patches: ContainerPatches,
): ApiObject {
  warnOfEarlyInitContainers(model);
  let unpatched: DeploymentSpec;
  const props = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: metadata(model),
    spec: atSynth(() => (unpatched = spec(model, configMap.toJson().metadata.name))),
  };
  return new Emitted(scope, 'Deployment', props, (manifest) => {
    for (const patch of patches) patchContainer(model, manifest, patch);
    assertShutdownIntact(model, unpatched, manifest.spec);
  });
}

function spec(model: ServiceModel, configMapName: string): DeploymentSpec {
  const { autoscaling, replicas = DEFAULT_REPLICAS, minReadyDuration } = model.props;
  const isSmall = (autoscaling?.maxReplicas ?? replicas) <= ONE_WAVE_REPLICAS;
  const { surgePercent = isSmall ? 100 : 50 } = model.props;
  const minReadySeconds = secondsOr(minReadyDuration, DEFAULT_MIN_READY_SECONDS);
  return {
    replicas: autoscaling ? undefined : replicas,
    minReadySeconds,
    progressDeadlineSeconds: minReadySeconds > PROGRESS_SECONDS / 2 ? minReadySeconds + PROGRESS_SECONDS : undefined,
    selector: { matchLabels: model.selector },
    strategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 0, maxSurge: `${surgePercent}%` } },
    template: podTemplate(model, configMapName),
  };
}

/** Not a refusal, since many init containers need no sidecar. */
function warnOfEarlyInitContainers({ nativeSidecars, initContainers, sidecars, place }: ServiceModel): void {
  if (nativeSidecars || initContainers.length === 0 || sidecars.length === 0) return;
  const names = (containers: readonly Container[]): string => containers.map(({ name }) => name).join(', ');
  place.warn(
    `initContainers (${names(initContainers)}) run before sidecars (${names(sidecars)}) have started, so one that ` +
      "needs a sidecar never ends. Set kubernetesVersion to '1.29' or later, where sidecars start first.",
  );
}

function patchContainer(
  { place }: ServiceModel,
  manifest: Json,
  { container, patches }: ContainerPatches[number],
): void {
  const containers = containersOf(manifest.spec);
  const target = containers.find(({ name }) => name === container);
  const at = place.at('patchContainer(name)');
  if (!target) at.reject(container, `Name one of ${containers.map(({ name }) => name).join(', ')}.`);
  try {
    JsonPatch.apply(target, ...patches);
  } catch (error) {
    at.reject(
      container,
      `A patch does not apply (${(error as Error).message}). Start its path at the container, as in '/imagePullPolicy'.`,
    );
  }
}
