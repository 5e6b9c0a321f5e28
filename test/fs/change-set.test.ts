import { expect, test } from 'vitest';
import { applyChanges, ChangeTracker } from '../../src/fs/change-set.ts';
import { Files } from '../../src/fs/files.ts';
import { flattenChanges, unflattenChanges } from '../../src/fs/flat.ts';
import { FileTree } from '../../src/fs/tree.ts';
import { ChangePacker, ChangeUnpacker } from '../../src/fs/wire.ts';
import { DEFAULT_LIMITS } from '../../src/kernel/limits.ts';
import { property } from '../support/property.ts';
import { batches, perform, stateOf } from '../support/trees.ts';

test('a change set costs what changed, not what exists', () => {
  const fs = new Files(new FileTree(DEFAULT_LIMITS));
  const [tracker, packer] = [new ChangeTracker(fs.tree), new ChangePacker()];
  const cost = (change) => {
    change();
    const { changed, removed, newChunks } = packer.pack(tracker.take());
    return {
      inodes: changed.length + removed.length,
      bytes: newChunks.reduce((sum, [, { length }]) => sum + length, 0),
    };
  };
  cost(() => {
    fs.mkdir('d');
    for (let i = 0; i < 1000; i++) fs.writeFile(`d/${i}`, 'x');
    fs.writeFile('big', new Uint8Array(1e6));
  });
  expect(cost(() => fs.appendFile('big', 'more'))).toEqual({ inodes: 1, bytes: 4 });
  expect(cost(() => fs.copyFile(fs.stat('big'), 'copy'))).toEqual({ inodes: 2, bytes: 0 });
  expect(cost(() => fs.rename('d', 'e'))).toEqual({ inodes: 2, bytes: 0 });
  expect(cost(() => [fs.writeFile('e/brief', 'x'), fs.unlink('e/brief')])).toEqual({ inodes: 1, bytes: 0 });
});

test('every write advances mtime', () => {
  const fs = new Files(new FileTree(DEFAULT_LIMITS));
  const times = Array.from({ length: 100 }, () => {
    fs.writeFile('f', 'same');
    return fs.stat('f').mtimeMs;
  });
  expect(new Set(times).size).toBe(100);
});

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
