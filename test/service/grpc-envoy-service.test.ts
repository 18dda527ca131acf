import { Duration } from 'cdk8s';
import { type GrpcEnvoyService, HealthCheck, Monitor } from 'cdk8s-grpc';
import { ConfigMap, k8s, Secret, ServiceAccount } from 'cdk8s-plus-27';
import {
  containerOf,
  envOf,
  envoyConfigOf,
  namesOf,
  newChart,
  newService,
  objectsOf,
  podOf,
  valuesAt,
} from './fixtures';

const proxy = { name: 'proxy', image: 'example/proxy:1' };
const migrate = { name: 'migrate', image: 'example/migrate:1' };

describe('names and addresses', () => {
  // Live objects depend on these. A change here stops new output from applying over old.
  test('are fixed', () => {
    const service = newService({ autoscaling: { minReplicas: 2, maxReplicas: 4 }, networkPolicy: true });
    expect(objectsOf(service).map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
      'ServiceAccount orders',
      'Service orders',
      'Service orders-headless',
      'NetworkPolicy orders',
      expect.stringMatching(/^ConfigMap orders-envoy-[\da-f]{10}$/),
      'Deployment orders',
      'PodDisruptionBudget orders',
      'HorizontalPodAutoscaler orders',
    ]);
    expect(service.deployment.toJson().spec.selector).toEqual({ matchLabels: { 'app.kubernetes.io/name': 'orders' } });
    expect(service.address).toBe('orders.shop.svc.cluster.local:50051');
    expect(service.headlessAddress).toBe('orders-headless.shop.svc.cluster.local:19002');
  });

  test.each([
    ['OrderHistory', 'order-history'],
    ['HTTPGateway2', 'http-gateway2'],
    ['order_history', 'order-history'],
  ])('the id %s gives the name %s', (id, name) => expect(newService({}, id).name).toBe(name));

  test('are short in a chart with no namespace', () => {
    expect(newService({ servicePort: 80 }, 'orders', newChart(null)).address).toBe('orders:80');
  });

  test("Envoy's ports move only on a clash", () => {
    expect(newService({ port: 19005 }).headlessAddress).toMatch(/:19002$/);
    expect(newService({ port: 19003 }).headlessAddress).toMatch(/:20002$/);
  });

  test('adoption keeps the live names and selector', () => {
    const adopt = { selector: { app: 'old' }, serviceName: 'old-ip', headlessServiceName: 'old-dns', portName: 'rpc' };
    const service = newService({ name: 'old', adopt });
    expect(service.deployment.toJson()).toMatchObject({
      metadata: { name: 'old' },
      spec: { selector: { matchLabels: { app: 'old' } } },
    });
    expect(service.service.toJson().spec.selector).toEqual({ app: 'old' });
    expect(service.service.toJson().spec.ports[0]).toMatchObject({ name: 'rpc', targetPort: 'rpc' });
    expect([service.service.name, service.headlessService.name]).toEqual(['old-ip', 'old-dns']);
  });
});

describe('the pod', () => {
  let warn: jest.SpyInstance;
  beforeEach(() => (warn = jest.spyOn(console, 'warn').mockImplementation()));
  afterEach(() => warn.mockRestore());

  test.each([
    [{ sidecars: [proxy], initContainers: [migrate] }, 1],
    [{ sidecars: [proxy], initContainers: [migrate], kubernetesVersion: '1.29' }, 0],
    [{ initContainers: [migrate] }, 0],
  ])('%j gives %i warning of an init container that runs before a sidecar', (props, count) => {
    objectsOf(newService(props));
    const warning = expect.stringMatching(/shop\/orders: .*migrate.* before .*proxy.*kubernetesVersion/);
    expect(warn.mock.calls).toEqual(Array(count).fill([warning]));
  });

  test("shares its processes unless told not to, and never gives Envoy the app's user", () => {
    expect(podOf(newService()).shareProcessNamespace).toBe(true);
    expect(podOf(newService({ shareProcessNamespace: false })).shareProcessNamespace).toBe(false);
    expect(containerOf(newService({ runAsUser: 101 }), 'envoy').securityContext.runAsUser).toBe(102);
  });

  test.each(['1.27', '1.28', undefined])('for Kubernetes %s holds its sidecars by hooks', (kubernetesVersion) => {
    const service = newService({ kubernetesVersion, sidecars: [proxy], initContainers: [migrate] });
    expect(namesOf(podOf(service).initContainers)).toEqual(['migrate']);
    expect(namesOf(podOf(service).containers)).toEqual(['envoy', 'proxy', 'app']);
    expect(containerOf(service, 'proxy').lifecycle.preStop.httpGet.path).toBe('/wait/stopped');
    expect(envOf(service, 'envoy').LINGER_SECONDS).toBe('10');
  });

  test.each(['1.29', 'v1.30.2-eks-1', '1.100'])('for Kubernetes %s has native sidecars', (kubernetesVersion) => {
    const pod = podOf(newService({ kubernetesVersion, sidecars: [proxy], initContainers: [migrate] }));
    expect(pod.initContainers.map(({ name, restartPolicy }) => [name, restartPolicy])).toEqual([
      ['envoy', 'Always'],
      ['proxy', 'Always'],
      ['migrate', undefined],
    ]);
    expect(namesOf(pod.containers)).toEqual(['app']);
  });

  test("by default uses only fields that Kubernetes 1.27's types have", () => {
    // Those classes drop whatever they do not know. They also want their own wrappers around plain values.
    const wrapped = (value: any, key = ''): any => {
      if (Array.isArray(value)) return value.map((item) => wrapped(item));
      if (typeof value === 'object') {
        return Object.fromEntries(
          Object.entries(value).map(([name, item]) => [
            name.replace(/IP$/, 'Ip'),
            wrapped(item, key === 'grpc' ? '' : name),
          ]),
        );
      }
      return /^(cpu|memory|port|targetPort|maxSurge|maxUnavailable)$/.test(key) ? { value } : value;
    };
    const unwrapped = (json: unknown) =>
      JSON.parse(JSON.stringify(json, (_, item) => (Object.keys(item ?? {}).join() === 'value' ? item.value : item)));
    const through127 = (object: any) =>
      unwrapped(k8s[`Kube${object.kind}${object.kind.startsWith('Horizontal') ? 'V2' : ''}`].manifest(wrapped(object)));

    const service = newService({
      autoscaling: { minReplicas: 2, maxReplicas: 4 },
      networkPolicy: true,
      sidecars: [proxy],
    });
    service.attachEdge({ lag: Duration.seconds(9), tls: true, sources: [] });
    expect(objectsOf(service).map(through127)).toEqual(objectsOf(service));

    const native = newService({ kubernetesVersion: '1.29' }).deployment.toJson();
    expect(through127(native)).not.toEqual(native);
  });

  test('rolls when its Envoy configuration changes, and not otherwise', () => {
    const configOf = (service: GrpcEnvoyService) => valuesAt(podOf(service), 'configMap')[0].name;
    expect(configOf(newService({ image: 'example/app:2' }))).toBe(configOf(newService()));
    expect(configOf(newService({ envoy: { accessLog: true } }))).not.toBe(configOf(newService()));
  });

  test('lets the cluster autoscaler evict all of its scratch space', () => {
    const { metadata } = newService({ mounts: [{ path: '/cache', name: 'cache' }] }).deployment.toJson().spec.template;
    expect(metadata.annotations['cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes']).toBe(
      'unhealthy,tmp,cache',
    );
  });

  test('gives every container requests, and none above its limit', () => {
    const service = newService({ sidecars: [proxy], initContainers: [migrate], resources: { memoryLimit: '32Mi' } });
    expect(valuesAt(podOf(service), 'requests')).toHaveLength(4);
    expect(containerOf(service, 'app').resources.requests).toEqual({ cpu: '100m', memory: '32Mi' });
  });

  test('takes configuration from cdk8s-plus objects', () => {
    const chart = newChart();
    const secret = Secret.fromSecretName(chart, 'secret', 'keys');
    const configMap = ConfigMap.fromConfigMapName(chart, 'config', 'settings');
    const props = {
      envValues: { KEY: secret.envValue('key') },
      envFromSecrets: [secret],
      envFromConfigMaps: [configMap],
      imagePullSecrets: [secret],
      mounts: [{ path: '/keys', secret }],
      serviceAccount: ServiceAccount.fromServiceAccountName(chart, 'account', 'robot'),
    };
    const service = newService(props, 'orders', chart);

    expect(envOf(service, 'app')).toEqual({ KEY: { secretKeyRef: { name: 'keys', key: 'key' } } });
    expect(containerOf(service, 'app').envFrom).toEqual([
      { configMapRef: { name: 'settings' } },
      { secretRef: { name: 'keys' } },
    ]);
    expect(podOf(service)).toMatchObject({
      serviceAccountName: 'robot',
      automountServiceAccountToken: false,
      imagePullSecrets: [{ name: 'keys' }],
    });
    expect(podOf(service).volumes).toContainEqual({ name: 'mount-0', secret: { secretName: 'keys' } });
    expect(service.serviceAccount).toBeUndefined();
  });

  test('gets cloud identities through its own ServiceAccount', () => {
    const [gcpServiceAccount, awsRoleArn] = ['a@b.iam.gserviceaccount.com', 'arn:aws:iam::111122223333:role/a'];
    expect(newService({ gcpServiceAccount, awsRoleArn }).serviceAccount.toJson().metadata.annotations).toEqual({
      'iam.gke.io/gcp-service-account': gcpServiceAccount,
      'eks.amazonaws.com/role-arn': awsRoleArn,
    });
  });
});

describe('health', () => {
  const checkOf = (service: GrpcEnvoyService, question: string) =>
    envoyConfigOf(service).static_resources.clusters.find(({ name }) => name === `app_${question}`)?.health_checks[0];
  const byEnvoy = (question: string) => ({ httpGet: { path: `/app/${question}`, port: 19003 } });

  test.each([
    [undefined, byEnvoy('ready'), { http_health_check: { send: { text: '0000000000' } } }],
    [HealthCheck.grpc('a.B'), byEnvoy('ready'), { http_health_check: { send: { text: '00000000050a03612e42' } } }],
    [HealthCheck.http('/up', 81), byEnvoy('ready'), { http_health_check: { path: '/up' } }],
    [HealthCheck.tcp(), byEnvoy('ready'), { tcp_health_check: {} }],
    [HealthCheck.exec(['ok']), { exec: { command: ['ok'] } }, { tcp_health_check: {} }],
  ])('%j decides readiness, and restarts nothing', (health, readinessProbe, envoyCheck) => {
    const service = newService({ health });
    expect(containerOf(service, 'app')).toMatchObject({ readinessProbe });
    expect(Object.keys(containerOf(service, 'app')).filter((key) => key.endsWith('Probe'))).toEqual(['readinessProbe']);
    expect(checkOf(service, 'ready')).toMatchObject(envoyCheck);
  });

  test('startup and liveness checks are asked by Envoy too, so that they reach an app on loopback', () => {
    const service = newService({ startupCheck: HealthCheck.http('/started', 81), livenessCheck: HealthCheck.tcp() });
    expect(containerOf(service, 'app')).toMatchObject({
      startupProbe: byEnvoy('started'),
      livenessProbe: byEnvoy('alive'),
    });
    expect(checkOf(service, 'started')).toMatchObject({ http_health_check: { path: '/started' } });
    expect(checkOf(service, 'alive')).toMatchObject({ tcp_health_check: {} });
  });

  test.each([
    [{ livenessCheck: HealthCheck.grpc() }, 300],
    [{ startupDuration: Duration.seconds(20) }, 20],
  ])('%j gives the app %i s to become ready', (props, failureThreshold) => {
    const { startupProbe } = containerOf(newService(props), 'app');
    expect(startupProbe).toMatchObject({ ...byEnvoy('ready'), periodSeconds: 1, failureThreshold });
  });

  test("Envoy's liveness does not depend on the app", () => {
    expect(containerOf(newService(), 'envoy').livenessProbe.httpGet.path).toBe('/alive');
  });
});

describe('a rollout', () => {
  const specOf = (props = {}) => newService(props).deployment.toJson().spec;

  test.each([
    [{}, '100%'],
    [{ replicas: 4 }, '100%'],
    [{ replicas: 5 }, '50%'],
    [{ autoscaling: { minReplicas: 2, maxReplicas: 5 } }, '50%'],
    [{ surgePercent: 10 }, '10%'],
  ])('with %j adds up to %s', (props, maxSurge) =>
    expect(specOf(props).strategy.rollingUpdate.maxSurge).toBe(maxSurge),
  );

  test('by default outwaits a crash at 10 s, a ready time that is rounded down, and a kubelet that looks once a second', () => {
    expect(specOf({}).minReadySeconds).toBe(10 + 1 + 1);
  });

  test.each([0, 11, 600, 3600])('can wait %i s for a new pod, within its progress deadline', (seconds) => {
    const { minReadySeconds, progressDeadlineSeconds = 600 } = specOf({ minReadyDuration: Duration.seconds(seconds) });
    expect(minReadySeconds).toBe(seconds);
    expect(progressDeadlineSeconds - seconds).toBeGreaterThanOrEqual(300);
  });

  test("keeps old ConfigMaps from each tool that prunes, and the user's other options for it", () => {
    const annotations = { 'argocd.argoproj.io/sync-options': 'ServerSideApply=true, Prune=confirm' };
    expect(newService({ annotations }).configMap.toJson().metadata.annotations).toEqual({
      'argocd.argoproj.io/sync-options': 'ServerSideApply=true,Prune=false',
      'argocd.argoproj.io/compare-options': 'IgnoreExtraneous',
      'helm.sh/resource-policy': 'keep',
      'kustomize.toolkit.fluxcd.io/prune': 'disabled',
    });
  });
});

describe('replicas', () => {
  afterEach(() => jest.restoreAllMocks());

  test('at any count, the budget allows one eviction, at most half, and from eight up about a quarter', () => {
    const { maxUnavailable, unhealthyPodEvictionPolicy } = newService().disruptionBudget.toJson().spec;
    expect(unhealthyPodEvictionPolicy).toBe('AlwaysAllow');
    for (let replicas = 1; replicas <= 1000; replicas++) {
      // As the disruption controller rounds.
      const allowed = Math.ceil((replicas * Number(maxUnavailable.match(/^(\d+)%$/)[1])) / 100);
      expect(allowed).toBeGreaterThanOrEqual(Math.max(1, replicas >= 8 ? replicas / 4 : 0));
      expect(allowed).toBeLessThanOrEqual(Math.max(1, replicas >= 8 ? replicas / 3 : replicas / 2));
    }
  });

  test('an autoscaler owns the count, and measures only the app', () => {
    const service = newService({ autoscaling: { minReplicas: 2, maxReplicas: 9 } });
    expect(service.deployment.toJson().spec).not.toHaveProperty('replicas');
    expect(service.autoscaler.toJson().spec.metrics).toMatchObject([{ containerResource: { container: 'app' } }]);
  });

  test.each([
    [{ replicas: 1 }, 1],
    [{ autoscaling: { minReplicas: 1, maxReplicas: 3 } }, 1],
    [{ replicas: 2 }, 0],
  ])('%j gives %i warning', (props, count) => {
    const warn = jest.spyOn(console, 'warn').mockImplementation();
    const service = newService(props);
    objectsOf(service);
    objectsOf(service);
    expect(warn.mock.calls).toEqual(Array(count).fill([expect.stringMatching(/shop\/orders.*cdk8s-grpc drain/)]));
  });
});

test.each([
  [Monitor.POD_MONITOR, 'podMetricsEndpoints'],
  [Monitor.GKE_POD_MONITORING, 'endpoints'],
])('a %s scrapes the read-only port', (monitor, field) => {
  expect(newService({ monitor }).monitor.toJson().spec[field]).toMatchObject([
    { port: 'envoy-status', path: '/metrics' },
  ]);
});
