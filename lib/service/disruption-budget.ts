import { ApiObject } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import { Emitted } from './emitted';
import { metadata, ServiceModel } from './model';
import { Wire } from './wire';

export function disruptionBudget(scope: Construct, model: ServiceModel): ApiObject {
  warnOfSingleReplica(model);
  const spec: Wire<k8s.PodDisruptionBudgetSpec> = {
    // Kubernetes takes this of the current replicas and rounds up, so it holds at whatever count an autoscaler
    // or `kubectl scale` reaches: always one eviction, and from two replicas up never more than half.
    maxUnavailable: '25%',
    unhealthyPodEvictionPolicy: 'AlwaysAllow',
    selector: { matchLabels: model.selector },
  };
  return new Emitted(scope, 'DisruptionBudget', {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: metadata(model),
    spec,
  });
}

function warnOfSingleReplica({ props, place }: ServiceModel): void {
  if ((props.autoscaling?.minReplicas ?? props.replicas) !== 1) return;
  const prop = props.autoscaling ? 'autoscaling.minReplicas' : 'replicas';
  place.warn(
    `${prop} is 1, so a node drain can interrupt the service until a new pod is ready. ` +
      'Raise it to 2, or empty nodes with `cdk8s-grpc drain`, which starts the replacement first.',
  );
}
