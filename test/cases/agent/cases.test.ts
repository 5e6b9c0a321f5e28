import { testCasesUnder } from '../run.ts';

testCasesUnder('test/cases/agent');
