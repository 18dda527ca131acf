import type { ServerHttp2Session } from 'node:http2';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Client, credentials, status } from '@grpc/grpc-js';
import { bareServer, withTrailers } from './rig/http2';
import { LOOPBACK } from './rig/processes';
import { Rig } from './rig/rig';

const EMPTY_MESSAGE = '0000000000';
const asIs = (bytes) => bytes;

// docs/shutdown.md explains this limit. When the second case fails, grpc-js has been mended and that text can go.
test.each([
  [900_000, status.OK],
  [3_000_000, status.UNAVAILABLE],
])('control: with no Envoy, js starts a call of %i bytes as a GOAWAY arrives, and gets the status %i', (bytes, code) =>
  Rig.use(async (rig) => {
    let session: ServerHttp2Session;
    const port = await bareServer(rig, (stream) => {
      session = stream.session as ServerHttp2Session;
      stream.resume().on('end', () => withTrailers(status.OK, EMPTY_MESSAGE)(stream));
    });
    const client = new Client(`${LOOPBACK}:${port}`, credentials.createInsecure());
    rig.onClose(() => client.close());
    const call = (size: number) =>
      new Promise((resolve) =>
        client.makeUnaryRequest('/test.Bare/Call', asIs, asIs, Buffer.alloc(size), (error) =>
          resolve(error?.code ?? status.OK),
        ),
      );

    expect(await call(bytes)).toBe(status.OK);
    await sleep(100);
    // The mildest GOAWAY, which refuses no stream. It is sent in this turn of the event loop, and read in the next.
    session.goaway(0, 2 ** 31 - 1);
    await nextTurn();
    expect(await call(bytes)).toBe(code);
  }),
);
