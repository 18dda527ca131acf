import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export type HookFile = 'start.sh' | 'await-envoy.sh' | 'drain.sh' | 'status.lua' | 'calls.lua';

const sources: Partial<Record<HookFile, string>> = {};

/** The scripts are the same for every service. Whatever varies reaches them as arguments, never as code. */
export function hookSource(file: HookFile): string {
  return (sources[file] ??= readFileSync(join(__dirname, 'hooks', file), 'utf8'));
}
