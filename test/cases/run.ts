import { createSandbox } from 'tabshell';
import { describe, expect, test } from 'vitest';
import { caseFilesIn, casesIn } from '../support/cases.ts';
import knownFailures from './known-failures.json';

/** Each folder has a test file of its own, so that they run side by side. */
export function testCasesIn(folder) {
  describe.each(caseFilesIn(folder))('%s', (file) => {
    for (const { id, script, stdout, exitCode } of casesIn(file)) {
      test(id, async () => {
        const sandbox = await createSandbox({ worker: false });
        const result = await sandbox.exec(script).finally(() => sandbox.dispose());
        const actual = { stdout: result.stdout, exitCode: result.exitCode };
        if (id in knownFailures) expect(actual, 'it passes: take it off the list').not.toEqual({ stdout, exitCode });
        else expect(actual, result.stderr).toEqual({ stdout, exitCode });
      });
    }
  });
}
