import { testCasesUnder } from '../cases/run.ts';

testCasesUnder('test/commands');
