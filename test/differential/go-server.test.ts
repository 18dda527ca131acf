import { testHabitsAgainst } from './same-as-direct';

testHabitsAgainst('go');
