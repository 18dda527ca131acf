import { App, Chart } from 'cdk8s';
import { GrpcEnvoyService } from 'cdk8s-grpc';
import { Construct } from 'constructs';
import fc from 'fast-check';
import { parseAllDocuments } from 'yaml';
import { build, type Recipe, recipe } from './arbitrary';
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

const forAnyService = (check: (service: GrpcEnvoyService, recipe: Recipe) => void) =>
  fc.assert(
    fc.property(recipe, (given) => check(build(given), given)),
    { seed: 1, numRuns: 60 },
  );

describe('for any props', () => {
  test('the grace period covers the longest that the hooks and the app can take', () =>
    forAnyService((service, { props }) => {
      const hook = (name: string) => Number(envOf(service, 'envoy')[`${name}_SECONDS`]);
      const afterDrain = Math.max(hook('LINGER') + hook('CUT'), props.shutdownDuration?.toSeconds() ?? 10);
      expect(podOf(service).terminationGracePeriodSeconds).toBeGreaterThan(
        hook('MAX_HOLD') + hook('FINISH') + afterDrain,
      );
      expect(hook('FINISH')).toBeGreaterThan(service.maxCallDuration.toSeconds());
      expect(hook('MAX_HOLD')).toBeGreaterThanOrEqual(Math.max(hook('MIN_HOLD'), hook('HEADLESS_HOLD')));
    }));

  test("a leaving pod outwaits every edge's lag", () =>
    forAnyService((service, { edges }) => {
      const lags = edges.map(({ lag }) => lag.toSeconds());
      expect(Number(envOf(service, 'envoy').MIN_HOLD_SECONDS)).toBeGreaterThanOrEqual(Math.max(1, ...lags));
    }));

  test("Envoy listens on no port twice, and on none of the app's", () =>
    forAnyService((service, { props }) => {
      const { admin, static_resources } = envoyConfigOf(service);
      const envoy = [admin, ...static_resources.listeners].map(({ address }) => address.socket_address.port_value);
      const all = [...envoy, props.port, ...Object.values(props.extraPorts)];
      expect(new Set(all).size).toBe(all.length);
      expect(admin.address.socket_address.address).toBe('127.0.0.1');
    }));

  test('every port, volume and file that is referred to exists', () =>
    forAnyService((service) => {
      const pod = podOf(service);
      // Older clusters look for a port's name in the ordinary containers alone.
      const ports = [...namesOf(valuesAt(pod.containers, 'ports').flat()), ...valuesAt(pod, 'containerPort')];
      const targets = valuesAt([service.service.toJson(), service.headlessService.toJson()], 'targetPort');
      expect(ports).toEqual(expect.arrayContaining(targets));

      const mounted = valuesAt(pod, 'volumeMounts')
        .flat()
        .map(({ name }) => name);
      expect(new Set(mounted)).toEqual(new Set(pod.volumes.map(({ name }) => name)));

      const { metadata, data } = service.configMap.toJson();
      expect(valuesAt(pod, 'configMap')).toEqual([{ name: metadata.name }]);
      const files = JSON.stringify([pod, data]).match(/(?<=\/etc\/cdk8s-grpc\/)[-\w.]+/g);
      expect(new Set(files)).toEqual(new Set(Object.keys(data)));
    }));

  test('nothing in Envoy cuts a call or caps their number', () =>
    forAnyService((service) => {
      const { listeners, clusters } = envoyConfigOf(service).static_resources;
      const routes = valuesAt(listeners, 'route').filter(({ cluster }) => cluster !== 'admin');
      expect(new Set(routes.map(({ timeout }) => timeout))).toEqual(new Set(['0s']));
      expect(valuesAt(listeners, 'stream_idle_timeout')).toEqual(listeners.map(() => '0s'));
      const named = (wanted: string) => clusters.find(({ name }) => name === wanted);
      const targets = routes.filter(({ cluster }) => cluster !== 'app_health').map(({ cluster }) => named(cluster));
      for (const target of [
        ...targets,
        ...valuesAt(targets, 'clusters')
          .flat()
          .map(({ name }) => named(name)),
      ]) {
        expect(new Set(Object.values(target.circuit_breakers.thresholds[0]))).toEqual(new Set([2 ** 31 - 1]));
      }
    }));

  test('the output is the same on every run, and holds no key', () =>
    forAnyService((service, given) => {
      const output = JSON.stringify(objectsOf(service));
      expect(JSON.stringify(objectsOf(build(given)))).toBe(output);
      expect(output).not.toContain('PRIVATE KEY');
    }));

  test('scaling changes nothing in the pods', () =>
    forAnyService((service, given) => {
      const autoscaling = { minReplicas: 2, maxReplicas: 9 };
      const scaled = build({ ...given, props: { ...given.props, replicas: undefined, autoscaling } });
      expect(scaled.deployment.toJson().spec.template).toEqual(service.deployment.toJson().spec.template);
    }));

  test('moving a construct in the tree changes no output', () =>
    forAnyService((_, { props }) => {
      const nested = new Construct(new Chart(new App(), 'elsewhere', { namespace: 'shop' }), 'group');
      const moved = new GrpcEnvoyService(nested, 'orders', { image: 'example/app:1', port: 1, ...props });
      expect(objectsOf(moved)).toEqual(objectsOf(newService(props)));
    }));
});

describe("users' text", () => {
  const awkward = fc.oneof(
    fc.constantFrom(
      'on',
      'No',
      '010',
      '1e3',
      '~',
      '',
      'null',
      '1_000',
      '12:30',
      '0b1',
      '.inf',
      '2001-01-01',
      '$(A)',
      '$$',
    ),
    fc.string({ unit: fc.constantFrom(...'$()Aa01 \n\'"\\`#:{}-') }),
  );

  /** The kubelet's expansion, with the variable A defined. */
  const expand = (value: string) =>
    value.replace(/\$\$|\$\([^)]*\)/g, (match) => ({ $$: '$', '$(A)': 'expanded' })[match] ?? match);

  test("reaches the app as written, through kubectl's YAML 1.1 and the kubelet, and never reaches a script", () => {
    const scripts = newService().configMap.toJson().data;
    const property = fc.property(awkward, (text) => {
      const chart = newChart();
      const service = newService({ env: { TEXT: text }, annotations: { note: text } }, 'orders', chart);
      const written = parseAllDocuments(App.of(chart).synthYaml(), { version: '1.1' }).map((document) =>
        document.toJS(),
      );
      const deployment = written.find(({ kind }) => kind === 'Deployment');

      expect(deployment.metadata.annotations.note).toBe(text);
      expect(expand(deployment.spec.template.spec.containers[1].env[0].value)).toBe(text);
      expect(service.configMap.toJson().data).toEqual(scripts);
      expect(containerOf(service, 'envoy')).toEqual(containerOf(newService(), 'envoy'));
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});
