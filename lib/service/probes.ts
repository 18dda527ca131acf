import { AppCheck, Proxy, Question } from '../envoy/model';
import { probePath } from '../envoy/paths';
import { Timeline } from '../timeline/timeline';
import { Check } from './health-check';
import { secondsOr, ServiceModel } from './model';
import { Container, Probe } from './wire';

const LIVENESS = { periodSeconds: 10, failureThreshold: 6 };

/**
 * Only readiness is asked by default. A busy app and a stuck one look alike from outside,
 * and a restart would fail the calls of the busy one.
 */
function checksOf({ props }: ServiceModel): { ready: Check; started?: Check; alive?: Check } {
  const ready = props.health?._check ?? { kind: 'grpc' };
  return { ready, started: props.startupCheck?._check, alive: props.livenessCheck?._check };
}

/** What Envoy asks the app. It stands in for the kubelet, which cannot reach an app that listens on loopback. */
export function envoyChecks(model: ServiceModel): Pick<Proxy, 'appChecks' | 'busySeconds'> {
  const { port, livenessCheck } = model.props;
  const forEnvoy = (check: Check): AppCheck => {
    if (check.kind === 'exec') return { kind: 'tcp', port };
    return check.kind === 'grpc' ? check : { ...check, port: check.port ?? port };
  };
  const asked = Object.entries(checksOf(model)).filter(
    ([question, check]) => check && (question === 'ready' || check.kind !== 'exec'),
  );
  return {
    appChecks: Object.fromEntries(asked.map(([question, check]) => [question, forEnvoy(check)])),
    // An app that a liveness check is about to restart must have stopped getting calls by then.
    busySeconds: livenessCheck ? (LIVENESS.periodSeconds * LIVENESS.failureThreshold) / 2 : 300,
  };
}

export const statusProbe = ({ ports }: ServiceModel, path: string, timing: Probe): Probe => ({
  httpGet: { path, port: ports.status },
  timeoutSeconds: 3,
  ...timing,
});

export function appProbes(model: ServiceModel, timeline: Timeline): Partial<Container> {
  const { ready, started, alive } = checksOf(model);
  const { startupDuration } = model.props;
  const probe = (question: Question, check: Check, timing: Probe): Probe =>
    check.kind === 'exec'
      ? { exec: { command: check.command }, timeoutSeconds: 3, ...timing }
      : statusProbe(model, probePath(question), timing);

  const terminationGracePeriodSeconds = timeline.restartGraceSeconds;
  const startup = {
    periodSeconds: 1,
    failureThreshold: secondsOr(startupDuration, 300),
    terminationGracePeriodSeconds,
  };
  return {
    // It delays readiness by up to a second, so it is there only when it has a job.
    startupProbe:
      (started ?? alive ?? startupDuration) && probe(started ? 'started' : 'ready', started ?? ready, startup),
    readinessProbe: probe('ready', ready, { periodSeconds: ready.kind === 'exec' ? 2 : 1, failureThreshold: 3 }),
    livenessProbe: alive && probe('alive', alive, { ...LIVENESS, terminationGracePeriodSeconds }),
  };
}
