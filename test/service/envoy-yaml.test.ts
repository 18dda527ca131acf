import fc from 'fast-check';
import { bootstrap } from '../../lib/envoy/bootstrap';
import { Proxy } from '../../lib/envoy/model';
import { portsAvoiding } from '../../lib/envoy/ports';
import { bootstrapYaml, toYaml } from '../../lib/service/envoy-yaml';

const ports = portsAvoiding([])!;

const name = fc.oneof(
  fc.string({ unit: fc.constantFrom(...'aenoxy019-._'), minLength: 1, maxLength: 6 }),
  fc.constantFrom('on', 'off', 'yes', 'true', 'false', 'null', '10.0.0.1', '1e3', 'payments.shop.svc.cluster.local'),
);

const upstream = fc.record({
  name,
  localPort: fc.constant(19100),
  authority: name,
  hosts: fc.array(name, { minLength: 1, maxLength: 2 }),
  headlessPort: fc.constantFrom(443, ports.headless),
  peer: fc.option(fc.record({ ports: fc.constant(ports), clusterIpHost: name, identity: name }), { nil: undefined }),
  idempotentPaths: fc.subarray(['/shop.Cart/']),
});

const proxy: fc.Arbitrary<Proxy> = fc.record({
  ports: fc.constant(ports),
  ipv6: fc.constant(false),
  appPort: fc.constantFrom(8080, 50051),
  extraPorts: fc.constant([]),
  appChecks: fc.constant({ ready: { kind: 'grpc' as const } }),
  busySeconds: fc.constant(300),
  hasPlaintextEdge: fc.boolean(),
  upstreams: fc.array(upstream, { maxLength: 2 }),
  httpFilters: fc.constant([]),
  accessLog: fc.boolean(),
  methodMetrics: fc.constant(true),
});

test('filling in a form gives the same text as writing the bootstrap afresh', () => {
  fc.assert(
    fc.property(proxy, (given) => void expect(bootstrapYaml(given)).toBe(toYaml(bootstrap(given)))),
    { seed: 1, numRuns: 400 },
  );
});
