// Envoy has two HTTP/2 libraries, and each has a fault. docs/calls.md says why the sidecar keeps the default one.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { status } from '@grpc/grpc-js';
import { departures, runHabit } from './compare';
import type { Habit } from './habits';
import { bareServer, connect, startCall } from './rig/http2';
import { type PodOptions, Rig } from './rig/rig';

const withOghttp2: PodOptions = {
  edit: (text) => text.replace(/^( +)initial_stream_window_size:/gm, '$1use_oghttp2_codec: true\n$&'),
};

const ANSWER_BYTES = 1000;

function trailersAfterFullWindow(options: PodOptions) {
  return Rig.use(async (rig) => {
    const port = await bareServer(rig, (stream) => {
      stream.resume().respond({ ':status': 200, 'content-type': 'application/grpc' }, { waitForTrailers: true });
      stream.on('wantTrailers', () => sleep(300).then(() => stream.sendTrailers({ 'grpc-status': 0 })));
      stream.end(Buffer.alloc(ANSWER_BYTES));
    });
    const { ways } = await rig.pods(port, options);
    const session = connect(rig, ways['cluster IP']);
    await once(session, 'connect');
    // The status reaches Envoy after the messages have used the window up, and before the client opens it again.
    await new Promise((resolve) => session.settings({ initialWindowSize: ANSWER_BYTES }, resolve));
    let trailers;
    const call = startCall(session).on('trailers', (received) => (trailers = received));
    const closed = once(call.end(), 'close');
    await once(call, 'response');
    await sleep(1500);
    call.resume();
    await closed;
    return trailers;
  });
}

test("an answer that fills the client's window to the byte keeps its status", async () => {
  expect(await trailersAfterFullWindow({})).toMatchObject({ 'grpc-status': '0' });
});

test('control: with oghttp2, that answer loses its status', async () => {
  expect(await trailersAfterFullWindow(withOghttp2)).toBeUndefined();
});

const shortCallsBesideDownloads: Habit = {
  calls: [
    {
      count: 16,
      deadlineMs: 60_000,
      cancelAfterMs: 8000,
      script: { messages: 1e7, bytes: 100_000 },
      ends: status.CANCELLED,
    },
    { count: 8, everyMs: 250, deadlineMs: 5000, script: { messages: 1, bytes: 10 } },
  ],
};

// When this test fails, Envoy has been mended and the exception can go from the docs.
test('downloads that fill a connection hold up later calls on it, and none on any other', () =>
  Rig.use(async (rig) => {
    const { ways } = await rig.pods((await rig.server('go')).port);
    const client = await rig.client('js');
    // The same client is the bystander, on a channel of its own.
    const failures = async (way: keyof typeof ways) =>
      departures(shortCallsBesideDownloads, await runHabit(shortCallsBesideDownloads, client, client, ways[way]));
    expect(await failures('direct')).toEqual([]);
    const kinds = new Set((await failures('cluster IP')).map((failure) => failure.split(' ')[2]));
    expect([...kinds]).toEqual(['DEADLINE_EXCEEDED']);
  }));
