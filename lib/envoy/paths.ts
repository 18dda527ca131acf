import { Question } from './model';

/** Folders in Envoy's container. The hook scripts name the same ones. */
export const CONFIG_FOLDER = '/etc/cdk8s-grpc';
export const TLS_FOLDER = '/etc/tls';
export const UNHEALTHY_FOLDER = '/unhealthy';

/** Envoy needs this file's folder even to validate its configuration, so it is one that every Linux has. */
export const GOAWAY_SWITCH_FILE = '/dev/shm/cdk8s-grpc-goaway';

/** On the status port: 200 while the app is healthy and the pod is staying. */
export const HEALTH_PATH = '/healthz';
/** The same answer as a gRPC status, for balancers that read nothing else. */
export const GRPC_HEALTH_PATH = '/cdk8s.grpc.Health/Check';
/** On the status port: 200 once Envoy is up, whatever the app does. */
export const ALIVE_PATH = '/alive';
/** On the status port: 200 while the answer about the app is yes, whether or not the pod is leaving. */
export const probePath = (question: Question): string => `/app/${question}`;
export const METRICS_PATH = '/metrics';
/** On the status port: answers once the app may stop. */
export const DRAINED_PATH = '/wait/drained';
/** On the status port: answers once the app has had its time to stop. */
export const STOPPED_PATH = '/wait/stopped';
/** On the service port: how a leaving pod tells its siblings that plain headless clients are coming. */
export const HEADLESS_NOTICE_PATH = '/cdk8s-grpc/headless-clients';
