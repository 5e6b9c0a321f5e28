import { expect, test } from 'vitest';
import { openSandbox } from '../../support/sandbox.ts';

test('apply_patch changes all files or none, and keeps line ends and modes', async () => {
  const sandbox = await openSandbox();
  await sandbox.exec(String.raw`printf 'f()\r\n  x\r\ng()\r\n  x' > a; chmod +x a; touch old`);
  const patch = (line) => `apply_patch <<'END'
*** Begin Patch
*** Add File: d/new
+hello
*** Delete File: old
*** Update File: a
*** Move to: b
@@ g()
-${line}
+  y
*** End Patch
END`;
  expect(await sandbox.exec(`${patch('absent')}\necho $?; ls`)).toMatchObject({
    stdout: '1\na\nold\n',
    stderr: 'apply_patch: Failed to find expected lines in a:\nabsent\n',
  });
  expect((await sandbox.exec(`${patch('  x')}\nls -F; cat d/new b`)).stdout).toBe(
    'Success. Updated the following files:\nA d/new\nM b\nD old\nb*\nd/\nhello\nf()\r\n  x\r\ng()\r\n  y',
  );
});
