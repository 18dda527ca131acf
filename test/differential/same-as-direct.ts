import { type HabitClient, type Language, LANGUAGES } from '../cluster/harness';
import { expectAsDeclared, runHabit } from './compare';
import { habits, SERVERS } from './habits';
import { type Pods, Rig, WAYS_IN } from './rig/rig';

/** Each library is once the client and once the server. `MATRIX=all` runs all sixteen pairs. */
const CLIENT_OF: Record<Language, Language> = { go: 'java', js: 'python', python: 'js', java: 'go' };

/** Declares a test of every habit against one library's server. */
export function testHabitsAgainst(server: Language): void {
  const pods: Record<string, Pods> = {};
  let rig: Rig;
  let bystander: HabitClient;

  beforeAll(async () => {
    rig = await Rig.open();
    bystander = await rig.client('go');
    for (const [name, plan] of Object.entries(SERVERS)) pods[name] = await rig.pods((await rig.server(server, plan)).port);
  });
  afterAll(() => rig.close());

  describe.each(process.env.MATRIX === 'all' ? LANGUAGES : [CLIENT_OF[server]])(`%s calling ${server}`, (language) => {
    let client: HabitClient;
    beforeAll(async () => (client = await rig.client(language)));
    afterAll(() => client.process.kill());

    const possible = Object.entries(habits).filter(([, { beyond }]) => !beyond?.some((one) => [language, server].includes(one)));
    test.each(possible)('%s', async (_, habit) => {
      const { ways } = pods[habit.server ?? 'generous'];
      const all = ['direct', ...WAYS_IN] as const;
      const [direct, ...others] = await Promise.all(all.map((way) => runHabit(habit, client, bystander, ways[way])));
      expectAsDeclared(habit, direct);
      const byWay = (results: unknown[]) => Object.fromEntries(WAYS_IN.map((way, index) => [way, results[index]]));
      expect(byWay(others)).toEqual(byWay(others.map(() => direct)));
    });
  });
}
