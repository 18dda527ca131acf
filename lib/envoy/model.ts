import { EnvoyPorts } from './ports';

/** A piece of Envoy's v3 configuration. */
export type Config = Record<string, unknown>;

/** What Envoy finds out about the app, on behalf of the kubelet's three probes. */
export type Question = 'ready' | 'started' | 'alive';

/** How Envoy asks. */
export type AppCheck =
  | { readonly kind: 'grpc'; readonly service?: string }
  | { readonly kind: 'http'; readonly port: number; readonly path: string }
  | { readonly kind: 'tcp'; readonly port: number };

/** What a caller can rely on when the pods that it calls run this library's Envoy too. */
export interface Peer {
  readonly ports: EnvoyPorts;
  readonly clusterIpHost: string;
  /** The start of the name that its pods give in health checks. */
  readonly identity: string;
}

/** A service that the app calls through Envoy. */
export interface Upstream {
  /** Unique in the pod. Names the listener, the cluster and their metrics. */
  readonly name: string;
  readonly localPort: number;
  /** What the server sees as `:authority`. */
  readonly authority: string;
  /** The DNS names that list its pods. */
  readonly hosts: readonly string[];
  readonly headlessPort: number;
  readonly peer?: Peer;
  /** Paths such as `/shop.Cart/Get`, or `/shop.Cart/` for a whole service. */
  readonly idempotentPaths: readonly string[];
}

/** One of the app's other ports, and the port on which Envoy stands in for it. */
export interface ExtraPort {
  readonly name: string;
  readonly appPort: number;
  readonly envoyPort: number;
}

/** Everything that decides one pod's Envoy configuration. */
export interface Proxy {
  readonly ports: EnvoyPorts;
  readonly ipv6: boolean;
  readonly appPort: number;
  /** The most calls that the app takes on one connection, if the user has said. */
  readonly appStreams?: number;
  readonly extraPorts: readonly ExtraPort[];
  readonly appChecks: Readonly<Partial<Record<Question, AppCheck>>>;
  /** How long an app stays ready while it is too busy to answer a gRPC check. */
  readonly busySeconds: number;
  /** Whether a balancer brings strangers' calls to the service port. */
  readonly hasPlaintextEdge: boolean;
  readonly connectionAgeSeconds?: number;
  readonly upstreams: readonly Upstream[];
  /** Where the TLS listener's certificate comes from. Without it, there is no such listener. */
  readonly certificate?: 'throwaway' | 'secret';
  readonly httpFilters: readonly Config[];
  readonly accessLog: boolean;
  readonly methodMetrics: boolean;
}
