import { createSandbox } from 'tabshell';
import { describe, expect, test } from 'vitest';
import { caseFilesUnder, casesIn } from './files.js';

async function check({ script, stdout, stderr, exitCode, exception }) {
  expect(exitCode, 'the case has no results yet: run `npm run record`').toBeDefined();
  const sandbox = await createSandbox({ worker: false });
  const result = await sandbox.exec(script).finally(() => sandbox.dispose());
  expect({ stdout: result.stdout, exitCode: result.exitCode }, result.stderr).toEqual({ stdout, exitCode });
  if (exception) expect(result.stderr, 'stderr is now as recorded: delete "our stderr"').not.toBe(stderr);
  expect(result.stderr).toBe(exception ? exception.stderr : stderr);
}

/** Makes a test of each case in a folder and below it. Several test files call this, so that they run side by side. */
export function testCasesUnder(folder, { except = [] } = {}) {
  describe.each(caseFilesUnder(folder).filter((file) => !except.includes(file)))('%s', (file) => {
    for (const one of casesIn(file)) test(one.title, () => check(one));
  });
}
