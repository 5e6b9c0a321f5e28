import fc from 'fast-check';
import { expect } from 'vitest';
import { applyChanges, ChangeTracker } from '../../src/fs/change-set.ts';
import { Content } from '../../src/fs/content.ts';
import { asSystemError } from '../../src/fs/errors.ts';
import { Files } from '../../src/fs/files.ts';
import { flattenChanges, unflattenChanges } from '../../src/fs/flat.ts';
import { FileTree } from '../../src/fs/tree.ts';
import { ChangePacker, ChangeUnpacker } from '../../src/fs/wire.ts';
import { DEFAULT_LIMITS } from '../../src/kernel/limits.ts';
import { readSnapshot, writeSnapshot } from '../../src/sandbox/stores/snapshot.ts';
import { UnreadableData } from '../../src/sandbox/stores/validate.ts';
import { decode, encode } from '../../src/text/codec.ts';
import { crc32 } from '../../src/text/crc32.ts';
import { damageTo, property } from '../support/property.ts';

const textLike = fc.array(
  fc.oneof(
    fc.uint8Array({ maxLength: 4 }),
    fc.string({ unit: 'binary' }).map(Buffer.from),
    fc.nat(3000).map((n) => Buffer.alloc(n, 'a')),
  ),
);

property('the codec round-trips any bytes', [textLike.map((pieces) => Buffer.concat(pieces))], (bytes) => {
  expect(Buffer.from(encode(decode(bytes))).equals(bytes)).toBe(true);
});

const size = fc.oneof(fc.nat(20), fc.nat(150_000));

property(
  'content acts as one array, and what it has shared never changes',
  [fc.array(fc.tuple(fc.constantFrom('write', 'append', 'resize', 'share'), size, size, fc.nat(255)))],
  (steps) => {
    const content = new Content();
    const shared = [];
    let model = Buffer.alloc(0);
    for (const [action, position, length, byte] of steps) {
      const at = action === 'append' ? model.length : position;
      if (action === 'share') shared.push([content.share(), model]);
      else if (action === 'resize') {
        content.resize(at);
        model = Buffer.concat([model], at).fill(0, Math.min(model.length, at));
      } else {
        content.write(at, Buffer.alloc(length + 1, byte));
        model = Buffer.concat([model, Buffer.alloc(Math.max(0, at + length + 1 - model.length))]).fill(
          byte,
          at,
          at + length + 1,
        );
      }
    }
    for (const [chunks, bytes] of [...shared, [content.share(), model]])
      expect(Buffer.concat(chunks.map((chunk) => chunk.bytes)).equals(bytes)).toBe(true);
  },
);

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
const batches = fc.array(fc.array(fc.tuple(fc.constantFrom(...Object.keys(ACTIONS)), path, path), { size: 'medium' }));

function perform(tree, steps) {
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
const stateOf = (tree) => [describe(tree.root), tree.usedBytes, tree.inodes.size];

property('change sets rebuild the same tree', [batches], (all) => {
  const [tree, mirror] = [new FileTree(DEFAULT_LIMITS), new FileTree(DEFAULT_LIMITS)];
  const [tracker, packer, unpacker] = [new ChangeTracker(tree), new ChangePacker(), new ChangeUnpacker()];
  for (const steps of all) {
    perform(tree, steps);
    const packed = packer.pack(tracker.take());
    const arrived = unflattenChanges(structuredClone(flattenChanges(packed)));
    expect([arrived.changed, arrived.removed]).toEqual([packed.changed, packed.removed]);
    applyChanges(mirror, unpacker.unpack(arrived));
    expect(stateOf(mirror)).toEqual(stateOf(tree));
  }
});

function treeAfter(steps) {
  const tree = new FileTree(DEFAULT_LIMITS);
  perform(tree, steps);
  return { tree, snapshot: writeSnapshot(new ChangeTracker(tree).take()) };
}

function open(snapshot) {
  const tree = new FileTree(DEFAULT_LIMITS);
  applyChanges(tree, readSnapshot(snapshot));
  return stateOf(tree);
}

property('snapshots rebuild the same tree', [batches], (all) => {
  const { tree, snapshot } = treeAfter(all.flat());
  expect(open(snapshot)).toEqual(stateOf(tree));
});

const sample = treeAfter([
  ['mkdir', 'a/b'],
  ['write', 'a/c', 'text'],
  ['link', 'a/c', 'd'],
  ['symlink', 'd', 'e'],
]).snapshot;

property(
  'the snapshot reader gives a tree or its own error',
  [damageTo(sample), fc.boolean()],
  (bytes, hasRightChecksum) => {
    if (hasRightChecksum && bytes.length >= 20)
      new DataView(bytes.buffer).setUint32(12, crc32(bytes.subarray(20)), true);
    try {
      open(bytes);
    } catch (error) {
      expect(error).toBeInstanceOf(UnreadableData);
    }
  },
  2000,
);
