// The sqlite3 command writes the number of digits for reals into a connection, since the binary has no call for that.
import { expect, test } from 'vitest';
import { openSandbox, outputOf } from '../../support/sandbox.ts';

test('a connection keeps the digits of reals where database.ts expects', async () => {
  const output = await outputOf(await openSandbox(), "sqlite3 :memory: 'SELECT 0.1 + 0.2, CAST(1 / 3.0 AS TEXT)'");
  expect(output, 'correct DIGITS in src/guests/sqlite/database.ts').toBe('0.3|0.333333333333333\n');
});
