import { type HabitClient, type Language, LANGUAGES } from '../cluster/harness';
import type { ServerPlan } from '../cluster/workloads/habit-plan';
import { departures, runHabit } from './compare';
import { habits, SERVERS } from './habits';
import { type Pods, Rig, WAYS_IN } from './rig/rig';

/** Each library is once the client and once the server. `MATRIX=all` runs all sixteen pairs. */
const CLIENT_OF: Record<Language, Language> = { go: 'java', js: 'python', python: 'js', java: 'go' };

/** The one case that default props do not cover: see "A server that allows few streams" in docs/calls.md. */
const propsFor = (server: Language, { maxStreams }: Partial<ServerPlan>) =>
  server === 'java' && maxStreams < 100 ? { envoy: { streamsPerConnection: maxStreams } } : {};

/** Declares a test of every habit against one library's server. */
export function testHabitsAgainst(server: Language): void {
  const pods: Record<string, Pods> = {};
  let rig: Rig;
  let bystander: HabitClient;

  beforeAll(async () => {
    rig = await Rig.open();
    bystander = await rig.client('go');
    for (const [name, plan] of Object.entries(SERVERS)) {
      pods[name] = await rig.pods((await rig.server(server, plan)).port, { props: propsFor(server, plan) });
    }
  });
  afterAll(() => rig.close());

  describe.each(process.env.MATRIX === 'all' ? LANGUAGES : [CLIENT_OF[server]])(`%s calling ${server}`, (language) => {
    let client: HabitClient;
    beforeAll(async () => (client = await rig.client(language)));
    afterAll(() => client.process.kill());

    const possible = Object.entries(habits).filter(
      ([, { beyond }]) => !beyond?.some((one) => [language, server].includes(one)),
    );
    test.each(possible)('%s', async (_, habit) => {
      const { ways } = pods[habit.server ?? 'generous'];
      const all = ['direct', ...WAYS_IN] as const;
      const [direct, ...others] = await Promise.all(all.map((way) => runHabit(habit, client, bystander, ways[way])));
      const byWay = (results: unknown[]) => Object.fromEntries(WAYS_IN.map((way, index) => [way, results[index]]));
      const expectEach = (found: unknown[], wanted: unknown) =>
        expect(byWay(found)).toEqual(byWay(found.map(() => wanted)));
      if (habit.failsDirectly?.join() === `${language},${server}`) {
        return expectEach(
          others.map((result) => departures(habit, result)),
          [],
        );
      }
      // The control: unless the bare app does what the habit says, a match with it proves nothing.
      expect(departures(habit, direct)).toEqual([]);
      // The promise says nothing of a call that fails anyway. grpcio may let it pass on a new connection.
      if (habit.calls[0].ends === 'badly')
        return expectEach(
          others.map((result) => result.bystanderFailures),
          {},
        );
      expectEach(others, direct);
    });
  });
}
