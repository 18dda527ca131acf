// A bare HTTP/2 server and client, for what gRPC's libraries hide or will not send.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import * as http2 from 'node:http2';
import { freePort, LOOPBACK } from './processes';
import type { Destination, Rig } from './rig';

type Handler = (stream: http2.ServerHttp2Stream, headers: http2.IncomingHttpHeaders) => void;

export const answer = (stream: http2.ServerHttp2Stream, code: number, more: object = {}) =>
  stream.respond(
    { ':status': 200, 'content-type': 'application/grpc', 'grpc-status': code, ...more },
    { endStream: true },
  );

/** Answers with headers, then `message`, which is in hex, and then the status in trailers. */
export const withTrailers = (code: number, message?: string) => (stream: http2.ServerHttp2Stream) => {
  stream.respond({ ':status': 200, 'content-type': 'application/grpc' }, { waitForTrailers: true });
  stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': code })).end(Buffer.from(message ?? '', 'hex'));
};

/** Health checks go to `health`, which by default knows no such service. */
export async function bareServer(rig: Rig, handle: Handler, health: Handler = (stream) => answer(stream, 12)) {
  const port = await freePort();
  const server = http2.createServer().on('stream', (stream, headers) => {
    stream.on('error', () => {});
    (headers[':path'].startsWith('/grpc.health') ? health : handle)(stream, headers);
  });
  await once(server.listen(port, LOOPBACK), 'listening');
  rig.onClose(() => server.close());
  return port;
}

export function connect(rig: Rig, { target, certificate }: Destination): http2.ClientHttp2Session {
  const session = http2.connect(`${certificate ? 'https' : 'http'}://${target}`, {
    ca: certificate && readFileSync(certificate),
    maxSessionMemory: 1000,
  });
  rig.onClose(() => session.destroy());
  return session.on('error', () => {});
}

export function startCall(session: http2.ClientHttp2Session, headers: object = {}): http2.ClientHttp2Stream {
  const grpc = { ':method': 'POST', ':path': '/test.Bare/Call', 'content-type': 'application/grpc', te: 'trailers' };
  return session.request({ ...grpc, ...headers }).on('error', () => {});
}

/** The headers of the answer. Unlike a gRPC client, this one does not enforce its own deadline. */
export async function bareCall(rig: Rig, to: Destination, headers?: object): Promise<http2.IncomingHttpHeaders> {
  const [response] = await once(startCall(connect(rig, to), headers).end(), 'response');
  return response;
}
