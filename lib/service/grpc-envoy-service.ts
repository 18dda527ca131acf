import { ApiObject, Duration, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { LOOPBACK } from '../envoy/common';
import { GRPC_HEALTH_PATH, HEALTH_PATH } from '../envoy/paths';
import { duration, flag, listOf, satisfying, shape } from '../input/rules';
import { autoscaler } from './autoscaler';
import { configMap } from './config-map';
import { connect } from './connect';
import { ContainerPatches, deployment } from './deployment';
import { disruptionBudget } from './disruption-budget';
import { EdgeBackend, EdgeNeeds } from './edge-contract';
import { assertNamesFree } from './emitted';
import { hostOf, modelOf, ServiceModel } from './model';
import { monitor } from './monitor';
import { PORT_NAMES } from './names';
import { networkPolicy, withStandIns } from './network-policy';
import { ConnectOptions, NetworkPeer } from './options';
import { Platform } from './platform/platform';
import { GrpcEnvoyServiceProps } from './props';
import { networkPeer } from './props-rules';
import { serviceAccount } from './service-account';
import { clusterIpService, headlessService } from './services';

const edgeNeeds = shape<EdgeNeeds>({ lag: duration(0, 3600), drains: flag, tls: flag, sources: listOf(networkPeer) }, [
  'lag',
  'sources',
]);

const jsonPatches = listOf(
  satisfying((value) => value instanceof JsonPatch, 'Use a cdk8s JsonPatch, such as JsonPatch.add(path, value).'),
);

/** A gRPC app and an Envoy sidecar that lose no call through a rollout, a scale-down or a node drain. */
export class GrpcEnvoyService extends Construct {
  /** The name of the Deployment and, unless they are adopted, of the other objects. */
  public readonly name: string;

  /** `host:port` for plain gRPC clients, through the cluster IP. */
  public readonly address: string;

  /** `host:port` for plain gRPC clients that balance over the pods, and for `connectTo` in other repositories. */
  public readonly headlessAddress: string;

  /** The port of the cluster-IP Service. */
  public readonly port: number;

  /** The longest call that a leaving pod waits for. */
  public readonly maxCallDuration: Duration;

  /** Where the pods run. */
  public readonly platform: Platform;

  /** The Deployment. A patch that would break the shutdown fails the synth. */
  public readonly deployment: ApiObject;

  /** The cluster-IP Service. */
  public readonly service: ApiObject;

  /** The headless Service. */
  public readonly headlessService: ApiObject;

  /** Envoy's configuration and hooks. In the output, its name ends in a hash of them. */
  public readonly configMap: ApiObject;

  /** The PodDisruptionBudget. */
  public readonly disruptionBudget: ApiObject;

  /** The ServiceAccount, unless an existing one was given. */
  public readonly serviceAccount?: ApiObject;

  /** The HorizontalPodAutoscaler, with `autoscaling`. */
  public readonly autoscaler?: ApiObject;

  /** The NetworkPolicy, with `networkPolicy`. */
  public readonly networkPolicy?: ApiObject;

  /** The PodMonitor or PodMonitoring, with `monitor`. */
  public readonly monitor?: ApiObject;

  private readonly model: ServiceModel;
  private readonly containerPatches: ContainerPatches[number][] = [];

  public constructor(scope: Construct, id: string, props: GrpcEnvoyServiceProps) {
    const model = modelOf(scope, id, props);
    assertNamesFree(scope, id, [
      ['Deployment', model.name],
      ['Service', model.serviceName],
      ['Service', model.headlessServiceName],
    ]);
    super(scope, id);

    this.model = model;
    this.name = model.name;
    this.port = model.servicePort;
    this.address = `${hostOf(model, model.serviceName)}:${model.servicePort}`;
    this.headlessAddress = `${hostOf(model, model.headlessServiceName)}:${model.ports.headless}`;
    this.maxCallDuration = Duration.seconds(model.maxCallSeconds);
    this.platform = model.props.platform ?? Platform.STANDARD;

    // In the order in which they are best applied: whatever a pod needs comes before the Deployment.
    this.serviceAccount = serviceAccount(this, model);
    this.service = clusterIpService(this, model);
    this.headlessService = headlessService(this, model);
    this.networkPolicy = networkPolicy(this, model);
    this.configMap = configMap(this, model);
    this.deployment = deployment(this, model, this.configMap, this.containerPatches);
    this.disruptionBudget = disruptionBudget(this, model);
    this.autoscaler = autoscaler(this, model);
    this.monitor = monitor(this, model);
    this.node.defaultChild = this.deployment;
  }

  /**
   * Balances the app's calls to another service through this pod's Envoy, and sets `<NAME>_ADDR` in the app.
   * @param other A service, or the `headlessAddress` of one that is defined elsewhere.
   * @returns The local `host:port` to dial.
   */
  public connectTo(other: GrpcEnvoyService | string, options: ConnectOptions = {}): string {
    if (typeof other !== 'string' && !(other instanceof GrpcEnvoyService)) {
      this.model.place.at('connectTo').reject(other, 'Use a GrpcEnvoyService, or its headless address as a string.');
    }
    const { localPort } = connect(this.model, typeof other === 'string' ? other : other.model, options);
    return `${LOOPBACK}:${localPort}`;
  }

  /** With `networkPolicy`, lets in clients that `connectTo` and the edges do not know of. */
  public allowFrom(peer: NetworkPeer): void {
    networkPeer(peer, this.model.place.at('allowFrom'));
    this.model.allowedFrom.push(peer);
  }

  /** With `networkPolicy`, lets the pods reach something else, such as a database. */
  public allowTo(peer: NetworkPeer): void {
    networkPeer(peer, this.model.place.at('allowTo'));
    this.model.allowedTo.push(withStandIns(peer));
  }

  /**
   * Patches a container wherever it stands in the pod.
   * @param name 'app', 'envoy', or one of your own.
   * @param patches With paths that start at the container, such as '/imagePullPolicy'.
   */
  public patchContainer(name: string, ...patches: JsonPatch[]): void {
    jsonPatches(patches, this.model.place.at('patchContainer.patches'));
    this.containerPatches.push({ container: name, patches });
  }

  /** Puts the service behind a balancer. The edge constructs call this, and yours can too. */
  public attachEdge(needs: EdgeNeeds): EdgeBackend {
    const { model } = this;
    edgeNeeds(needs, model.place.at('attachEdge'));
    const ports = [needs.tls ? model.ports.tls : model.ports.service, model.ports.status];
    model.edges.push(needs);
    model.allowedFrom.push(...needs.sources.map((source) => ({ ports, ...source })));
    return {
      selector: model.selector,
      targetPort: needs.tls ? PORT_NAMES.tls : model.portName,
      healthPort: model.ports.status,
      healthPath: HEALTH_PATH,
      grpcHealthPath: GRPC_HEALTH_PATH,
      drainingTimeout: this.maxCallDuration,
    };
  }
}
