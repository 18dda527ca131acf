import { ApiObject, ApiObjectMetadata } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import { Emitted } from './emitted';
import { metadata, ServiceModel } from './model';
import { PORT_NAMES } from './names';
import { Wire } from './wire';

type ServicePort = Wire<k8s.ServicePort>;

const grpcPort = (name: string, port: number, targetPort: string | number): ServicePort => ({
  name,
  port,
  targetPort,
  appProtocol: 'kubernetes.io/h2c',
});

export function clusterIpService(scope: Construct, model: ServiceModel): ApiObject {
  const { portName, selector } = model;
  const ports = [
    grpcPort(portName, model.servicePort, portName),
    // Callers in other repositories know only the headless address, from which they can work this port out.
    // By number, because EKS lets a NetworkPolicy's port through only by the first entry here that matches it.
    grpcPort(PORT_NAMES.peers, model.ports.service, model.ports.service),
    ...Object.entries(model.props.extraPorts ?? {}).map(([name, port]) => ({ name, port, targetPort: name })),
  ];
  return service(scope, 'Service', metadata(model, model.serviceName), { selector, ports });
}

export function headlessService(scope: Construct, model: ServiceModel): ApiObject {
  // By number, so that DNS also lists the pods of an adopted Deployment, which have no port of this name.
  const ports = [grpcPort('grpc', model.ports.headless, model.ports.headless)];
  const spec = { clusterIP: 'None', selector: model.selector, ports };
  return service(scope, 'HeadlessService', metadata(model, model.headlessServiceName), spec);
}

const service = (scope: Construct, id: string, meta: ApiObjectMetadata, spec: object): ApiObject =>
  new Emitted(scope, id, { apiVersion: 'v1', kind: 'Service', metadata: meta, spec });
