import { amount } from '../input/quantity';
import { Resources } from './options';
import { Container, unlessEmpty } from './wire';

type Requirements = NonNullable<Container['resources']>;

export const APP_REQUESTS = { cpu: '100m', memory: '128Mi' };
/** Envoy at rest, and about twenty streams whose readers have stalled. */
export const ENVOY_REQUESTS = { cpu: '50m', memory: '128Mi' };
export const SIDECAR_REQUESTS = { cpu: '50m', memory: '64Mi' };

export const requirements = ({ cpu, memory, cpuLimit, memoryLimit }: Resources = {}): Requirements => ({
  requests: { ...(cpu && { cpu }), ...(memory && { memory }) },
  limits: unlessEmpty({ ...(cpuLimit && { cpu: cpuLimit }), ...(memoryLimit && { memory: memoryLimit }) }),
});

/** Fills in missing requests, never above their limits. */
export function withRequests(given: Requirements = {}, defaults: Record<string, string>): Requirements {
  const capped = Object.entries(defaults).map(([name, request]) => {
    const limit = given.limits?.[name];
    return [name, limit !== undefined && amount(limit) < amount(request) ? limit : request];
  });
  return { ...given, requests: { ...Object.fromEntries(capped), ...given.requests } };
}
