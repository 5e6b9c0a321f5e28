// walks.cases shows that programs get the right results. These tests show what the kernel sends ahead.
import { expect, test } from 'vitest';
import { Files } from '../../../src/fs/files.ts';
import { FileTree } from '../../../src/fs/tree.ts';
import { listTrees, MAX_LISTED_AHEAD, unpackListings } from '../../../src/kernel/syscalls/listings.ts';
import { folderWith } from '../../support/folders.ts';
import { openSandbox, outputOf } from '../../support/sandbox.ts';

function filesWith(...directories) {
  const fs = new Files(new FileTree({ fileBytes: 1000, fileCount: 10_000 }));
  for (const path of directories) fs.mkdirAll(path);
  return fs;
}

test('listing ahead follows no link, and skips a directory that cannot be read or searched', () => {
  const fs = filesWith('t/a/b', 't/closed/b', 't/unsearchable/b');
  fs.symlink('a', 't/link');
  fs.chmod('t/closed', 0o300);
  fs.chmod('t/unsearchable', 0o600);
  const listings = unpackListings(listTrees(fs, ['t', 'missing'], 100));
  expect(listings.map(([path]) => path)).toEqual(['t', 't/a', 't/a/b']);
  expect(listings[0][1].map(([name, { type }]) => `${name} ${type}`)).toContain('link symlink');
});

test('the kernel bounds what it lists ahead, whatever room the program asks for', () => {
  const { directories } = listTrees(filesWith('empty'), Array(2 * MAX_LISTED_AHEAD).fill('empty'), 2 ** 40);
  expect(directories).toHaveLength(MAX_LISTED_AHEAD);
});

test('a walk crosses into a mount, and sees its files', async () => {
  const paths = Array.from({ length: 120 }, (_, index) => `d${index % 30}/e/f${index}`);
  const source = folderWith(Object.fromEntries(paths.map((path) => [path, path])));
  const sandbox = await openSandbox({ mounts: { '/workspace/t/mounted': { source } } });
  const program = `import os
paths = [f'{top}/{name}' for top, _, names in os.walk('t') for name in names]
print(len(paths), sum(path == 't/mounted/' + open(path).read() for path in paths))`;
  expect(await outputOf(sandbox, `mkdir -p t/{a..z}/e; python3 - <<'END'\n${program}\nEND`)).toBe('120 120\n');
});
