import fc from 'fast-check';
import { asSystemError } from '../../src/fs/errors.ts';
import { Files } from '../../src/fs/files.ts';
import { crc32 } from '../../src/text/crc32.ts';

const ACTIONS = {
  write: (fs, a, b) => fs.writeFile(a, b),
  append: (fs, a, b) => fs.appendFile(a, b.repeat(6000)),
  copy: (fs, a, b) => fs.stat(a).type === 'file' && fs.copyFile(fs.stat(a), b),
  mkdir: (fs, a) => fs.mkdirAll(a),
  remove: (fs, a) => fs.removeAll(a),
  rename: (fs, a, b) => fs.rename(a, b),
  link: (fs, a, b) => fs.link(a, b),
  symlink: (fs, a, b) => fs.symlink(a, b),
  chmod: (fs, a) => fs.chmod(a, 0o700),
};
const path = fc
  .array(fc.constantFrom('a', 'b', 'é\udcff'), { minLength: 1, maxLength: 2 })
  .map((names) => names.join('/'));
export const batches = fc.array(
  fc.array(fc.tuple(fc.constantFrom(...Object.keys(ACTIONS)), path, path), { size: 'medium' }),
);

export function perform(tree, steps) {
  for (const [action, a, b] of steps) {
    try {
      ACTIONS[action](new Files(tree), a, b);
    } catch (error) {
      asSystemError(error);
    }
  }
}

const describe = (inode) => ({
  facts: [
    inode.ino,
    inode.type,
    inode.mode,
    inode.nlink,
    inode.mtimeMs,
    inode.target,
    inode.content && crc32(inode.content.bytes()),
  ],
  entries: inode.entries && inode.names().map((name) => [name, describe(inode.entries.get(name))]),
});
export const stateOf = (tree) => [describe(tree.root), tree.usedBytes, tree.inodes.size];
