import { Upstream } from '../envoy/model';
import { nextEgressPort, portsWithHeadless } from '../envoy/ports';
import * as kube from '../input/kubernetes';
import { Place } from '../input/place';
import { listOf, matching, shape } from '../input/rules';
import { absolute, spellingsOf } from './dns-names';
import { Connection, HEADLESS_SUFFIX, hostOf, ServiceModel } from './model';
import { ConnectOptions, NetworkPeer } from './options';

/** A service to call, and how a NetworkPolicy picks out its pods. */
interface Target extends Pick<Upstream, 'name' | 'authority' | 'hosts' | 'headlessPort' | 'peer'> {
  readonly pods: NetworkPeer;
}

const connectOptions = shape<ConnectOptions>({
  envVar: kube.envName,
  idempotentMethods: listOf(
    matching(
      /^\/?[A-Za-z_][\w.]*\/([A-Za-z_]\w*|\*)$/,
      "Use a full method name, such as 'shop.Cart/Get', or 'shop.Cart/*'.",
    ),
  ),
});

/** Adds `other`, a service of this app or a headless address, to the caller's upstreams. */
export function connect(caller: ServiceModel, other: ServiceModel | string, options: ConnectOptions): Connection {
  const place = caller.place.at('connectTo');
  connectOptions(options, place.at('options'));
  const { pods, ...target } =
    typeof other === 'string' ? published(caller, other, place) : sibling(caller, other, place);
  const envVar = options.envVar ?? `${target.name.toUpperCase().replaceAll('-', '_')}_ADDR`;
  kube.envName(envVar, place.at('options.envVar'));
  const paths = (options.idempotentMethods ?? []).map((method) => method.replace(/^\/?/, '/').replace(/\*$/, ''));

  const { connections, props } = caller;
  const earlier = connections.find((connection) => connection.envVar === envVar);
  if (earlier && earlier.hosts[0] === target.hosts[0] && earlier.headlessPort === target.headlessPort) {
    const merged = { ...earlier, idempotentPaths: [...new Set([...earlier.idempotentPaths, ...paths])] };
    connections[connections.indexOf(earlier)] = merged;
    return merged;
  }
  if (earlier || Object.hasOwn({ ...props.env, ...props.envValues }, envVar)) {
    place
      .at('options.envVar')
      .reject(envVar, 'The app already has that variable. Drop it, or choose another with the envVar option.');
  }

  const localPort = nextEgressPort(caller.ports, connections.at(-1)?.localPort, caller.userPorts);
  const name = connections.some((connection) => connection.name === target.name)
    ? `${target.name}_${localPort}`
    : target.name;
  const connection = { ...target, name, localPort, envVar, idempotentPaths: [...new Set(paths)] };
  connections.push(connection);
  caller.allowedTo.push(pods);
  if (typeof other !== 'string') other.allowedFrom.push({ ...podsOf(caller, other), ports: pods.ports });
  return connection;
}

function sibling(caller: ServiceModel, callee: ServiceModel, place: Place): Target {
  const { ports, serviceName, namespace } = callee;
  if (caller.namespace && !namespace) {
    place.reject(
      callee.place.path,
      `Its chart has no namespace, so pods in '${caller.namespace}' cannot find it. Give that chart one.`,
    );
  }
  if (namespace && !caller.namespace && callee.props.networkPolicy) {
    place.reject(
      callee.place.path,
      "Its NetworkPolicy must name the caller's namespace. Give this service's chart one.",
    );
  }
  return {
    name: callee.name,
    authority: hostOf(callee, serviceName),
    hosts: [absolute(hostOf(callee, callee.headlessServiceName))],
    headlessPort: ports.headless,
    peer: { ports, clusterIpHost: absolute(hostOf(callee, serviceName)), identity: identity(serviceName, namespace) },
    pods: { ...podsOf(callee, caller), ports: [ports.service, ports.status] },
  };
}

/** This library's addresses are recognisable, and then the rest follows. Any other is dialled as it stands. */
function published({ props }: ServiceModel, address: string, place: Place): Target {
  const [, host = '', digits] = /^(?:dns:(?:\/\/\/)?)?([-a-z\d.]{1,253}):(\d{1,5})$/.exec(address.toLowerCase()) ?? [];
  const headlessPort = Number(digits);
  if (!host || headlessPort < 1 || headlessPort > 65535) {
    place.reject(
      address,
      "Use a GrpcEnvoyService, or a headless address such as 'payments-headless.shop.svc.cluster.local:19002'.",
    );
  }
  const [first = '', ...rest] = host.split('.');
  const inCluster = rest.length <= 1 || rest[1] === 'svc';
  const namespace = inCluster ? rest[0] : undefined;
  const name = first.replace(new RegExp(`${HEADLESS_SUFFIX}$`), '');
  const ports = name === first || !inCluster ? undefined : portsWithHeadless(headlessPort);
  const clusterIpHost = [name, ...rest].join('.');
  return {
    name,
    authority: ports ? clusterIpHost : host,
    hosts: spellingsOf(host),
    headlessPort,
    peer: ports && { ports, clusterIpHost: absolute(clusterIpHost), identity: identity(name, namespace) },
    // Its labels are not known here.
    pods: {
      ...(inCluster ? { namespaceName: namespace } : { cidr: props.ipv6 ? '::/0' : '0.0.0.0/0' }),
      ports: ports ? [ports.service, ports.status] : [headlessPort],
    },
  };
}

/** A prefix of the `--service-cluster` that the callee's Envoy runs with. */
const identity = (serviceName: string, namespace?: string): string =>
  namespace ? `${serviceName}.${namespace}.` : `${serviceName}.`;

const podsOf = (service: ServiceModel, seenFrom: ServiceModel): NetworkPeer => ({
  namespaceName: service.namespace === seenFrom.namespace ? undefined : service.namespace,
  podLabels: service.selector,
});
