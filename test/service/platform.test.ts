import { Duration } from 'cdk8s';
import { k8s } from 'cdk8s-plus-27';
import fc from 'fast-check';
import { AlbGrpcIngress, GkeGrpcIngress, GrpcRoute, HealthCheck, Platform } from '../../lib';
import { amount } from '../../lib/input/quantity';
import { domains, envoyOf, expectRefusal, podOf, serviceIn, shop } from '../edge/fixtures';

const seeded = { seed: 5, numRuns: 150 };
const MI = 2 ** 20;

const podOn = (platform: Platform, props = {}) => podOf(shop({ platform, ...props }).service);
const appOf = (pod: any) => pod.containers.find(({ name }) => name === 'app');
const everyContainer = (pod: any): any[] => [...(pod.initContainers ?? []), ...pod.containers];

/** In millicores and MiB. */
function totalOf(containers: any[]) {
  const total = (name: string) => containers.reduce((sum, { resources }) => sum + amount(resources.requests[name]), 0);
  return { cpu: Math.round(1000 * total('cpu')), memory: total('memory') / MI };
}

function expectRefused(platform: Platform, props: object, message: RegExp) {
  const { chart } = shop();
  expectRefusal(chart, () => serviceIn(chart, 'cart', { platform, ...props }), message);
}

const quantities = (values: object) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, k8s.Quantity.fromString(value)]));
const helper = (fields = {}) => ({ name: 'helper', image: 'example/helper:1', ...fields });
const optional = <T>(arbitrary: fc.Arbitrary<T>) => fc.option(arbitrary, { nil: undefined, freq: 3 });
const resources = fc.record({
  cpu: optional(fc.integer({ min: 1, max: 160 }).map((step) => `${50 * step}m`)),
  memory: optional(fc.integer({ min: 1, max: 160 }).map((step) => `${128 * step}Mi`)),
});

describe('Fargate', () => {
  const fargate = Platform.EKS_FARGATE;

  /** Amazon's table, as [vCPU, least GB, most GB, step], and its rounding, written apart from the library's. */
  function billed(containers: any[]): string {
    const { cpu, memory } = totalOf(containers);
    const gb = (memory + 256) / 1024;
    if (cpu <= 250 && gb <= 2) return `0.25/${gb <= 0.5 ? 0.5 : Math.ceil(gb)}`;
    const table = [
      [0.5, 1, 4, 1],
      [1, 2, 8, 1],
      [2, 4, 16, 1],
      [4, 8, 30, 1],
      [8, 16, 60, 4],
      [16, 32, 120, 8],
    ];
    const [vcpu, least, , step] = table.find(([vcpu, , most]) => cpu <= 1000 * vcpu && gb <= most) as number[];
    return `${vcpu}/${Math.max(least, step * Math.ceil(gb / step))}`;
  }

  test('by default the app and Envoy fill 0.5 vCPU and 1 GB, with nothing for the scheduler to ignore', () => {
    const pod = podOn(fargate);
    expect(totalOf(pod.containers)).toEqual({ cpu: 500, memory: 1024 - 256 });
    expect(appOf(pod).resources.limits).toEqual({ cpu: '400m', memory: '640Mi' });
    expect(pod.topologySpreadConstraints).toBeUndefined();
  });

  test.each(['1.27', '1.29'])('on %s every container has requests equal to its limits', (kubernetesVersion) => {
    const pod = podOn(fargate, {
      kubernetesVersion,
      resources: { memoryLimit: '1Gi' },
      sidecars: [helper({ resources: { limits: quantities({ cpu: '200m' }) } })],
      initContainers: [helper({ name: 'migrate' })],
    });
    expect(everyContainer(pod)).toHaveLength(4);
    for (const { resources } of everyContainer(pod)) {
      expect(Object.keys(resources.limits).sort()).toEqual(['cpu', 'memory']);
      expect(resources.requests).toEqual(resources.limits);
    }
    expect(appOf(pod).resources.requests.memory).toBe('1Gi');
    expect(totalOf(everyContainer(pod).filter(({ name }) => name !== 'migrate')).cpu).toBe(1000);
  });

  test('a pod can still choose its zone', () => {
    const nodeSelector = { 'topology.kubernetes.io/zone': 'us-west-2a' };
    expect(podOn(fargate, { nodeSelector }).nodeSelector).toEqual(nodeSelector);
  });

  test('a large init container sets the size, and the app gets what is paid for', () => {
    const initContainers = [helper({ resources: { requests: quantities({ cpu: '2' }) } })];
    expect(totalOf(podOn(fargate, { initContainers }).containers)).toEqual({ cpu: 2000, memory: 4096 - 256 });
  });

  test.each([
    [HealthCheck.exec(['/check']), { exec: { command: ['/check'] } }],
    [HealthCheck.http('/live', 8080), { httpGet: { path: '/app/alive' } }],
    [HealthCheck.grpc(), { httpGet: { path: '/app/alive' } }],
  ])('probe %# is kept', (livenessCheck, probe) => {
    expect(appOf(podOn(fargate, { livenessCheck })).livenessProbe).toMatchObject(probe);
  });

  test('either Envoy costs nothing extra, or the error offers resources that are accepted and fill their size', () => {
    const outcomes = new Set<string>();
    const property = fc.property(resources, (given) => {
      let pod;
      try {
        pod = podOn(fargate, { resources: given });
      } catch (error) {
        const offers = [
          ...(error as Error).message.matchAll(/cpu: '(\w+)', memory: '(\w+)' } to fill (\S+) \D+(\S+) GB/g),
        ];
        expect(offers).toHaveLength(2);
        for (const [, cpu, memory, vcpu, gb] of offers) {
          const filled = totalOf(podOn(fargate, { resources: { cpu, memory } }).containers);
          expect(filled).toEqual({ cpu: 1000 * Number(vcpu), memory: 1024 * Number(gb) - 256 });
        }
        return void outcomes.add('refused');
      }
      expect(billed(pod.containers)).toBe(billed([appOf(pod)]));
      expect(appOf(pod).resources.limits).toMatchObject(JSON.parse(JSON.stringify(given)));
      outcomes.add('accepted');
    });
    fc.assert(property, seeded);
    expect(outcomes.size).toBe(2);
  });

  test.each([
    [
      { resources: { cpu: '1', memory: '1Gi' } },
      /^shop\/cart: resources is .* bill 2 vCPU and 4 GB in place of 1 vCPU and 2 GB. Use { cpu: '800m', memory: '1664Mi' }/,
    ],
    [{ resources: { cpu: '16' } }, /over Fargate's 16 vCPU and 120 GB/],
    [{ resources: { cpu: '100m', cpuLimit: '1' } }, /resources.cpu is '100m'. On Fargate a request must equal/],
    [{ envoy: { resources: { memory: '64Mi', memoryLimit: '1Gi' } } }, /envoy.resources.memory is '64Mi'/],
    [{ networkPolicy: true }, /networkPolicy is true. Fargate enforces none/],
    [{ nodeSelector: { disk: 'ssd' } }, /nodeSelector is/],
    [{ tolerations: [{ operator: 'Exists' }] }, /tolerations is/],
    [{ priorityClassName: 'high' }, /priorityClassName is 'high'/],
    [{ sidecars: [helper({ securityContext: { privileged: true } })] }, /sidecars\[0\].securityContext.privileged/],
    [{ sidecars: [helper({ ports: [{ containerPort: 81, hostPort: 81 }] })] }, /ports.hostPort is 81/],
    [{ initContainers: [helper({ securityContext: { allowPrivilegeEscalation: true } })] }, /Escalation is true/],
  ])('refusal %#', (props, message) => expectRefused(fargate, props, message));
});

describe('Autopilot', () => {
  const autopilot = Platform.GKE_AUTOPILOT;

  test('what Autopilot adds goes to the app, and the default requests need no change', () => {
    const { service } = shop({ platform: autopilot });
    const { metadata, spec } = service.deployment.toJson().spec.template;
    expect(metadata.annotations['autopilot.gke.io/primary-container']).toBe('app');
    expect(spec).toEqual(podOn(Platform.STANDARD));
  });

  test("a pod's ratio is one that Autopilot leaves alone, or the error offers a value that makes it so", () => {
    const outcomes = new Set<string>();
    const property = fc.property(resources, (given) => {
      let pod;
      try {
        pod = podOn(autopilot, { resources: given });
        outcomes.add('accepted');
      } catch (error) {
        const [, name, value] = /resources\.(\w+) is .* Use '(\w+)' or more/.exec((error as Error).message) ?? [];
        expect([given.cpu, given.memory]).not.toContain(undefined);
        pod = podOn(autopilot, { resources: { ...given, [name]: value } });
        outcomes.add('refused');
      }
      const { cpu, memory } = totalOf(pod.containers);
      expect(1000 * memory).toBeGreaterThanOrEqual(1024 * cpu);
      expect(1000 * memory).toBeLessThanOrEqual(6.5 * 1024 * cpu);
    });
    fc.assert(property, seeded);
    expect(outcomes.size).toBe(2);
  });

  test('another compute class has other limits, so its requests pass as given', () => {
    const props = { resources: { cpu: '40', memory: '1Gi' }, nodeSelector: { 'cloud.google.com/compute-class': 'x' } };
    expect(appOf(podOn(autopilot, props)).resources.requests).toEqual(props.resources);
  });

  test('a shutdown may take 600 s, and no more', () => {
    const calls = (seconds: number) => ({ maxCallDuration: Duration.seconds(seconds) });
    expect(podOn(autopilot, calls(516)).terminationGracePeriodSeconds).toBe(600);
    expect(() => podOn(autopilot, calls(517))).toThrow(/shop\/orders: the shutdown is '601 s'. An Autopilot upgrade/);
  });

  test.each([
    [{ resources: { cpu: '2', memoryLimit: '1Gi' } }, /resources.memoryLimit is '1Gi'. .* Use '1972Mi' or more/],
    [{ resources: { cpu: '30' } }, /resources.cpu is '30'. With its sidecars, the pod is over/],
    [{ sidecars: [helper({ securityContext: { privileged: true } })] }, /privileged is true. Autopilot refuses/],
  ])('refusal %#', (props, message) => expectRefused(autopilot, props, message));
});

describe('Spot', () => {
  test.each([Platform.GKE_SPOT, Platform.GKE_AUTOPILOT_SPOT])('%s selects Spot VMs and fits 15 s', (platform) => {
    const pod = podOn(platform, { nodeSelector: { disk: 'ssd' } });
    expect(pod.terminationGracePeriodSeconds).toBe(15);
    expect(pod.nodeSelector).toEqual({ disk: 'ssd', 'cloud.google.com/gke-spot': 'true' });
    expect(pod.tolerations).toMatchObject([{ key: 'cloud.google.com/gke-spot', effect: 'NoSchedule' }]);
    expectRefused(platform, { nodeSelector: { 'cloud.google.com/gke-spot': 'false' } }, /gke-spot is 'false'/);
  });

  test("Spot Pods keep Autopilot's rules", () => {
    expect(appOf(podOn(Platform.GKE_AUTOPILOT_SPOT, { resources: { cpu: '1' } })).resources.requests.memory).toBe(
      '948Mi',
    );
  });

  test.each([
    [
      { maxCallDuration: Duration.seconds(3) },
      /is '16 s'. A preempted GKE Spot VM gives its pods 15 s.* wait 7 s for calls/,
    ],
    [{ headlessClients: true }, /may serve for 65 s/],
  ])('on GKE, %j cannot fit', (props, message) => expect(() => podOn(Platform.GKE_SPOT, props)).toThrow(message));

  test('on GKE, an edge cannot fit, even one that is added later', () => {
    for (const addEdge of [
      ({ chart, service }) => new GkeGrpcIngress(chart, 'api', { service, domains }),
      ({ chart, service }) => new GrpcRoute(chart, 'api', { service, domains, gateway: { name: 'public' } }),
    ]) {
      const scene = shop({ platform: Platform.GKE_SPOT });
      addEdge(scene);
      expect(() => scene.app.synthYaml()).toThrow(/No edge and no headless client learns of it in time/);
    }
  });

  test('on EKS, the defaults fit two minutes behind an ALB, and longer calls do not', () => {
    const { chart, service } = shop({ platform: Platform.EKS_SPOT });
    new AlbGrpcIngress(chart, 'api', { service, domains, labelNamespace: false });
    expect(podOf(service).terminationGracePeriodSeconds).toBe(114);
    expect(envoyOf(service).env).toContainEqual({ name: 'MIN_HOLD_SECONDS', value: '60' });
    expect(() => podOn(Platform.EKS_SPOT, { maxCallDuration: Duration.seconds(60) })).toThrow(/'144 s'. EC2 takes/);
  });
});
