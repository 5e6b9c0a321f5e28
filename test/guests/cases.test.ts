import { testCasesUnder } from '../cases/run.ts';

testCasesUnder('test/guests', { except: ['test/guests/python/suspending-threads.cases'] });
