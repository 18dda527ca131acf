import type { IConfigMap, ISecret } from 'cdk8s-plus-27';

export interface Autoscaling {
  /** The fewest pods. */
  readonly minReplicas: number;

  /** The most pods. */
  readonly maxReplicas: number;

  /**
   * The CPU use to aim for, as a percentage of the app's request.
   * @default 70
   */
  readonly cpuPercent?: number;
}

export interface Resources {
  /**
   * The CPU request, such as '250m'.
   * @default - a modest one, or the limit if that is lower
   */
  readonly cpu?: string;

  /**
   * The memory request, such as '512Mi'.
   * @default - a modest one, or the limit if that is lower
   */
  readonly memory?: string;

  /**
   * The CPU limit.
   * @default - none
   */
  readonly cpuLimit?: string;

  /**
   * The memory limit.
   * @default - none
   */
  readonly memoryLimit?: string;
}

/** A folder in the app: a Secret, a ConfigMap or, with neither, scratch space that lives as long as the pod. */
export interface Mount {
  /** An absolute path. */
  readonly path: string;

  /**
   * The Secret to show there.
   * @default - none
   */
  readonly secret?: ISecret;

  /**
   * The ConfigMap to show there.
   * @default - none
   */
  readonly configMap?: IConfigMap;

  /**
   * The most that scratch space may hold, such as '1Gi'.
   * @default - no limit
   */
  readonly sizeLimit?: string;

  /**
   * The volume's name, by which sidecars and init containers can mount it too.
   * @default - 'mount-' and its position in the list
   */
  readonly name?: string;
}

export interface EnvoyOptions {
  /**
   * Envoy 1.40 or later, in an image with bash, coreutils and openssl.
   * @default 'envoyproxy/envoy:v1.40.2'
   */
  readonly image?: string;

  /**
   * Envoy's CPU and memory.
   * @default - requests of 50m and 128Mi, and no limits
   */
  readonly resources?: Resources;

  /**
   * The number of worker threads.
   * @default 2
   */
  readonly concurrency?: number;

  /**
   * How many calls Envoy puts on one connection to the app before it opens another.
   * A grpc-java or grpcio app that allows fewer than 100 on a connection needs its number here.
   * @default 100
   */
  readonly streamsPerConnection?: number;

  /**
   * Whether Envoy logs a line of JSON for each call.
   * @default false
   */
  readonly accessLog?: boolean;

  /**
   * Whether Envoy counts calls by method and gRPC status.
   * @default true
   */
  readonly methodMetrics?: boolean;

  /**
   * HTTP filters for inbound calls, each with a `name` and a `typed_config`, as Envoy's v3 API spells them.
   * @default - none
   */
  readonly httpFilters?: unknown[];
}

/** What must stay as it is when the service takes over live objects. The Deployment's name is `name`. */
export interface Adoption {
  /** The Deployment's `matchLabels`, which Kubernetes does not let anyone change. */
  readonly selector: Record<string, string>;

  /**
   * The name of the container port that the cluster-IP Service targets. Envoy's port takes it over.
   * @default 'grpc'
   */
  readonly portName?: string;

  /**
   * The cluster-IP Service's name.
   * @default - `name`
   */
  readonly serviceName?: string;

  /**
   * The headless Service's name.
   * @default - the cluster-IP Service's name and '-headless'
   */
  readonly headlessServiceName?: string;
}

/** An object that has Prometheus scrape the pods. */
export enum Monitor {
  /** The Prometheus Operator's PodMonitor. */
  POD_MONITOR = 'PodMonitor',
  /** Google's managed Prometheus's PodMonitoring. */
  GKE_POD_MONITORING = 'PodMonitoring',
}

export interface ConnectOptions {
  /**
   * The environment variable that tells the app where to dial.
   * @default - the other service's name in upper case, and '_ADDR'
   */
  readonly envVar?: string;

  /**
   * Methods that are safe to run twice, as 'shop.Cart/Get' or 'shop.Cart/*'.
   * They are also retried after UNAVAILABLE or a lost connection.
   * @default - none: only calls that provably reached no app are retried
   */
  readonly idempotentMethods?: string[];
}

/** Pods or addresses that a NetworkPolicy lets through: either `cidr`, or `namespaceName` and `podLabels`. */
export interface NetworkPeer {
  /**
   * The pods' namespace.
   * @default - the service's own
   */
  readonly namespaceName?: string;

  /**
   * The pods' labels.
   * @default - every pod in the namespace
   */
  readonly podLabels?: Record<string, string>;

  /**
   * An address range, such as '10.0.0.0/8'.
   * @default - none
   */
  readonly cidr?: string;

  /**
   * The TCP ports, as the receiving pod or host sees them.
   * @default - inbound, every port that the service offers; outbound, any port
   */
  readonly ports?: number[];
}
