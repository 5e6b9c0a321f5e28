import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSandbox } from 'tabshell';
import { describe, expect, test } from 'vitest';
import knownFailures from './known-failures.json';

const files = readdirSync(import.meta.dirname, { recursive: true }).filter((name) => name.endsWith('.jsonl'));

const readCases = (file) =>
  readFileSync(join(import.meta.dirname, file), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

describe.each(files)('%s', (file) => {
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

test('every known failure names a case', () => {
  const ids = new Set(files.flatMap(readCases).map(({ id }) => id));
  expect(Object.keys(knownFailures).filter((id) => !ids.has(id))).toEqual([]);
});
