import { testCasesIn } from './run.ts';

testCasesIn('recorded');
