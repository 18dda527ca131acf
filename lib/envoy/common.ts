import { Config } from './model';

export const LOOPBACK = '127.0.0.1';

/** Stands for "no limit" where Envoy has no way to say so. */
export const UNLIMITED = 2 ** 31 - 1;

/** Envoy's way to say "no timeout". */
export const NEVER = '0s';

export const seconds = (amount: number): string => `${amount}s`;

export const socketAddress = (address: string, port: number): Config => ({
  socket_address: { address, port_value: port },
});

export const typed = (type: string, fields: Config = {}): Config => ({
  '@type': `type.googleapis.com/envoy.extensions.${type}`,
  ...fields,
});

export const extension = (name: string, type: string, fields?: Config): Config => ({
  name,
  typed_config: typed(type, fields),
});

export const pathIs = (path: string): Config => ({ name: ':path', string_match: { exact: path } });

/** Matches gRPC-Web too. */
export const isGrpc = (): Config => ({ name: 'content-type', string_match: { prefix: 'application/grpc' } });
