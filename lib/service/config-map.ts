import { createHash } from 'node:crypto';
import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { HookFile, hookSource } from '../envoy/hook-source';
import { Config, Proxy } from '../envoy/model';
import { CERTIFICATE_RESOURCE_FILE, certificateResource } from '../envoy/tls';
import { toSeconds } from '../input/rules';
import { atSynth, Emitted } from './emitted';
import { bootstrapYaml, toYaml } from './envoy-yaml';
import { metadata, ServiceModel } from './model';
import { envoyChecks } from './probes';

export const BOOTSTRAP_FILE = 'envoy.yaml';
const SCRIPTS: HookFile[] = ['start.sh', 'await-envoy.sh', 'drain.sh', 'calls.lua', 'status.lua'];
const MAX_CONFIG_MAP_BYTES = 2 ** 20;

/** Named after its content: a change rolls the pods, and old pods keep the files that they started with. */
export function configMap(scope: Construct, model: ServiceModel): ApiObject {
  const common = metadata(model, `${model.name}-envoy`);
  const props = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { ...common, annotations: neverPruned(common.annotations) },
    immutable: true,
    data: atSynth(() => files(model)),
  };
  return new Emitted(scope, 'ConfigMap', props, (manifest) => {
    const content = Object.entries(manifest.data).flat().join('\0');
    const size = Buffer.byteLength(content);
    if (size > MAX_CONFIG_MAP_BYTES) {
      model.place
        .at("Envoy's configuration")
        .reject(
          `${size} bytes`,
          'A ConfigMap holds 1 MiB. Use fewer connectTo calls, idempotentMethods or httpFilters.',
        );
    }
    manifest.metadata.name += `-${createHash('sha256').update(content).digest('hex').slice(0, 10)}`;
  });
}

const ARGO_SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

/** These tools delete what a new release no longer lists. Old pods, and `kubectl rollout undo`, still need it. */
const neverPruned = (own: Record<string, string> = {}): Record<string, string> => ({
  ...own,
  'helm.sh/resource-policy': 'keep',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
  [ARGO_SYNC_OPTIONS]: [
    ...(own[ARGO_SYNC_OPTIONS]?.split(',').filter((option) => !option.trim().startsWith('Prune=')) ?? []),
    'Prune=false',
  ].join(','),
  // Otherwise Argo CD would call the app out of sync for as long as an old one is kept.
  'argocd.argoproj.io/compare-options': 'IgnoreExtraneous',
});

export function certificateOf({ props, edges }: ServiceModel): Proxy['certificate'] {
  if (props.tlsSecret) return 'secret';
  return edges.some((edge) => edge.tls) ? 'throwaway' : undefined;
}

function files(model: ServiceModel): Record<string, string> {
  const proxy = proxyOf(model);
  return {
    [BOOTSTRAP_FILE]: bootstrapYaml(proxy),
    ...(proxy.certificate === 'secret' && { [CERTIFICATE_RESOURCE_FILE]: toYaml(certificateResource()) }),
    ...Object.fromEntries(SCRIPTS.map((file) => [file, hookSource(file)])),
  };
}

function proxyOf(model: ServiceModel): Proxy {
  const { port, ipv6 = false, envoy = {}, maxConnectionAge } = model.props;
  return {
    ports: model.ports,
    ipv6,
    appPort: port,
    appStreams: envoy.streamsPerConnection,
    extraPorts: model.extraPorts,
    ...envoyChecks(model),
    hasPlaintextEdge: model.edges.some((edge) => !edge.tls),
    connectionAgeSeconds: maxConnectionAge && toSeconds(maxConnectionAge),
    // The variable is no concern of Envoy's, and would keep services from sharing a form in envoy-yaml.ts.
    upstreams: model.connections.map((connection) => ({ ...connection, envVar: undefined })),
    certificate: certificateOf(model),
    httpFilters: (envoy.httpFilters ?? []) as Config[],
    accessLog: envoy.accessLog ?? false,
    methodMetrics: envoy.methodMetrics ?? true,
  };
}
