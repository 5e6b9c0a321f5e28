import { testCasesIn } from './run.ts';

testCasesIn('agent');
