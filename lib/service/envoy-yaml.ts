import { dump } from 'js-yaml';
import { bootstrap } from '../envoy/bootstrap';
import { Config, Proxy, Upstream } from '../envoy/model';

export const toYaml = (config: Config): string => dump(config, { skipInvalid: true, noRefs: true, lineWidth: -1 });

/** A name that YAML writes as it stands, whether alone or inside a longer string. */
const PLAIN_NAME = /^(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z][-a-z\d._]*$/;
const BLANK = 'blank-5f3a9c7e-';
const BLANKS = new RegExp(`${BLANK}(\\d+)-`);
const MAX_FORMS = 100;

/** Bootstraps with blanks for their upstreams' names: text at even indexes, and the number of a blank at odd ones. */
const forms = new Map<string, string[]>();

/**
 * The same as `toYaml(bootstrap(proxy))`, which would be most of this library's time in a large app.
 * Services mostly differ only in whom they call, so the YAML is written once for each form, and the names filled in.
 */
export function bootstrapYaml(proxy: Proxy): string {
  const names: string[] = [];
  const blank = (name: string): string => (PLAIN_NAME.test(name) ? `${BLANK}${names.push(name) - 1}-` : name);
  const blanked = { ...proxy, upstreams: proxy.upstreams.map((upstream) => renamed(upstream, blank)) };

  const key = JSON.stringify(blanked);
  const form = forms.get(key) ?? toYaml(bootstrap(blanked)).split(BLANKS);
  if (forms.size >= MAX_FORMS) forms.clear();
  forms.set(key, form);
  return form.map((part, index) => (index % 2 === 0 ? part : names[Number(part)])).join('');
}

const renamed = ({ name, authority, hosts, peer, ...rest }: Upstream, rename: (name: string) => string): Upstream => ({
  ...rest,
  name: rename(name),
  authority: rename(authority),
  hosts: hosts.map(rename),
  peer: peer && { ...peer, clusterIpHost: rename(peer.clusterIpHost), identity: rename(peer.identity) },
});
