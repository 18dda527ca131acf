import { ApiObject } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import { isServicePort, standInPort } from '../envoy/ports';
import { certificateOf } from './config-map';
import { atSynth, Emitted } from './emitted';
import { Destination, metadata, ServiceModel } from './model';
import { DEFAULT_PORT_NAME } from './names';
import { NetworkPeer } from './options';
import { Wire } from './wire';

/** A policy sees the port of the resolver's pod, which on OpenShift is 5353. */
const DNS_PORTS = [53, 5353].flatMap((port) => ['UDP', 'TCP'].map((protocol) => ({ protocol, port })));

/** Where pods get their cloud credentials. Google lists both addresses, one for each of GKE's dataplanes. */
const GKE_METADATA: NetworkPeer[] = [
  { cidr: '169.254.169.252/32', ports: [987, 988] },
  { cidr: '169.254.169.254/32', ports: [80, 8080] },
];

/** The kubelet's probes and hooks come from the pod's own node, which no policy blocks. */
export function networkPolicy(scope: Construct, model: ServiceModel): ApiObject | undefined {
  if (!model.props.networkPolicy) return undefined;
  return new Emitted(scope, 'NetworkPolicy', {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: metadata(model),
    spec: atSynth(() => spec(model)),
  });
}

function spec(model: ServiceModel): Wire<k8s.NetworkPolicySpec> {
  const { ports, props, selector } = model;
  // Leaving pods dial their own cluster IP.
  const siblings = { podLabels: selector, ports: [ports.service] };
  const offered = [
    ports.service,
    ports.headless,
    ports.status,
    ...(certificateOf(model) ? [ports.tls] : []),
    ...Object.values(props.extraPorts ?? {}),
  ];
  const from = distinct([siblings, ...model.allowedFrom]).map((peer) => ({
    from: [select(peer)],
    ports: tcp(withOwnStandIns(model, peer.ports ?? offered)),
  }));
  const to = distinct([siblings, ...model.allowedTo, ...(props.gcpServiceAccount ? GKE_METADATA : [])]).map((peer) => ({
    to: [select(peer)],
    ports: peer.ports && tcp(peer.ports),
  }));
  return {
    podSelector: { matchLabels: selector },
    policyTypes: ['Ingress', 'Egress'],
    // Prometheus may run in any namespace, and the status port changes nothing.
    ingress: [...from, ...(props.monitor ? [{ from: [{ namespaceSelector: {} }], ports: tcp([ports.status]) }] : [])],
    // The resolver may be a pod, a cache on the node or the cloud's own, so its address is left open.
    egress: [{ ports: DNS_PORTS }, ...to],
  };
}

/** What the Service sends to an extra port arrives on Envoy's port for it. */
const withOwnStandIns = ({ extraPorts }: ServiceModel, ports: number[]): number[] => [
  ...ports,
  ...extraPorts.filter(({ appPort }) => ports.includes(appPort)).map(({ envoyPort }) => envoyPort),
];

/**
 * For `allowTo`. The pods may be this library's, which take an extra port's traffic on Envoy's port for it.
 * On EKS, their `address` is open only to a policy that gives the port's name.
 */
export const withStandIns = (peer: NetworkPeer): Destination =>
  peer.ports && !peer.cidr
    ? {
        ...peer,
        ports: peer.ports.flatMap((port) => [port, isServicePort(port) ? DEFAULT_PORT_NAME : standInPort(port)]),
      }
    : peer;

const distinct = <Peer extends Destination>(peers: Peer[]): Peer[] => [
  ...new Map(peers.map((peer) => [JSON.stringify(peer), peer])).values(),
];

const tcp = (ports: (number | string)[]): Wire<k8s.NetworkPolicyPort>[] =>
  ports.map((port) => ({ protocol: 'TCP', port }));

function select({ cidr, namespaceName, podLabels }: Destination): Wire<k8s.NetworkPolicyPeer> {
  if (cidr) return { ipBlock: { cidr } };
  return {
    namespaceSelector: namespaceName ? { matchLabels: { 'kubernetes.io/metadata.name': namespaceName } } : undefined,
    podSelector: { matchLabels: podLabels },
  };
}
