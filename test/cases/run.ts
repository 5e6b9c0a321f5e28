import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSandbox } from 'tabshell';
import { describe, expect, test } from 'vitest';
import knownFailures from './known-failures.json';

export const filesIn = (folder) => readdirSync(join(import.meta.dirname, folder)).map((name) => `${folder}/${name}`);

export const readCases = (file) =>
  readFileSync(join(import.meta.dirname, file), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Each folder has a test file of its own, so that they run side by side. */
export function testCasesIn(folder) {
  describe.each(filesIn(folder))('%s', (file) => {
    for (const { id, script, stdout, exitCode } of readCases(file)) {
      test(id, async () => {
        const sandbox = await createSandbox({ worker: false, allowUncontainedPython: true });
        const result = await sandbox.exec(script).finally(() => sandbox.dispose());
        const actual = { stdout: result.stdout, exitCode: result.exitCode };
        if (id in knownFailures) expect(actual, 'it passes: take it off the list').not.toEqual({ stdout, exitCode });
        else expect(actual, result.stderr).toEqual({ stdout, exitCode });
      });
    }
  });
}
