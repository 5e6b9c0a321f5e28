import { expect, test } from 'vitest';
import { openSandbox } from '../../support/sandbox.ts';

test('awk --csv keeps quoted commas, quotes and newlines', async () => {
  const sandbox = await openSandbox();
  await sandbox.fs.writeFile('t.csv', 'a,"b,""c""",\r\n"x\r\ny",,"z"');
  const { stdout } = await sandbox.exec(`awk --csv '{ print NF "|" $1 "|" $2 "|" $3 "|" split($0, parts) }' t.csv`);
  expect(stdout).toBe('3|a|b,"c"||3\n3|x\ny||z|3\n');
});
